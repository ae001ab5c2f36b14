// check tries other subgroup sizes on a kernel that seems to assume 32, and leaves no trace of those runs.
// RUN: weft++ --weft-targets=check %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
#include <weft/weft.hpp>

#include <cstdio>

using namespace weft;

template <class T> T sum_of_32(T value) {
  for (unsigned distance = 16; distance != 0; distance /= 2) value += subgroup::shuffle_down(value, distance);
  return value;
}

template <class T = int, class Kernel> void run(const char* name, Kernel kernel) {
  const queue q;
  buffer<T> total(q, std::vector<T>(2, 1));
  try {
    q.launch(threads(64, 64), [kernel, total = total.data()] { kernel(total); });
    const double found = q.read(total)[0];
    std::printf("%s: %.2f\n", name, found);
  } catch (const error& problem) {
    std::printf("%s: %s\n", name, problem.what());
  }
}

int main() {
  // CHECK: shuffles: {{.*}}assumed subgroup size: {{.*}}fixed_subgroup_size<32>{{.*}}of 8: it writes other results
  run("shuffles", [](int* total) {
    const int sum = sum_of_32(1);
    if (subgroup::lane() == 0) atomic_add(*total, sum);
  });
  // CHECK: ballot: {{.*}}assumed subgroup size: {{.*}}of 8: data race
  run("ballot", [](int* total) {
    const auto votes = static_cast<int>(subgroup::ballot(true));
    if (subgroup::lane() == 0) total[group::rank() / 32] = votes;
  });
  // CHECK: fixed: 65.00
  run("fixed", [](int* total) {
    fixed_subgroup_size<32>();
    const int sum = sum_of_32(1);
    if (subgroup::lane() == 0) atomic_add(*total, sum);
  });
  // CHECK-NEXT: printed once
  // CHECK-NEXT: any size: 100.20
  run<float>("any size", [](float* total) {
    const float sum = subgroup::reduce(0.1F * static_cast<float>(group::rank() % 32), std::plus());
    if (subgroup::lane() == 0) atomic_add(*total, sum);
    if (group::rank() == 0) std::printf("printed once\n");
  });
}
