// The link step finishes an offloaded call that needs another file, and leaves it to the host if it cannot. A stored
// pointer that the device cannot follow ends the program with the reason.
// RUN: echo 'int twice(int x) { return 2 * x; }' | weft++ -O2 -c -x c++ - -o %t.twice.o
// RUN: echo 'int thrice(int x) { return 3 * x; }' | clang++ -c -x c++ - -o %t.thrice.o
// RUN: weft++ -O2 --weft-stdpar --weft-targets=vulkan %s %t.twice.o %t.thrice.o -o %t
// RUN: env WEFT_DEVICE=vulkan not --crash %t 2>&1 | FileCheck %s --implicit-check-not=remark
#include <cstdio>
#include <execution>
#include <vector>

int twice(int x);
int thrice(int x);

int counter;

int main() {
  using std::execution::par_unseq;
  std::vector<int> values(100'000, 1);
  std::for_each(par_unseq, values.begin(), values.end(), [](int& x) { x = twice(x); });
  // CHECK: remark: std::for_each runs on the host: a kernel needs 'thrice(int)'
  std::for_each(par_unseq, values.begin(), values.end(), [](int& x) { x = thrice(x); });
  // CHECK-NEXT: 6 6
  std::fprintf(stderr, "%d %d\n", values.front(), values.back());

  // CHECK-NEXT: std::transform has failed on the device: {{.*}}host memory that the device cannot reach
  const std::vector<const int*> pointers(values.size(), &counter);
  std::transform(par_unseq, pointers.begin(), pointers.end(), values.begin(), [](const int* at) { return *at; });
}
