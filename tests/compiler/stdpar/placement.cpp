// Small calls stay on the host, unless their data is on the device already. The trace shows what ran there.
// RUN: weft++ -O2 --weft-stdpar --weft-targets=%one_cpu,vulkan %s -o %t
// RUN: env WEFT_DEVICE=vulkan WEFT_TRACE=%t.json %t 2>&1 | FileCheck %s --implicit-check-not='lambda at'
#include <execution>
#include <ranges>
#include <vector>

int main() {
  using std::execution::par_unseq;
  std::vector<int> grid(100'000), other(100'000);
  const auto edge = std::views::iota(0, 100);
  std::for_each(par_unseq, edge.begin(), edge.end(), [at = grid.data()](int i) { at[i] = 1; });
  // CHECK-DAG: vulkan:0 {{.*}}lambda at placement.cpp:[[@LINE+1]]
  std::for_each(par_unseq, grid.begin(), grid.end(), [](int& x) { x += 2; });
  // CHECK-DAG: vulkan:0 {{.*}}lambda at placement.cpp:[[@LINE+1]]
  std::for_each(par_unseq, edge.begin(), edge.end(), [&](int i) { grid[i] *= 2; });
  std::for_each(par_unseq, edge.begin(), edge.end(), [at = other.data()](int i) { at[i] = 1; });
  // CHECK-DAG: cpu {{.*}}lambda at placement.cpp:[[@LINE+1]]
  std::for_each(par_unseq, other.begin(), other.begin() + 100, [](int& x) {
    while (x < 1000) x *= 3;
  });
  return grid[99] == 6 && grid[100] == 2 && other[99] == 2187 && other[100] == 0 ? 0 : 1;
}
