// Eight threads mix every kind of operation, and each follows its own data on the host.
#include "fixture.hpp"

#include <unistd.h>
#include <algorithm>
#include <barrier>
#include <cassert>
#include <fstream>
#include <thread>

// NOLINTNEXTLINE(bugprone-reserved-identifier): any sanitizer has it
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Soak);

constexpr u32 thread_count = 8, cells = 32;

void advance(u32* data, u32 step) { data[local_id().x] = data[local_id().x] * 5 + step + local_id().x; }

/// A sanitizer keeps freed memory for a while, so there only the heap counts.
std::size_t bytes_in_use() {
  if (__sanitizer_get_current_allocated_bytes != nullptr) return __sanitizer_get_current_allocated_bytes();
  std::size_t pages = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident;
  return resident * getpagesize();
}

class Worker {
 public:
  Worker(const queue& common, u32 seed) : common_(common), draws_(seed << 27) { current_.fill(data_, 0U); }

  void operate() {
    const u32 draw = scramble(draws_++), value = scramble(draw);
    const u32 kind = draw % 1000;
    if (kind < 400) return launch(value);
    if (kind < 500) return fill(value);
    if (kind < 650) return move_to_new_buffer();
    if (kind < 730) return switch_to(current_ == own_ ? common_ : own_);
    if (kind < 800) return replay();
    if (kind < 860) return swap_columns();
    if (kind < 930) return through_pinned_memory();
    if (kind < 990) return check();
    if (kind < 994) return record(value);
    if (kind < 996) return fail();
    if (kind < 998) return switch_to(own_ = queue(own_.device()));
    if (kind < 999) return own_.device().trim();
    pinned_ = pinned_buffer<u32>(current_, cells);
  }

  void check() { ASSERT_TRUE(compare(current_.read(data_), expected_)) << "before operation " << draws_; }

 private:
  static void advance_on_host(std::vector<u32>& data, u32 step) {
    for (u32 i = 0; i < cells; ++i) data[i] = data[i] * 5 + step + i;
  }

  void launch(u32 step) {
    current_.launch<advance>({1, cells}, data_, step);
    advance_on_host(expected_, step);
  }

  void fill(u32 value) {
    current_.fill(data_.span().subspan(value % 29, 3), value);
    std::fill_n(expected_.begin() + value % 29, 3, value);
  }

  void move_to_new_buffer() {
    buffer<u32> next(current_, cells);
    current_.copy(data_, next);
    data_ = std::move(next);
  }

  void switch_to(const queue& next) {
    next.wait(current_.record());
    current_ = next;
  }

  void swap_columns() {
    const view matrix(data_, 4, 8);
    current_.copy(matrix.slice(1, 0, 2), matrix.slice(1, 5, 2));
    for (u32 row = 0; row < cells; row += 8) std::copy_n(&expected_[row], 2, &expected_[row + 5]);
  }

  void through_pinned_memory() {
    current_.copy_async(data_, pinned_);
    current_.copy_async(pinned_.span().first(8), data_.span().last(8));
    std::copy_n(expected_.begin(), 8, expected_.end() - 8);
  }

  void record(u32 step) {
    switch_to(graph_queue_);
    graph_step_ = step;
    graph_ = graph(graph_queue_, [&] {
      buffer<u32> temporary(graph_queue_, cells);
      graph_queue_.copy(port_, temporary);
      graph_queue_.launch<advance>({1, cells}, temporary, step);
      graph_queue_.copy(temporary, port_);
    });
  }

  void replay() {
    if (!graph_step_) record(1);
    switch_to(graph_queue_);
    current_.copy(data_, port_);
    graph_.replay();
    current_.copy(port_, data_);
    advance_on_host(expected_, *graph_step_);
  }

  void fail() {
    switch_to(own_);
    own_.launch({1, 1}, [wrong = true] { assert(!wrong); });
    EXPECT_TRUE(throws(errc::kernel_failed, {"!wrong"}, [&] { own_.wait(); }));
  }

  const queue common_, graph_queue_{common_.device()};
  queue own_{common_.device()}, current_ = own_;
  u32 draws_;
  buffer<u32> data_{own_, cells}, port_{graph_queue_, cells};
  pinned_buffer<u32> pinned_{own_, cells};
  std::vector<u32> expected_ = std::vector<u32>(cells);
  graph graph_;
  std::optional<u32> graph_step_;
};

TEST_P(Soak, MixedOperationsFromEightThreads) {
  // The validation layer keeps its record of each command buffer after the pool is destroyed.
  const bool is_whole = full_tests_wanted() && !(GetParam().target() == target::vulkan && vulkan_validates());
  const u32 operations = is_whole ? 1'000'000 : 8000, rounds = 10;
  std::vector<std::size_t> in_use;
  std::barrier round_ends(thread_count, [&]() noexcept {
    GetParam().trim();
    in_use.push_back(bytes_in_use());
  });
  const auto work = [&](u32 thread) {
    try {
      Worker worker(q, thread);
      for (u32 round = 0; round < rounds; ++round) {
        for (u32 i = 0; i < operations / rounds / thread_count && !HasFailure(); ++i) worker.operate();
        worker.check();
        round_ends.arrive_and_wait();
      }
    } catch (const std::exception& thrown) {
      ADD_FAILURE() << thrown.what();
      round_ends.arrive_and_drop();
    }
  };
  ASSERT_TRUE(still_works(q));  // The queue may take a buffer for its reports.
  const u64 buffers = GetParam().memory().buffers;
  std::vector<std::thread> workers;
  workers.reserve(thread_count);
  for (u32 thread = 0; thread < thread_count; ++thread) workers.emplace_back(work, thread);
  for (std::thread& worker : workers) worker.join();

  EXPECT_EQ(GetParam().memory().buffers, buffers);
  ASSERT_EQ(in_use.size(), rounds);
  if (!is_whole) return;
  // 32 bytes for each operation would show.
  const std::span all(in_use);
  EXPECT_LE(std::ranges::min(all.last(3)), std::ranges::max(all.first(4)) + (12 << 20))
      << testing::PrintToString(in_use);
}

}  // namespace
}  // namespace weft_test
