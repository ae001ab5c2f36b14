#include "runtime/core/report_log.hpp"

#include "runtime/core/message.hpp"
#include "runtime/core/unseen_failures.hpp"
#include "runtime/launch/failure_detail.hpp"
#include "runtime/launch/kernel.hpp"
#include "runtime/launch/printed_output.hpp"
#include "runtime/memory/heap.hpp"
#include "runtime/os/float_environment.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace weft::runtime {
namespace {

constexpr std::size_t max_pending_snapshots = 1024;
constexpr std::size_t max_pending_outputs = 16;
constexpr std::size_t max_kept_failures = 1024;

std::string describe(const image::FailureRecord& record) {
  const LoadedKernel* const loaded = kernel_numbered(record.kernel);
  std::string message = loaded != nullptr ? concat("kernel ", loaded->kernel.name, " failed") : "a kernel failed";
  std::string text;
  if (const auto own = loaded != nullptr ? loaded->program->take_failure(record.text) : std::nullopt) {
    text = *own;
  } else if (loaded != nullptr && record.text < loaded->variant.texts.size()) {
    text = loaded->variant.texts[record.text];
  }
  if (!text.empty()) message += ": " + text;
  const std::vector<std::string> no_texts;
  const std::string detail = detail_of(record, loaded != nullptr ? loaded->variant.texts : no_texts);
  if (!detail.empty()) message += ": " + detail;
  const auto triple = [](const std::uint32_t (&id)[3]) { return concat("(", id[0], ", ", id[1], ", ", id[2], ")"); };
  return concat(message, ", in group ", triple(record.group), ", thread ", triple(record.thread),
                loaded != nullptr ? heap_of(loaded->device).note_failure(text) : "");
}

void print(const std::byte* output) {
  const DefaultFloatEnvironment environment;  // The C library rounds its digits in the thread's mode.
  image::OutputHeader header{};
  std::memcpy(&header, output, sizeof header);
  const std::span words(reinterpret_cast<const std::uint32_t*>(output + sizeof header),
                        std::min(header.used, image::output_capacity));
  const std::string text = format_output(words, [](std::uint32_t number) {
    const LoadedKernel* const loaded = kernel_numbered(number);
    return loaded != nullptr ? &loaded->variant.texts : nullptr;
  });
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  if (header.dropped != 0)
    std::fprintf(stderr, "weft: %u printf calls were dropped: a queue holds %zu bytes of them between waits\n",
                 header.dropped, image::output_capacity * sizeof(std::uint32_t));
}

}  // namespace

ThreadNumber this_thread_number() {
  static std::atomic<ThreadNumber> count = 0;
  thread_local const ThreadNumber number = ++count;
  return number;
}

void ReportLog::add(Snapshot snapshot) {
  const std::lock_guard lock(mutex_);
  snapshots_.push_back(std::move(snapshot));
  if (snapshots_.back().output) ++pending_outputs_;
}

void ReportLog::set_fence(Point point, const Ref<backend::Fence>& fence) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::lower_bound(snapshots_, point, {}, &Snapshot::point);
  if (found != snapshots_.end() && found->point == point && !found->fence) found->fence = fence;
}

bool ReportLog::has_unclaimed_snapshots() {
  const std::lock_guard lock(mutex_);
  return !snapshots_.empty() && snapshots_.back().fence;
}

void ReportLog::read_finished_snapshots() {
  std::unique_lock lock(mutex_);
  while (!snapshots_.empty() && snapshots_.front().fence) {
    const bool too_many = snapshots_.size() >= max_pending_snapshots || pending_outputs_ >= max_pending_outputs;
    const Ref<backend::Fence> fence = snapshots_.front().fence;
    const Point point = snapshots_.front().point;
    lock.unlock();
    if (too_many) {
      fence->wait();
    } else if (!fence->ready()) {
      return;
    }
    lock.lock();
    read_snapshots(point);
  }
}

