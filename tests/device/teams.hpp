// What the tests of collectives share.
#pragma once

#include "fixture.hpp"

#include <algorithm>

namespace weft_test {

inline constexpr u32 groups = 3;

inline u32 flat_id() { return group_id().x * group::size() + group::rank(); }

/// The threads that take part in a collective with some thread, as flat ids.
struct Team {
  u32 first, size;
};

inline Team team_of(u32 id, u32 group_threads, u32 width) {
  const u32 rank = id % group_threads, lane = rank % width;
  return {id - lane, std::min(width, group_threads - (rank - lane))};
}

class TeamTest : public DeviceTest {
 protected:
  /// Compares what `kernel()` gives in each thread with `expected(flat id, its subgroup, threads in a group)`.
  template <class Kernel, class Expected>
  void check_each_thread(const Kernel& kernel, const Expected& expected, u32 max_threads = 1024) {
    for (const extent shape : group_shapes(max_threads)) {
      const u32 size = volume(shape);
      buffer<decltype(kernel())> out(q, groups * size);
      q.launch({.groups = {groups}, .group_size = shape}, [kernel, out = out.data()] {
        subgroup::size();  // This tells check that the results are meant to depend on it.
        out[flat_id()] = kernel();
      });
      const auto reference = [&](u32 id) { return expected(id, team_of(id, size, limits().subgroup_size), size); };
      EXPECT_TRUE(compare(q.read(out), tabulate(out.size(), reference))) << "in groups of " << describe(shape);
    }
  }
};

}  // namespace weft_test
