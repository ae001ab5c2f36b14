// Planted faults, which show that the interpreter notices them on each default chip.
#include "tests/rocm/in_own_process.hpp"

#include <weft/weft.hpp>

#include <set>

namespace weft_test {
namespace {

using namespace weft;

constexpr const char* chips[] = {"gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"};

/// Runs two waves of either size, with a buffer of 256 words that count up.
template <class Body> std::vector<unsigned> run(const Body& body) {
  const queue q(device("rocm"));
  buffer<unsigned> words(q, 256);
  q.for_each(words.size(), [words = words.data()](std::size_t i) { words[i] = static_cast<unsigned>(i); });
  q.launch({1, 128}, [body, words = words.data()] {
    only_for<target::rocm>();
    body(words, local_id().x);
  });
  return q.read(words);
}

template <class Body>
void expect_fault(const std::string& complaint, const Body& body, std::span<const char* const> on = chips) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const char* const chip : on)
    EXPECT_DEATH(run_and_exit(chip, [&] { return testing::PrintToString(run(body)); }),
                 "HIP stand-in: " + complaint + ".* on " + chip);
}

TEST(Interpreter, StopsAtAnInstructionThatItDoesNotKnow) {
  expect_fault("the interpreter does not know this instruction, in `v_cubeid_f32", [](unsigned* words, unsigned me) {
    assembly<target::rocm>("v_cubeid_f32 %0, %0, %0, %0", "+v", words[me]);
  });
}

TEST(Interpreter, StopsAtAModifierThatItDoesNotKnow) {
  expect_fault(
      "the interpreter does not know this instruction, in `v_add_f32.*mul:2",
      [](unsigned* words, unsigned me) { assembly<target::rocm>("v_add_f32 %0, %0, %0 mul:2", "+v", words[me]); });
}

TEST(Interpreter, FindsALoadThatIsNotWaitedFor) {
  expect_fault("a wait is missing: a load", [](unsigned* words, unsigned me) {
    unsigned loaded = 0;
    assembly<target::rocm>("global_load_dword %0, %1, off", "+v,v", loaded, words + me);
    words[me] = loaded + 1;
  });
}

TEST(Interpreter, FindsAWaitThatLeavesOneLoadTooMany) {
  expect_fault(
      "a wait is missing: a load",
      [](unsigned* words, unsigned me) {
        unsigned first = 0, second = 0;
        assembly<target::rocm>("global_load_dword %0, %2, off\nglobal_load_dword %1, %2, off\ns_waitcnt vmcnt(1)",
                               "+v,+v,v", first, second, words + me);
        words[me] = second + 1;
      },
      std::span(chips).first(4));
}

TEST(Interpreter, FindsAStoreThatABarrierOvertakes) {
  expect_fault("a wait is missing: the group's other waves", [](unsigned* words, unsigned me) {
    auto& cells = shared<unsigned[128]>();
    cells[me] = me;
    group::barrier();
    words[me] = cells[127 - me];
    assembly<target::rocm>(
        "ds_write_b32 %0, %0\n.if .amdgcn.gfx_generation_number < 12\ns_barrier\n.else\ns_barrier_signal -1\n.endif",
        "v", 4 * me);
  });
}

TEST(Interpreter, FindsAnAccessOutsideEveryAllocation) {
  expect_fault("the 4 bytes at .* are in no allocation",
               [](unsigned* words, unsigned me) { words[std::size_t{words[me] + 1} << 38] = 1; });
}

TEST(Interpreter, FindsAnAccessPastSharedMemory) {
  expect_fault("the 4 bytes at 512 are outside the 512 of the group's shared memory", [](unsigned* words, unsigned me) {
    auto& cells = shared<unsigned[128]>();
    cells[words[me + 1]] = me;
    group::barrier();
    words[me] = cells[me];
  });
}

TEST(Interpreter, FindsAnAccessPastPrivateMemory) {
  expect_fault("the 4 bytes at .* of the thread's private memory", [](unsigned* words, unsigned me) {
    unsigned own[1000];
    for (unsigned i = 0; i < 1000; ++i) own[i] = words[i % 256];
    words[me] = own[words[me] * 100];
  });
}

TEST(Interpreter, FindsAnAtomicThatIsNotAligned) {
  expect_fault("the atomic's address is not aligned", [](unsigned* words, unsigned me) {
    atomic_add(*reinterpret_cast<unsigned*>(reinterpret_cast<char*>(words) + words[me]), 1);
  });
}

TEST(Interpreter, StartsRegistersAndSharedMemoryAsGarbage) {
  const auto count_values = [] {
    const std::vector<unsigned> seen = run([](unsigned* words, unsigned me) {
      unsigned never_written = 0;
      assembly<target::rocm>("v_mov_b32 %0, v7", "=v", never_written);
      volatile auto& cells = shared<unsigned[129]>();
      cells[128] = 0;
      words[me] = never_written;
      words[128 + me] = cells[me];
    });
    return std::set(seen.begin(), seen.end()).size() > 250 ? "all differ" : testing::PrintToString(seen);
  };
  for (const char* const chip : chips) expect_on(chip, count_values, "^all differ$");
}

// LLVM 22 would make such a load after an acquire, if Weft let it.
TEST(Interpreter, KeepsAStaleLineInTheScalarCache) {
  const auto read_twice = [] {
    return std::to_string(run([](unsigned* words, unsigned me) {
      const auto through_cache = [&] {
        unsigned value = 0;
        assembly<target::rocm>("s_load_dword %0, %1, 20\ns_waitcnt lgkmcnt(0)", "=s,s", value, words);
        return value;
      };
      const unsigned before = through_cache();
      group::barrier();
      if (me == 0) words[5] = 1000;
      group::barrier();
      if (me == 0) words[0] = before + through_cache();
    })[0]);
  };
  expect_on("gfx942", read_twice, "^10$");
}

}  // namespace
}  // namespace weft_test