void ReportLog::read_through(Point point) {
  const std::lock_guard lock(mutex_);
  read_snapshots(point);
}

std::optional<ReportLog::FailureRange> ReportLog::range_at(Point point) {
  const std::lock_guard lock(mutex_);
  const auto is_unseen = [&](const Failure& failure) { return failure.point <= point && failure.thrown_at == 0; };
  if (!has_unread_through(point) && std::ranges::none_of(failures_, is_unseen)) return std::nullopt;
  return FailureRange{point, time_};
}

bool ReportLog::may_reach(const FailureRange& range, Listener listener) {
  const std::lock_guard lock(mutex_);
  return has_unread_through(range.through) ||
         std::ranges::any_of(failures_, [&](const Failure& failure) { return must_report(failure, range, listener); });
}

bool ReportLog::has_failure(const FailureRange& range) {
  const std::lock_guard lock(mutex_);
  read_snapshots(range.through);
  return std::ranges::any_of(failures_, [&](const Failure& failure) { return is_in_range(failure, range); });
}

std::optional<std::string> ReportLog::take_failure(const FailureRange& range, Listener listener) {
  const std::lock_guard lock(mutex_);
  read_snapshots(range.through);
  const Failure* chosen = nullptr;
  for (Failure& failure : failures_) {
    if (!must_report(failure, range, listener)) continue;
    if (chosen == nullptr || (chosen->launcher != listener.thread && failure.launcher == listener.thread))
      chosen = &failure;
    failure.notified.push_back(listener);
    if (failure.thrown_at == 0) failure.thrown_at = ++time_;
    if (std::exchange(failure.is_printed, false)) count_unseen_failures(-1);
  }
  return chosen != nullptr ? std::optional(chosen->message) : std::nullopt;
}

void ReportLog::print_unseen(const char* occasion) {
  const std::lock_guard lock(mutex_);
  int count = 0;
  for (Failure& failure : failures_) {
    if (failure.thrown_at != 0 || std::exchange(failure.is_printed, true)) continue;
    if (count++ == 0) print_unseen_failure(occasion, failure.message.c_str());
  }
  count_unseen_failures(count);
}

bool ReportLog::is_in_range(const Failure& failure, const FailureRange& range) {
  return failure.point <= range.through && (failure.thrown_at == 0 || failure.thrown_at > range.time);
}

bool ReportLog::must_report(const Failure& failure, const FailureRange& range, Listener listener) {
  if (!is_in_range(failure, range)) return false;
  if (listener.thread == (range.waiter != 0 ? range.waiter : failure.launcher))
    return std::ranges::count(failure.notified, listener) == 0;
  return std::ranges::count(failure.notified, listener.queue, &Listener::queue) == 0;
}

void ReportLog::read_snapshots(Point point) {
  while (has_unread_through(point)) {
    const Snapshot snapshot = std::move(snapshots_.front());
    snapshots_.pop_front();
    if (snapshot.output) {
      --pending_outputs_;
      if (prints_) print(snapshot.output.get());
    }
    if (const auto thrown = snapshot.host_task ? snapshot.host_task->failure() : std::nullopt)
      keep({snapshot.point, snapshot.launcher, "a host task failed: " + *thrown});
    if (!snapshot.failure) continue;
    image::FailureRecord record{};
    std::memcpy(&record, snapshot.failure.get(), sizeof record);
    if (record.claimed != 0) keep({snapshot.point, snapshot.launcher, describe(record)});
  }
}

/// Adds a failure. A full log first drops its oldest failure that was already thrown, or else its newest.
void ReportLog::keep(Failure failure) {
  if (failures_.size() == max_kept_failures)
    failures_.erase(
        std::find_if(failures_.begin(), failures_.end() - 1, [](const Failure& each) { return each.thrown_at != 0; }));
  failures_.push_back(std::move(failure));
}

}  // namespace weft::runtime
