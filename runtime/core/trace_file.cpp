#include "runtime/core/trace_file.hpp"

#include "runtime/core/message.hpp"
#include "runtime/os/environment.hpp"

#include <algorithm>
#include <cmath>
#include <system_error>
#include <utility>
#include <vector>

namespace weft::runtime {
namespace {

std::string quoted(const std::string& text) {
  std::string json = "\"";
  for (const char character : text) {
    char escaped[8];
    std::snprintf(escaped, sizeof escaped, "\\u%04x", static_cast<unsigned char>(character));
    json += character == '"' || character == '\\' || static_cast<unsigned char>(character) < ' '
                ? escaped
                : std::string(1, character);
  }
  return json + '"';
}

/// Formats a time with an exponent instead of a decimal point, which would depend on the locale.
std::string microseconds(double seconds) { return concat(std::llround(seconds * 1e9), "e-3"); }

}  // namespace

TraceFile* TraceFile::get() {
  static TraceFile* const file = []() -> TraceFile* {
    const char* const setting = trusted_variable("WEFT_TRACE");
    if (setting == nullptr || *setting == '\0') return nullptr;
    std::string path = setting;
    if (const std::size_t at = path.find("%p"); at != std::string::npos) path.replace(at, 2, std::to_string(getpid()));
    return new TraceFile(path);
  }();
  return file;
}

TraceFile::TraceFile(std::string path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "we")) {
  if (file_ == nullptr)
    fail(errc::invalid_argument, "cannot write the trace ", path_,
         " (from WEFT_TRACE): ", std::generic_category().message(errno));
  flush();
}

TraceFile::Track TraceFile::add_track(const std::string& device) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = latest_tracks_.try_emplace(device, Track{device, latest_tracks_.size() + 1, 0});
  Track& track = entry->second;
  const auto name = [&](const char* kind, const std::string& text) {
    write(concat(R"({"ph":"M","name":")", kind, R"(","pid":)", track.process, R"(,"tid":)", track.thread,
                 R"(,"args":{"name":)", quoted(text), "}}"));
  };
  if (is_new) name("process_name", device);
  // Perfetto needs thread ids to be unique across processes.
  track.thread = ++tracks_;
  name("thread_name", concat("queue ", track.thread));
  return track;
}

void TraceFile::add(const Track& track, const Slice& slice) {
  const std::lock_guard lock(mutex_);
  write(concat(R"({"ph":"X","name":)", quoted(slice.name), R"(,"cat":")", slice.is_kernel ? "kernel" : "transfer",
               R"(","pid":)", track.process, R"(,"tid":)", track.thread, R"(,"ts":)", microseconds(slice.start),
               R"(,"dur":)", microseconds(slice.seconds), R"(,"args":{)", slice.details, "}}"));
  Total& total = totals_[{track.device, slice.name}];
  total = {total.calls + 1, total.seconds + slice.seconds, std::max(total.longest, slice.seconds)};
}

void TraceFile::write(const std::string& event) {
  unwritten_ += (std::exchange(has_events_, true) ? ",\n" : "\n") + event;
}

void TraceFile::flush() {
  const std::lock_guard lock(mutex_);
  if (unwritten_.empty()) return;
  // The next events overwrite the closing bracket.
  const bool is_written = std::fputs((unwritten_ + "\n]").c_str(), file_) >= 0 && std::fflush(file_) == 0 &&
                          std::fseek(file_, -2, SEEK_CUR) == 0;
  if (!is_written && !std::exchange(has_failed_, true))
    std::perror(concat("weft: cannot write the trace ", path_).c_str());
  unwritten_.clear();
}

void TraceFile::print_summary() {
  const std::lock_guard lock(mutex_);
  std::vector<std::pair<std::pair<std::string, std::string>, Total>> rows(totals_.begin(), totals_.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.seconds; });
  std::fprintf(stderr, "weft: the trace is in %s\n%12s %9s %12s %12s  %-10s %s\n", path_.c_str(), "total, ms", "calls",
               "mean, us", "longest, us", "device", "name");
  for (const auto& [key, total] : rows)
    std::fprintf(stderr, "%12.3f %9llu %12.1f %12.1f  %-10s %s\n", total.seconds * 1e3,
                 static_cast<unsigned long long>(total.calls), total.seconds * 1e6 / total.calls, total.longest * 1e6,
                 key.first.c_str(), key.second.c_str());
}

}  // namespace weft::runtime
