// Weft chooses how a for_each groups its threads, so the body may not depend on that.
// RUN: not weft++ -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
#include <weft/weft.hpp>

#include <functional>

void launch(const weft::queue& q, int* out) {
  // CHECK: for_each.cpp:[[@LINE+1]]:{{.*}} error: weft: a for_each body cannot use a barrier or collective
  q.for_each(9, [=](std::size_t i) { out[i] = weft::group::reduce(1, std::plus{}); });
  // CHECK: for_each.cpp:[[@LINE+1]]:{{.*}} error: weft: a for_each body cannot use a barrier or collective
  q.for_each({9, 9}, [=](std::size_t i, std::size_t) { out[i] = weft::subgroup::shuffle_up(out[i], 1); });
  // CHECK: for_each.cpp:[[@LINE+1]]:{{.*}} error: weft: a for_each body cannot use shared memory
  q.for_each(9, [=](std::size_t i) { out[i] = weft::shared<int[9]>()[i]; });
  // CHECK: for_each.cpp:[[@LINE+1]]:{{.*}} error: weft: a for_each body cannot use shared memory
  q.for_each(9, [=](std::size_t i) { out[i] = weft::dynamic_shared<int>()[i]; });
}
