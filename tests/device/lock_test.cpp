// Threads of one subgroup that wait for each other, which lock-step hardware does not allow for by itself.
#include "fixture.hpp"

#include <atomic>
#include <cassert>

namespace weft_test {
namespace {

using std::memory_order::acquire, std::memory_order::release;

class Locks : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    SKIP_WITHOUT_FENCES();
  }

  bool runs_threads_in_turn() const { return q.device().model() == "Stand-in for an Apple GPU"; }

  /// `add_one` gets two words for its lock, and the counter that it guards.
  template <class AddOne> void expect_exclusion(const AddOne& add_one) {
    constexpr u32 count = 64;
    buffer words = filled(3, 0U);
    q.launch(threads(count, count), [words = words.data(), add_one] {
      // Keeps the threads together on the processor too.
      subgroup::barrier();
      add_one(words, words[2]);
    });
    EXPECT_EQ(q.read(words)[2], count);
  }
};

WEFT_INSTANTIATE_TEST_SUITE(Locks);

TEST_P(Locks, WithTheCriticalSectionInTheLoop) {
  expect_exclusion([](u32* lock, u32& counter) {
    for (bool done = false; !done;) {
      if (atomic_exchange(*lock, 1, acquire) != 0) continue;
      ++counter;
      atomic_store(*lock, 0, release);
      done = true;
    }
  });
}

TEST_P(Locks, WithSeveralWaysOut) {
  expect_exclusion([](u32* lock, u32& counter) {
    while (atomic_compare_exchange(*lock, 0, 1, acquire) != 0) {
    }
    assert(counter < 1000);
    if (counter % 2 == 0) {
      counter |= 1;
      atomic_exchange(*lock, 0, release);
      return;
    }
    ++counter;
    atomic_store(*lock, 0, release);
  });
}

TEST_P(Locks, ThatAreTestedBeforeTheyAreTaken) {
  expect_exclusion([](u32* lock, u32& counter) {
    while (atomic_exchange(*lock, 1, acquire) != 0)
      while (atomic_load(*lock) != 0) {
      }
    ++counter;
    atomic_store(*lock, 0, release);
  });
}

TEST_P(Locks, TakenByOneThreadOfEachGroupThatCanFail) {
  buffer words = filled(2, 0U);
  q.launch({20, 40}, [words = words.data()] {
    if (local_id().x == 0) {
      assert(atomic_load(words[0]) < 2);
      while (atomic_exchange(words[0], 1, acquire) != 0) {
      }
      ++words[1];
      atomic_store(words[0], 0, release);
    }
    group::barrier();
  });
  EXPECT_EQ(q.read(words)[1], 20U);
}

TEST_P(Locks, InsideOneWithTickets) {
  if (runs_threads_in_turn()) GTEST_SKIP() << "the Metal stand-in runs each thread to its next barrier";
  expect_exclusion([](u32* words, u32& counter) {
    const u32 ticket = group::rank();
    while (atomic_load(words[0], acquire) != ticket) {
    }
    while (atomic_exchange(words[1], 1, acquire) != 0) {
    }
    ++counter;
    atomic_store(words[1], 0, release);
    atomic_store(words[0], ticket + 1, release);
  });
}

TEST_P(Locks, EachThreadWaitsForTheOneBefore) {
  if (runs_threads_in_turn()) GTEST_SKIP() << "the Metal stand-in runs each thread to its next barrier";
  constexpr u32 count = 50;
  buffer sums = filled(count, 0U);
  q.launch(threads(count, count), [sums = sums.data()] {
    const u32 self = group::rank();
    u32 before = 0;
    if (self == 0) atomic_store(sums[0], 1);
    if (self == 0) return;
    while (before == 0) before = atomic_load(sums[self - 1]);
    atomic_store(sums[self], before + 1);
  });
  EXPECT_TRUE(compare(q.read(sums), tabulate(count, [](u32 i) { return i + 1; })));
}

}  // namespace
}  // namespace weft_test
