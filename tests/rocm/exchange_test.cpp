// All-reduce, broadcast and all-gather through RCCL's stand-in. NCCL gets the same calls.
#include <weft/algorithms/across_devices.hpp>

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace {

using namespace weft;

int exchanges_by_vendor() {
  void* const library = dlopen("librccl.so.1", RTLD_NOW);
  return reinterpret_cast<int (*)()>(dlsym(library, "stand_in_exchanges"))();
}

std::vector<queue> queues_on(const char* first, const char* second) {
  return {queue(device(first)), queue(device(second))};
}

template <class T>
std::array<buffer<T>, 2> pair_on(const std::vector<queue>& queues, std::vector<T> first, std::vector<T> second) {
  return {buffer(queues[0], first), buffer(queues[1], second)};
}

template <class T, class Op>
void expect_reduction(const std::vector<queue>& queues, Op op, const std::vector<T>& expected) {
  auto ranges = pair_on<T>(queues, {-3, 5}, {4, 7});
  all_reduce(queues, ranges, op);
  EXPECT_EQ(queues[0].read(ranges[0]), expected);
  EXPECT_EQ(queues[1].read(ranges[1]), expected);
}

TEST(Exchanges, GoToTheVendorsLibrary) {
  const std::vector<queue> queues = queues_on("rocm:1", "rocm:0");
  const int before = exchanges_by_vendor();
  expect_reduction<float>(queues, std::plus{}, {1, 12});
  expect_reduction<double>(queues, std::multiplies<double>{}, {-12, 35});
  expect_reduction<std::int64_t>(queues, std::multiplies{}, {-12, 35});

  auto parts = pair_on<short>(queues, {1, 2}, {3, 4}), wholes = pair_on<short>(queues, {0, 0, 0, 0}, {0, 0, 0, 0});
  all_gather(queues, parts, wholes);
  EXPECT_EQ(queues[1].read(wholes[1]), (std::vector<short>{1, 2, 3, 4}));
  broadcast(queues, parts, 1);
  EXPECT_EQ(queues[0].read(parts[0]), (std::vector<short>{3, 4}));
  EXPECT_EQ(exchanges_by_vendor() - before, 5);
}

TEST(Exchanges, AreWeftsOwnWhereTheLibraryDoesNotServe) {
  const int before = exchanges_by_vendor();
  expect_reduction<float>(queues_on("rocm:0", "rocm:0"), std::plus{}, {1, 12});
  expect_reduction<float>(queues_on("rocm:0", "cpu"), std::plus{}, {1, 12});
  expect_reduction<float>(queues_on("rocm:1", "rocm:0"), std::minus{}, {-7, -2});
  setenv("WEFT_STAND_IN_UNCONNECTED", "1", 1);
  expect_reduction<float>(queues_on("rocm:0", "rocm:1"), std::plus{}, {1, 12});
  unsetenv("WEFT_STAND_IN_UNCONNECTED");
  EXPECT_EQ(exchanges_by_vendor(), before);
}

}  // namespace
