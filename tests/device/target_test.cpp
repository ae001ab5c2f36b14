// Code that knows its target: reflection, inline assembly and explicit address spaces.
#include "fixture.hpp"

#include <array>
#include <bit>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Reflection);
SUITE_ON_EVERY_DEVICE(AddressSpaces);

/// Has no definition, so a kernel can name it only in a branch that is folded away.
extern "C" [[gnu::weak]] u32 weft_test_host_only();

u32 targets_that_answer() {
  const auto bit = [](target kind) { return u32{on(kind)} << static_cast<int>(kind); };
  return bit(target::host) | bit(target::cpu) | bit(target::cuda) | bit(target::rocm) | bit(target::metal) |
         bit(target::vulkan) | bit(target::opencl) | bit(target::webgpu) | bit(target::check);
}

TEST(ReflectionOnTheHost, AnswersHostAlone) {
  EXPECT_EQ(targets_that_answer(), 1U << static_cast<int>(target::host));
  EXPECT_EQ(target_version(), 0U);
}

TEST_P(Reflection, AnswersTheDevicesTargetAlone) {
  EXPECT_EQ(tabulate_on_device(1, [](u32) { return targets_that_answer(); })[0],
            1U << static_cast<int>(q.device().target()));
}

TEST_P(Reflection, AnswersATargetGivenAtRunTime) {
  EXPECT_EQ(tabulate_on_device(8, [](u32 i) { return on(static_cast<target>(i)); }),
            tabulate(8, [&](u32 i) { return static_cast<target>(i) == q.device().target(); }));
}

TEST_P(Reflection, GivesTheExactVersion) {
  EXPECT_EQ(tabulate_on_device(1, [](u32) { return target_version(); })[0], q.device().version());
}

TEST_P(Reflection, AVersionIsAMinimum) {
  const auto answers = tabulate_on_device(1, [](u32) {
    return std::array{on(target::cuda, 700), on(target::cuda, 800), on(target::cuda, 900), on(target::cuda, 1000),
                      on(target::cpu, 1),    on(target::cpu, 9999), on(target::host, 1)};
  });
  const auto is = [&](target kind, u32 version) {
    return q.device().target() == kind && q.device().version() >= version;
  };
  EXPECT_EQ(answers[0], (std::array{is(target::cuda, 700), is(target::cuda, 800), is(target::cuda, 900),
                                    is(target::cuda, 1000), is(target::cpu, 1), false, false}));
}

TEST_P(Reflection, AVersionOfRocmIsAMinimum) {
  const auto answers = tabulate_on_device(1, [](u32) {
    return std::array{on(target::rocm, 910), on(target::rocm, 942), on(target::rocm, 1100), on(target::rocm, 1150)};
  });
  const u32 version = q.device().target() == target::rocm ? q.device().version() : 0;
  EXPECT_EQ(answers[0], (std::array{version >= 910, version >= 942, version >= 1100, version >= 1150}));
}

TEST_P(Reflection, TheHostsBranchMayHoldWhatNoDeviceRuns) {
  const auto got = tabulate_on_device(2, [](u32 i) {
    return on(target::host) ? weft_test_host_only() + static_cast<u32>(std::to_string(i).size()) : i + 5;
  });
  EXPECT_EQ(got, (std::vector{5U, 6U}));
}

template <target... Targets> void check_only_for(const queue& q) {
  buffer out(q, std::array{0});
  const auto launch = [&] {
    q.for_each(1, [out = out.data()](std::size_t) {
      only_for<Targets...>();
      *out = 1;
    });
  };
  const bool admitted = ((q.device().target() == Targets) || ...);
  if (admitted) {
    launch();
  } else {
    EXPECT_TRUE(throws(errc::unsupported, {"only_for", q.device().name()}, launch));
  }
  EXPECT_EQ(q.read(out)[0], admitted ? 1 : 0);
}

TEST_P(Reflection, AKernelRunsOnlyOnTheTargetsThatItDeclares) {
  check_only_for<target::cpu>(q);
  check_only_for<target::cuda>(q);
  check_only_for<target::cpu, target::cuda, target::vulkan>(q);
}

TEST_P(Reflection, GuardedAssemblyLeavesAKernelPortable) {
  EXPECT_TRUE(matches_host([](u32 i) {
    u32 count = 0;
    if (on(target::cuda)) {
      assembly<target::cuda>("popc.b32 %0, %1;", "=r,r", count, scramble(i));
    } else if (on(target::rocm)) {
      assembly<target::rocm>("v_bcnt_u32_b32 %0, %1, 0", "=v,v", count, scramble(i));
    } else {
      count = std::popcount(scramble(i));
    }
    return count;
  }));
}

class CudaAssembly : public DeviceTest {
 protected:
  void SetUp() override {
    if (q.device().target() != target::cuda) GTEST_SKIP() << "the assembly is PTX";
  }

  template <class Function> auto tabulate_on_cuda(std::size_t count, const Function& function) const {
    return tabulate_on_device(count, [function](u32 i) {
      only_for<target::cuda>();
      return function(i);
    });
  }
};

WEFT_INSTANTIATE_TEST_SUITE(CudaAssembly);

