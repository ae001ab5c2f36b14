// Kernels that fail: what the host is told, and that everything works afterwards.
#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cstdlib>
#include <stdexcept>
#include <variant>

#ifdef NDEBUG
#error "These tests need assert."
#endif

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Failures);
SUITE_ON_EVERY_DEVICE(FailuresAmongThreads);

std::string at_line(int line) { return "failure_test.cpp:" + std::to_string(line); }

/// Whether the next wait reports a kernel's failure with these parts, and leaves the queue usable.
testing::AssertionResult fails_with(const queue& q, std::initializer_list<std::string> parts) {
  const testing::AssertionResult reported = throws(errc::kernel_failed, parts, [&] { q.wait(); });
  return reported ? still_works(q) : reported;
}

constexpr int check_positive_line = __LINE__ + 1;
void check_positive(int value) { assert(value > 0); }

TEST_P(Failures, AnAssertThatHoldsIsSilent) {
  q.launch<check_positive>(threads(1000), 1);
  EXPECT_TRUE(still_works(q));
}

TEST_P(Failures, AnAssertGivesItsKernelConditionAndLine) {
  q.launch<check_positive>(threads(100'000), 0);
  EXPECT_TRUE(fails_with(q, {"check_positive", "value > 0", at_line(check_positive_line)}));
}

TEST_P(Failures, NameTheThreadThatFailed) {
  q.launch({.groups = {3, 4, 2}, .group_size = {5, 3, 2}},
           [] { check_positive(global_id() == index3<std::size_t>{14, 4, 2} ? 0 : 1); });
  EXPECT_TRUE(fails_with(q, {"group (2, 1, 1)", "thread (4, 1, 0)", at_line(check_positive_line)}));
}

TEST_P(Failures, AThrowGivesItsTypeMessageAndLine) {
  constexpr int line = __LINE__ + 2;
  q.for_each(100, [](std::size_t i) {
    if (i == 77) throw std::domain_error("100% of %s is \"unlucky\"");
  });
  EXPECT_TRUE(fails_with(q, {"std::domain_error", "100% of %s is \"unlucky\"", at_line(line)}));
}

TEST_P(Failures, AMessageMayBeChosenAtRunTime) {
  for (const bool high : {false, true}) {
    q.for_each(1, [high](std::size_t) { throw std::range_error(high ? "too high" : "too low"); });
    EXPECT_TRUE(fails_with(q, {high ? "too high" : "too low"}));
  }
}

TEST_P(Failures, AMessageMayComeFromABufferAndIsCutIfLong) {
  const auto throw_text = [&](const std::string& text) {
    const buffer message(q, std::span(text.c_str(), text.size() + 1));
    q.for_each(1, [message = message.data()](std::size_t) { throw std::runtime_error(message); });
  };
  throw_text(std::string(5000, 'x'));
  EXPECT_TRUE(fails_with(q, {std::string(100, 'x')}));
  throw_text("short");
  EXPECT_TRUE(fails_with(q, {"short, in group"}));
}

struct Overheated {
  int degrees;
};

TEST_P(Failures, AnythingMayBeThrown) {
  q.for_each(1, [](std::size_t i) { throw Overheated{static_cast<int>(i)}; });
  EXPECT_TRUE(fails_with(q, {"Overheated"}));
  q.for_each(1, [](std::size_t) { throw "a bare literal"; });
  EXPECT_TRUE(fails_with(q, {"a bare literal"}));
}

TEST_P(Failures, TheStandardLibrarysThrowsNameTheCallersLine) {
  buffer<int> out(q, 4);
  constexpr int line = __LINE__ + 1;
  q.for_each(4, [out = out.data(), three = std::array{1, 2, 3}](std::size_t i) { out[i] = three.at(i); });
  EXPECT_TRUE(fails_with(q, {"out_of_range", "array::at", at_line(line)}));
  q.for_each(1, [out = out.data(), none = std::optional<int>()](std::size_t) { *out = none.value(); });
  EXPECT_TRUE(fails_with(q, {"bad_optional_access", at_line(line + 2)}));
  q.for_each(1, [out = out.data(), real = std::variant<int, float>(1.F)](std::size_t) { *out = get<int>(real); });
  EXPECT_TRUE(fails_with(q, {"bad_variant_access", at_line(line + 4)}));
}

TEST_P(Failures, AbortAndTerminateDoNotEndTheProgram) {
  q.for_each(10, [](std::size_t) { std::abort(); });
  EXPECT_TRUE(fails_with(q, {"abort()", at_line(__LINE__ - 1)}));
  q.for_each(10, [](std::size_t) { std::terminate(); });
  EXPECT_TRUE(fails_with(q, {"terminate()"}));
  q.for_each(10, [](std::size_t) { __builtin_trap(); });
  EXPECT_TRUE(fails_with(q, {"trap"}));
}

TEST_P(Failures, AFailedThreadGoesNoFurther) {
  buffer data = filled(8, 0), bystander = filled(1000, 5);
  q.for_each(1000, [data = data.span()](std::size_t i) {
    assert(i < data.size());
    data[i] = 1;
  });
  EXPECT_TRUE(fails_with(q, {"i < data.size()"}));
  EXPECT_TRUE(compare(q.read(bystander), std::vector(1000, 5)));
}

TEST_P(FailuresAmongThreads, EndALoopWithBarriers) {
  // Only the thread that fails would ever end the loop.
  const auto kernel = [](u32 culprit, u32 fatal_turn) {
    bool& done = shared<bool>();
    if (group::rank() == 0) done = false;
    group::barrier();
    for (u32 turn = 0; !done; ++turn) {
      group::barrier();
      if (group::rank() == culprit) {
        assert(turn != fatal_turn);
        done = turn == 10;
      }
      group::barrier();
    }
  };
  for (const extent shape : group_shapes()) {
    for (const u32 culprit : {0U, volume(shape) - 1}) {
      q.launch({.groups = {3}, .group_size = shape}, kernel, culprit, 3);
      EXPECT_TRUE(fails_with(q, {"turn != fatal_turn"})) << "thread " << culprit << " of " << describe(shape);
    }
    q.launch({.groups = {3}, .group_size = shape}, kernel, 0, 99);
    EXPECT_TRUE(still_works(q));
  }
}

// Each round would fail in the next lane too, if that went on with what the failed one gave it.
TEST_P(FailuresAmongThreads, BlameTheFirstOfManyChecks) {
  buffer out = filled(64, 0U);
  constexpr int line = __LINE__ + 5;
  const auto kernel = [out = out.data()](u32 bad) {
    u32 value = group::rank() == bad ? 1000 : 1;
    assert(value != 0);
    value += subgroup::shuffle_up(1U, 1);
    assert(value < 1000);
    value += subgroup::shuffle_down(value, 1);
    assert(value < 999);
    value += subgroup::shuffle_down(value, 2);
    assert(value < 998);
    out[group::rank()] = value;
  };
  q.launch(threads(64, 64), kernel, 7);
  EXPECT_TRUE(fails_with(q, {"thread (7, 0, 0)", at_line(line)}));
  EXPECT_LT(std::ranges::max(q.read(out)), 1000);
  q.launch(threads(64, 64), kernel, 64);
  EXPECT_EQ(q.read(out), std::vector(64, 8U));
}

TEST_P(FailuresAmongThreads, DoNotStrandTheOthersAtACollective) {
  buffer<u32> out(q, 1024);
  const auto kernel = [out = out.data()](u32 culprit) {
    if (group::rank() == culprit) throw std::logic_error("before the shuffle");
    const u32 first = subgroup::shuffle(group::rank(), 0) + static_cast<u32>(subgroup::ballot(true));
    out[group::rank()] = group::inclusive_scan(first, std::plus{});
  };
  for (const extent shape : group_shapes()) {
    for (const u32 culprit : {0U, volume(shape) / 2}) {
      q.launch({.groups = {1}, .group_size = shape}, kernel, culprit);
      EXPECT_TRUE(fails_with(q, {"before the shuffle"})) << "thread " << culprit << " of " << describe(shape);
    }
  }
}

TEST_P(FailuresAmongThreads, EndThePollsOfOtherGroups) {
  SKIP_WITHOUT_FENCES();
  // The ticket makes the producer a group that has started, so any scheduling will do.
  const auto kernel = [](u32* tickets, u32* ready, bool producer_fails) {
    if (local_id().x == 0) {
      if (atomic_add(*tickets, 1) == 0) {
        assert(!producer_fails);
        std::atomic_ref(*ready).store(1, std::memory_order::release);
      }
      while (std::atomic_ref(*ready).load(std::memory_order::acquire) == 0) {
      }
    }
    group::barrier();
    atomic_add(*ready, 1);
  };
  buffer doomed = filled(2, 0U), sound = filled(2, 0U);
  q.launch(threads(20 * 40, 40), kernel, doomed.data(), doomed.data() + 1, true);
  q.launch(threads(20 * 40, 40), kernel, sound.data(), sound.data() + 1, false);
  EXPECT_TRUE(fails_with(q, {"!producer_fails"}));
  EXPECT_EQ(q.read(sound), (std::vector{20U, 801U}));
}

TEST(KernelOnlyFunctions, SaySoOnTheHost) {
  const auto says = [](const std::string& name, const std::function<void()>& call) {
    return throws(errc::invalid_argument, {name, "called on the host"}, call);
  };
  EXPECT_TRUE(says("global_id", [] { global_id(); }));
  EXPECT_TRUE(says("global_size", [] { global_size(); }));
  EXPECT_TRUE(says("local_id", [] { local_id(); }));
  EXPECT_TRUE(says("group_id", [] { group_id(); }));
  EXPECT_TRUE(says("group_size", [] { group_size(); }));
  EXPECT_TRUE(says("group_count", [] { group_count(); }));
  EXPECT_TRUE(says("barrier", [] { group::barrier(); }));
  EXPECT_TRUE(says("shared", [] { shared<int>(); }));
  EXPECT_TRUE(says("dynamic_shared", [] { dynamic_shared<int>(); }));
  EXPECT_TRUE(says("subgroup", [] { subgroup::lane(); }));
  EXPECT_TRUE(says("shuffle", [] { subgroup::shuffle(1, 0); }));
  EXPECT_TRUE(says("ballot", [] { subgroup::ballot(true); }));
  EXPECT_TRUE(says("weft::", [] { group::reduce(1, std::plus{}); }));
  EXPECT_TRUE(says("assembly", [] { assembly<target::cuda>("exit;", ""); }));
}

}  // namespace
}  // namespace weft_test
