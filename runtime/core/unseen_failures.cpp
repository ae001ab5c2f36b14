#include "runtime/core/unseen_failures.hpp"

#include "runtime/core/leaked.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <deque>

namespace weft::runtime {
namespace {

constexpr std::size_t max_known_errors = 64;

std::atomic<int> unseen_count = 0;

struct KnownErrors {
  std::mutex mutex;
  std::deque<std::string> messages;
};

/// Records an error and returns whether it is new. A recorded message may have a prefix, such as the name of the call.
bool remember(const error& problem) noexcept try {
  auto& [mutex, messages] = leaked<KnownErrors>();
  const std::lock_guard lock(mutex);
  if (std::ranges::any_of(messages, [&](const std::string& each) { return each.ends_with(problem.what()); }))
    return false;
  if (messages.size() == max_known_errors) messages.pop_front();
  messages.emplace_back(problem.what());
  return true;
} catch (const std::bad_alloc&) {
  return true;
}

}  // namespace

void print_unseen_failure(const char* occasion, const char* message) {
  std::fprintf(stderr, "weft: %s with an unreported failure: %s\n", occasion, message);
}

void count_unseen_failures(int count) { unseen_count += count; }

bool has_unseen_failures() { return unseen_count > 0; }

void note_thrown(const error& problem) noexcept {
  if (problem.code() == errc::device_lost || problem.code() == errc::out_of_memory) remember(problem);
}

void report_if_unseen(const char* occasion, const error& problem) noexcept {
  // `unsupported` here means that the driver has shut down.
  if (problem.code() == errc::unsupported || !remember(problem)) return;
  print_unseen_failure(occasion, problem.what());
  count_unseen_failures(1);
}

}  // namespace weft::runtime
