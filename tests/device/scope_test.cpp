// Weft's own atomic operations in every order and scope, and fences.
#include "fixture.hpp"

#include <array>
#include <cmath>

namespace weft_test {
namespace {

using enum std::memory_order;

class Scopes : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    SKIP_WITHOUT_FENCES();
  }

  /// Each team of the scope updates cells of its own, in shared memory and in a buffer.
  template <scope Scope, class T> void check_operations();
  template <class T> void check_every_scope() {
    check_operations<scope::subgroup, T>();
    check_operations<scope::group, T>();
    check_operations<scope::device, T>();
  }
};

WEFT_INSTANTIATE_TEST_SUITE(Scopes);

template <class T> using Cells = std::array<T, 9>;

template <class T> constexpr Cells<T> initial = {0, 0, 1000, 0, 0, 0, 1023, 0, 0};

/// The operations commute, and their results are exact. Which order each has changes with the type.
template <scope Scope, class T> void update(Cells<T>& cells, u32 id) {
  constexpr std::memory_order orders[] = {relaxed, acquire, release, acq_rel, seq_cst};
  const auto order = [&](u32 operation) {
    return orders[(operation + sizeof(T) + std::is_integral_v<T> + static_cast<int>(Scope)) % 5];
  };
  const auto value = static_cast<T>(scramble(id) % 1000);
  atomic_add<Scope>(cells[0], value, order(0));
  atomic_sub<Scope>(cells[1], value, order(1));
  atomic_min<Scope>(cells[2], value, order(2));
  atomic_max<Scope>(cells[3], value, order(3));
  atomic_update<Scope>(cells[4], [](T old) { return old >= 6 ? 0 : old + 1; }, order(4));
  // Only the last thread's value would stay, so each puts back what it took.
  atomic_add<Scope>(cells[0], atomic_exchange<Scope>(cells[5], 3, order(5)));
  if constexpr (std::is_integral_v<T>) {
    atomic_and<Scope>(cells[6], ~(T{1} << id % 7), order(6));
    atomic_or<Scope>(cells[7], T{1} << id % 7, order(7));
    atomic_xor<Scope>(cells[8], value, order(8));
  } else {
    atomic_store<Scope>(cells[7], atomic_load<Scope>(cells[6], order(6)), order(7));
  }
}

template <scope Scope, class T> void Scopes::check_operations() {
  constexpr u32 size = 64, count = 3 * size;
  const u32 width = limits().subgroup_size;
  const u32 team = Scope == scope::subgroup ? width
                   : Scope == scope::group  ? size
                                            : count,
            local_team = std::min(team, size);
  buffer in_buffer = filled(count / team, initial<T>);
  buffer<Cells<T>> from_shared(q, count / local_team);
  q.launch(threads(count, size), [=, cells = in_buffer.data(), out = from_shared.data()] {
    const u32 id = global_id().x;
    Cells<T>& local = shared<Cells<T>[size]>()[local_id().x / local_team];
    if (id % local_team == 0) local = initial<T>;
    group::barrier();
    update<Scope>(cells[id / team], id);
    update<Scope>(local, id);
    group::barrier();
    if (id % local_team == 0) out[id / local_team] = local;
  });
  const auto serially = [](u32 members) {
    std::vector all(count / members, initial<T>);
    for (u32 id = 0; id < count; ++id) update<Scope>(all[id / members], id);
    return all;
  };
  EXPECT_TRUE(compare(q, in_buffer, serially(team))) << "in a buffer, with scope " << static_cast<int>(Scope);
  EXPECT_TRUE(compare(q, from_shared, serially(local_team)))
      << "in shared memory, with scope " << static_cast<int>(Scope);
}

TEST_P(Scopes, OnWords) { check_every_scope<i32>(); }

TEST_P(Scopes, OnFloats) { check_every_scope<float>(); }

TEST_P(Scopes, On64BitIntegers) {
  WEFT_SKIP_WITHOUT(int64_atomics);
  check_every_scope<u64>();
}

TEST_P(Scopes, OnDoubles) {
  WEFT_SKIP_WITHOUT(int64_atomics);
  check_every_scope<double>();
}

TEST_P(Scopes, FloatExtremesPreferNumbersToNan) {
  buffer cells(q, std::vector{NAN, NAN, -1.F});
  q.for_each(100, [cells = cells.data()](std::size_t i) {
    const float value = i % 3 == 0 ? NAN : static_cast<float>(i) - 50;
    atomic_min(cells[0], value);
    atomic_max(cells[1], value);
    atomic_max(cells[2], -std::abs(value) - 2);
  });
  EXPECT_EQ(q.read(cells), (std::vector{-49.F, 48.F, -1.F}));
}

/// The last thread of a team to take a ticket adds up what all wrote. Nobody waits, so no device needs to promise
/// progress.
template <scope Scope> void sum_by_last(u32* values, u32* tickets, u32* sums, u32 team) {
  const u32 id = global_id().x;
  values[id] = id;
  fence<Scope>(release);
  if (atomic_add<Scope>(tickets[id / team], 1) != team - 1) return;
  fence<Scope>(acquire);
  u32 sum = 0;
  for (u32 i = 0; i < team; ++i) sum += values[id / team * team + i];
  sums[id / team] = sum;
}

TEST_P(Scopes, FencesPassMessages) {
  constexpr u32 size = 128, count = 40 * size;
  const auto check = [&]<scope Scope>(u32 team) {
    buffer values = filled(count, 0U), tickets = filled(count / team, 0U), sums = filled(count / team, 0U);
    q.launch<sum_by_last<Scope>>(threads(count, size), values, tickets, sums, team);
    return compare(q, sums, tabulate(count / team, [&](u32 i) { return i * team * team + team * (team - 1) / 2; }));
  };
  EXPECT_TRUE(check.operator()<scope::subgroup>(limits().subgroup_size));
  EXPECT_TRUE(check.operator()<scope::group>(size));
  EXPECT_TRUE(check.operator()<scope::device>(count));
}

}  // namespace
}  // namespace weft_test
