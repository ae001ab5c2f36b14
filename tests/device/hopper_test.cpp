// <weft/hopper.hpp>. weft::gemm's tests cover multicast, the swizzle of 128 bytes and register reallocation.
#include "tile_checks.hpp"

#include <weft/hopper.hpp>

namespace weft_test {
namespace {

using namespace hopper;

SUITE_ON_EVERY_DEVICE(Hopper);

#define SKIP_UNLESS_HOPPER() \
  if (!available(GetParam())) GTEST_SKIP() << "it takes an NVIDIA GPU of sm_90"

void add_neighbours_rank(u32* out) {
  cluster_size<4>();
  u32& mine = shared<u32>();
  mine = group_id().x * 10 + cluster::size();
  cluster::barrier();
  out[group_id().x] = *cluster::in_group(&mine, (cluster::rank() + 1) % 4);
  cluster::barrier();
}

TEST_P(Hopper, IsRefusedElsewhereUnlessGuarded) {
  buffer out = filled<u32>(8, 0);
  q.launch(grid{1, 128}, [out = out.data()] {
    if (available()) warpgroup::commit();
    if (group::rank() == 0) *out = available() ? 1 : 2;
  });
  EXPECT_EQ(q.read(out)[0], available(GetParam()) ? 1U : 2U);
  if (GetParam().target() == target::cuda && GetParam().version() >= 900) return;
  EXPECT_TRUE(
      throws(errc::unsupported, {"weft::hopper", "sm_90"}, [&] { q.launch<add_neighbours_rank>({8, 1}, out); }));
  EXPECT_TRUE(throws(errc::unsupported, {"no tensor maps"}, [&] { tensor_map<u32, 1>(q, view(out, 8), {4}); }));
}

TEST_P(Hopper, ExplainsABadTensorMap) {
  buffer<float> data(q, 64 * 64);
  const auto refuses = [&](const char* words, const strided_view<float, 2>& elements, std::array<u32, 2> box,
                           swizzle pattern = swizzle::none) {
    return throws(errc::invalid_argument, {"tensor_map", words},
                  [&] { tensor_map<float, 2>(q, elements, box, pattern); });
  };
  const view whole(data, 64, 64);
  EXPECT_TRUE(refuses("last stride", whole.every(1, 2), {8, 8}));
  EXPECT_TRUE(refuses("stride of 63", view(data, 64, 63).slice(1, 0, 8), {8, 8}));
  EXPECT_TRUE(refuses("does not start", whole.slice(1, 1, 8), {8, 8}));
  EXPECT_TRUE(refuses("a store would write past its end", whole.slice(1, 0, 7), {8, 8}));
  EXPECT_TRUE(refuses("12 bytes wide", whole, {8, 3}));
  EXPECT_TRUE(refuses("1 to 256", whole, {257, 8}));
  EXPECT_TRUE(refuses("its swizzle 128", whole, {8, 8}, swizzle::bytes_128));
  EXPECT_TRUE(refuses("past the end", {data.data(), {65, 64}, {64, 1}}, {8, 8}));
}

TEST_P(Hopper, ClustersShareMemory) {
  SKIP_UNLESS_HOPPER();
  buffer<u32> out(q, 8);
  q.launch<add_neighbours_rank>({8, 1}, out);
  EXPECT_TRUE(compare(q.read(out), std::vector<u32>{14, 24, 34, 4, 54, 64, 74, 44}));
  EXPECT_TRUE(throws(errc::invalid_argument, {"clusters of 4"}, [&] { q.launch<add_neighbours_rank>({6, 1}, out); }));
}

void add_places(tensor_map<u32, 2> map, swizzle pattern) {
  struct alignas(1024) Box {
    u32 items[16 * 16];
  };
  u32* const box = shared<Box>().items;
  mbarrier& arrived = shared<mbarrier>();
  if (group::rank() == 0) {
    map.prefetch();
    arrived.init(1);
    arrived.arrive_expecting(sizeof(Box));
    map.load(box, {-1, 8}, arrived);
  }
  group::barrier();
  arrived.wait(0);
  box[swizzled<u32>(group::rank(), pattern)] += group::rank();
  publish_shared();
  group::barrier();
  if (group::rank() != 0) return;
  map.store(box, {0, 8});
  commit_stores();
  wait_for_stores();
}

TEST_P(Hopper, CopiesBoxesOverEdgesAndCanBeTuned) {
  SKIP_UNLESS_HOPPER();
  for (const swizzle pattern : {swizzle::none, swizzle::bytes_64}) {
    buffer data = filled<u32>(10 * 24, 1000);
    const tensor_map<u32, 2> map(q, view(data, 10, 24).slice(1, 0, 20), {16, 16}, pattern);
    const auto launch = candidate<add_places>({1, 256}, map, pattern);
    EXPECT_NE(launch_fastest(q, {}, launch, launch).why, tuning_choice::basis::first_that_fits);
    EXPECT_TRUE(compare(q.read(data), tabulate(240, [](u32 i) {
                          return i % 24 < 8 || i % 24 >= 20 ? 1000 : (i < 24 ? 0 : 1000) + i / 24 * 16 + i % 24 - 8;
                        })));
    data = buffer<u32>(q, 0);
    EXPECT_TRUE(throws(errc::invalid_argument, {"destroyed"}, [&] { q.launch<add_places>({1, 256}, map, pattern); }));
  }
}

/// `a` times the transpose of `b`, once from shared memory and once with `a` in registers.
template <class T, swizzle Pattern> void multiply_twice(const T* a, const T* b, sum_of<T>* out) {
  constexpr u32 depth = static_cast<u32>(Pattern) / sizeof(T), in_word = 4 / sizeof(T);
  struct alignas(1024) Operands {
    T left[64 * depth], right[32 * depth];
  };
  Operands& both = shared<Operands>();
  for (u32 i = group::rank(); i < 64 * depth; i += 128) both.left[swizzled<T>(i, Pattern)] = a[i];
  for (u32 i = group::rank(); i < 32 * depth; i += 128) both.right[swizzled<T>(i, Pattern)] = b[i];
  publish_shared();
  warpgroup::barrier();
  const auto left = matrix<T>::template at<Pattern>(both.left), right = matrix<T>::template at<Pattern>(both.right);
  accumulator<sum_of<T>, 32> sums;
  for (u32 step = 0; step < depth / left.depth; ++step) {
    const auto held = vec<T, 4 * in_word>::generate([&](u32 i) {
      return a[sums.row(i / in_word % 2 * 2) * depth + step * left.depth +
               (i / in_word / 2 * 4 + group::rank() % 4) * in_word + i % in_word];
    });
    warpgroup::begin(sums);
    warpgroup::multiply_add(sums, left.step(step), right.step(step), step != 0);
    warpgroup::multiply_add(sums, held, right.step(step));
    warpgroup::commit();
    warpgroup::wait(sums);
  }
  for (u32 i = 0; i < sums.size; ++i) out[sums.row(i) * 32 + sums.column(i)] = sums.values[i] / 2;
}

template <class T, swizzle Pattern> test::result multiplies(const queue& q) {
  constexpr u32 depth = static_cast<u32>(Pattern) / sizeof(T);
  const auto a = small_numbers<T>(64 * depth, 1), b = small_numbers<T>(32 * depth, 2);
  buffer<sum_of<T>> out(q, 64 * 32);
  q.launch<multiply_twice<T, Pattern>>({1, 128}, buffer(q, a), buffer(q, b), out);
  return compare(
      q.read(out),
      product_of<sum_of<T>>(a, tabulate(b.size(), [&](u32 i) { return b[i % 32 * depth + i / 32]; }), 64, 32, depth));
}

TEST_P(Hopper, WarpgroupsMultiplyEachType) {
  SKIP_UNLESS_HOPPER();
  EXPECT_TRUE((multiplies<half, swizzle::bytes_64>(q)));
  EXPECT_TRUE((multiplies<bfloat16, swizzle::bytes_32>(q)));
  EXPECT_TRUE((multiplies<tf32, swizzle::bytes_128>(q)));
  EXPECT_TRUE((multiplies<std::int8_t, swizzle::bytes_64>(q)));
  EXPECT_TRUE((multiplies<fp8_e4m3, swizzle::bytes_32>(q)));
}

}  // namespace
}  // namespace weft_test