TEST_P(CudaAssembly, TakesOperandsOfEachType) {
  const auto got = tabulate_on_cuda(50, [](u32 i) {
    float single = 0;
    double wide = 0;
    u64 product = 0;
    u16 half = 0;
    assembly<target::cuda>("neg.f32 %0, %1;", "=f,f", single, static_cast<float>(i));
    assembly<target::cuda>("add.f64 %0, %1, %2;", "=d,d,d", wide, static_cast<double>(i), 0.5);
    assembly<target::cuda>("mul.wide.u32 %0, %1, %1;", "=l,r", product, scramble(i));
    assembly<target::cuda>("not.b16 %0, %1;", "=h,h", half, static_cast<u16>(i));
    return std::tuple{single, wide, product, half};
  });
  EXPECT_TRUE(compare(got, tabulate(50, [](u32 i) {
                        return std::tuple{-static_cast<float>(i), i + 0.5, u64{scramble(i)} * scramble(i), u16(~i)};
                      })));
}

TEST_P(CudaAssembly, TakesSeveralOutputsUpdatesAndConstants) {
  const auto got = tabulate_on_cuda(50, [](u32 i) {
    u32 low = 0, high = 0, updated = i;
    assembly<target::cuda>("mov.b64 {%0, %1}, %2;", "=r,=r,l", low, high, scramble_wide(i));
    assembly<target::cuda>("mad.lo.u32 %0, %0, %2, %1;", "+r,r,n", updated, low, 12);
    return std::array{low, high, updated};
  });
  EXPECT_TRUE(
      compare(got, tabulate(50, [](u32 i) { return std::array{scramble(~i), scramble(i), i * 12 + scramble(~i)}; })));
}

TEST_P(CudaAssembly, ReadsSpecialRegisters) {
  const auto got = tabulate_on_cuda(100, [](u32) {
    u32 lane = 0;
    assembly<target::cuda>("mov.u32 %0, %%laneid;", "=r", lane);
    return lane;
  });
  EXPECT_TRUE(compare(got, tabulate(100, [&](u32 i) { return i % limits().subgroup_size; })));
}

TEST_P(CudaAssembly, IsOrderedWithMemoryWhenItSaysSo) {
  buffer<u32> cells(q, 50);
  const auto got = tabulate_on_cuda(50, [cells = cells.data()](u32 i) {
    cells[i] = i;
    assembly<target::cuda>("{ .reg .u32 t; ld.u32 t, [%0]; add.u32 t, t, 7; st.u32 [%0], t; }", "l,memory", cells + i);
    return cells[i];
  });
  EXPECT_TRUE(compare(got, tabulate(50, [](u32 i) { return i + 7; })));
}

u32 sum_of(generic_pointer<const u32> values, u32 count) {
  u32 sum = 0;
  for (const auto end = values + count; values != end; ++values) sum += *values;
  return sum;
}

void through_every_space(global_pointer<u32> out, constant_pointer<u32> in) {
  const u32 i = local_id().x;
  const shared_pointer<u32> tile = shared<u32[8]>();
  u32 own[3];
  const private_pointer<u32> mine = own;
  tile[i] = in[i];
  group::barrier();
  for (u32 k = 0; k < 3; ++k) mine[(i + k) % 3] = tile[7 - i] * 100;
  out[i] = sum_of(mine, 3) + sum_of(tile, i) + sum_of(in + i, 1);
}

TEST_P(AddressSpaces, ExplicitPointersReachEverySpace) {
  const buffer in(q, std::array<u32, 8>{1, 2, 3, 4, 5, 6, 7, 8});
  buffer<u32> out(q, 8);
  q.launch<through_every_space>(threads(8, 8), out, in);
  EXPECT_EQ(q.read(out), tabulate(8, [](u32 i) { return 300 * (8 - i) + (i + 1) * (i + 2) / 2; }));
}

TEST_P(AddressSpaces, AnExplicitPointerToTheHostIsRefused) {
  u32 host[8] = {};
  buffer<u32> out(q, 8);
  EXPECT_TRUE(throws(errc::invalid_argument, {"host memory"},
                     [&] { q.launch<through_every_space>(threads(8, 8), out, +host); }));
}

TEST_P(AddressSpaces, ExplicitPointersDoArithmetic) {
  struct Point {
    int x, y;
  };
  buffer points(q, std::array<Point, 4>{{{1, 2}, {3, 4}, {5, 6}, {7, 8}}});
  const auto got = tabulate_on_device(1, [first = global_pointer<Point>(points.data())](u32) {
    global_pointer<const Point> walker = first + 3;
    const int last = (walker--)->y;
    walker -= 1;
    return std::array{last, (*walker).x, static_cast<int>(walker - first), int{first + 0 < first + 1},
                      int{!global_pointer<int>()}};
  });
  EXPECT_EQ(got[0], (std::array{8, 3, 1, 1, 1}));
}

TEST_P(AddressSpaces, APlainPointerMayChooseItsSpaceAtRunTime) {
  static constexpr u32 table[2] = {1000, 2000};
  buffer global = filled(40, 10U), out = filled(40, 0U);
  q.launch(threads(40, 40), [global = global.data(), out = out.data()] {
    auto& tile = shared<u32[40]>();
    const u32 i = local_id().x;
    u32 own[2] = {30, 30};
    tile[i] = 20;
    u32* const choices[] = {&global[i], &tile[i], &own[i % 2]};
    *choices[i % 3] += 1;
    const u32* const source = i % 4 == 3 ? &table[i / 4 % 2] : choices[i % 4];
    out[i] = *source;
  });
  EXPECT_TRUE(compare(q.read(out), tabulate(40, [](u32 i) {
                        return i % 4 == 3 ? table[i / 4 % 2] : 10 * (i % 4 + 1) + (i % 3 == i % 4 ? 1 : 0);
                      })));
}

}  // namespace
}  // namespace weft_test
