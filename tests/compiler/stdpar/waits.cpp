// The wait after an offloaded call moves as far forward as it can.
// RUN: weft++ -O2 --weft-stdpar --weft-targets=%one_cpu -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=settleEv
#include <execution>
#include <span>

using std::execution::par_unseq;

extern "C" {

// CHECK-LABEL: define {{.*}} @waits_once_for_a_chain(
// CHECK: call {{.*}}stdpar7offload
// CHECK: call {{.*}}stdpar7offload
// CHECK-NEXT: settleEv
void waits_once_for_a_chain(int* a, int* b, int count) {
  std::fill_n(par_unseq, a, count, 1);
  std::fill_n(par_unseq, b, count, 2);
}

// CHECK-LABEL: define {{.*}} @asks_before_it_reads_the_heap(
// CHECK: call {{.*}}stdpar7offload
// CHECK: settle_for_read{{.*}}(ptr [[VALUE:%[0-9a-z]+]])
// CHECK-NEXT: load i32, ptr [[VALUE]]
// CHECK: call {{.*}}stdpar7offload
// CHECK-NEXT: settleEv
void asks_before_it_reads_the_heap(int* a, const int* value, int count) {
  std::fill_n(par_unseq, a, count, 1);
  std::fill_n(par_unseq, a, count, *value);
}

void unknown();

// CHECK-LABEL: define {{.*}} @waits_before_other_calls(
// CHECK: call {{.*}}stdpar7offload
// CHECK: settleEv
// CHECK-NEXT: call void @unknown()
// CHECK: call {{.*}}stdpar7offload
// CHECK-NEXT: settleEv
void waits_before_other_calls(int* a, int count) {
  std::fill_n(par_unseq, a, count, 1);
  unknown();
  std::fill_n(par_unseq, a, count, 2);
}
}

// CHECK: declare {{.*}}settleEv
