// The compiler must see that the threads of Weft's own kernels stay together, or they would pay for tracking them.
// RUN: weft++ -O1 --weft-targets=cuda,vulkan -Rpass-missed=weft -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:
#include <weft/algorithms.hpp>

void standard(const weft::queue& q, std::span<int> data, std::span<int> out, std::span<unsigned> counts) {
  weft::inclusive_scan(q, data, out, [](int a, int b) { return a < b ? a : b; });
  weft::reduce(q, data);
  weft::find(q, data, 0);
  weft::equal(q, data, out);
  weft::copy_if(q, data, out, [](int item) { return item > 0; });
  weft::histogram(q, data, counts, 0, 100);
  weft::sort(q, data);
}

void own(const weft::queue& q, int* data, unsigned size) {
  q.launch(weft::threads(size), [=] {
    if (weft::group_id().x * weft::group::size() >= size) return;
    data[weft::global_id().x] = weft::group::reduce(1, std::plus{});
  });
  q.launch(weft::threads(size), [=] {
    if (weft::global_id().x >= size) return;
    // CHECK: convergence.cpp:[[@LINE+1]]:{{.*}} remark: some threads may not reach this collective
    data[weft::global_id().x] = weft::group::reduce(1, std::plus{});
  });
}
