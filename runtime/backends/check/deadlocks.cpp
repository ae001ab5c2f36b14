#include "runtime/backends/check/deadlocks.hpp"

#include <algorithm>

namespace weft::runtime::check {
namespace {

constexpr std::uint64_t max_quiet_rounds = 4096, first_window = 4;
/// One repeating window is not proof, since a thread may have repeated itself only while another was still running.
constexpr int windows_for_proof = 3;
/// How long to wait for a copy on another queue to change a polled buffer. The host may not have created that queue
/// yet.
constexpr std::chrono::seconds timeout_alone(1), timeout_with_other_queues(10);
/// The stack words that `after_hook` clears, which is more than the frames of any hook.
constexpr std::size_t wiped_words = 256;

std::string_view bytes_at(Address address, std::size_t bytes) {
  return {reinterpret_cast<const char*>(address), bytes};
}

}  // namespace

void DeadlockDetector::note_progress() {
  rounds_ = 0;
  if (!is_watching()) return;
  // Watching is slow, so after each false alarm it starts later.
  quiet_rounds_ = std::min(2 * quiet_rounds_, max_quiet_rounds);
  window_ = stuck_windows_ = 0;
  polls_buffer_ = has_found_ = false;
  samples_.clear();
  overwritten_.clear();
}

void DeadlockDetector::end_round() {
  settle_last_write();
  if (++rounds_ < (is_watching() ? window_ : quiet_rounds_)) return;
  rounds_ = 0;
  if (!is_watching()) {
    window_ = first_window;
    watching_since_ = std::chrono::steady_clock::now();
  } else if (std::ranges::all_of(samples_, [](const auto& each) { return each.second.has_recurred; })) {
    has_found_ = ++stuck_windows_ >= windows_for_proof && outside_help_is_overdue();
  } else {
    stuck_windows_ = 0;
    window_ *= 2;
  }
  samples_.clear();
}

void DeadlockDetector::before_access(const Object& object, Address address, std::uint64_t bytes, bool writes) {
  settle_last_write();
  if (object.is_host_accessible) note_progress();
  if (!is_watching()) return;
  polls_buffer_ |= object.kind == Object::Kind::buffer;
  if (!writes) return;
  written_ = address;
  overwritten_ = bytes_at(address, bytes);
}

// Unoptimised code keeps all state that outlives a basic block on the stack, so the stack's hash is the thread's state.
void DeadlockDetector::before_suspending(const Thread& thread) {
  const std::size_t hash = thread.stack->hash_from(thread.hook_frame);
  const auto [sample, is_first] = samples_.try_emplace(&thread, Sample{hash, false});
  sample->second.has_recurred |= !is_first && sample->second.hash == hash;
}

[[gnu::noinline]] void DeadlockDetector::after_hook() {
  std::uint64_t words[wiped_words] = {};
  asm volatile("" : : "r"(words) : "memory");
}

void DeadlockDetector::settle_last_write() {
  if (overwritten_.empty()) return;
  if (bytes_at(written_, overwritten_.size()) != overwritten_) note_progress();
  overwritten_.clear();
}

bool DeadlockDetector::outside_help_is_overdue() const {
  const auto timeout = order_.queues_alive > 1 ? timeout_with_other_queues : timeout_alone;
  return !polls_buffer_ || std::chrono::steady_clock::now() - watching_since_ > timeout;
}

}  // namespace weft::runtime::check
