// A view that an algorithm cannot use gives an error that says why.
// RUN: not weft++ -fsyntax-only -DMISTAKES %s 2>&1 | FileCheck %s
#include <weft/algorithms.hpp>

#include <ranges>
#include <vector>

const auto twice = std::views::transform([](int x) { return 2 * x; });

#ifdef MISTAKES
// CHECK-DAG: error: {{.*}}weft: this range's elements are in host memory
void on_host(weft::queue& q, std::vector<int>& x) { weft::reduce(q, weft::views::stride(x, 2) | twice); }
// CHECK-DAG: error: {{.*}}weft: an algorithm can write only to a view whose elements are references
void to_values(weft::queue& q, std::span<int> x) { weft::iota(q, x | twice); }
// CHECK-DAG: error: {{.*}}weft: a view does not own its elements
void temporary(weft::queue& q) { weft::views::stride(weft::buffer<int>(q, 4), 2); }
#endif
