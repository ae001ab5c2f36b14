// One call of a library is one error, at the line of the call, and no function that has a body is called undefined.
// REQUIRES: x86_64-linux
// RUN: not weft++ --weft-targets=cpu -isystem %inputs/system_library -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error:
#include <weft/weft.hpp>

#include <vendor.hpp>

// CHECK: libraries.cpp:[[@LINE+2]]:{{.*}} error: weft: a kernel cannot call 'time'
// CHECK-NEXT: in vendor::seed() ({{.*}}vendor.hpp
void seeds(int* out) { *out = vendor::seed(); }

extern "C" {
int twice(int x) { return 2 * x; }
int aliased(int x) __attribute__((alias("twice")));
int (*choose())(int) { return twice; }
int chosen(int x) __attribute__((ifunc("choose")));
}

// CHECK: libraries.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot call 'chosen', whose body the host's loader picks
void chooses(int* out) { *out = chosen(aliased(*out)); }

void launch(const weft::queue& q, int* out) {
  q.launch<seeds>(weft::threads(1), out);
  q.launch<chooses>(weft::threads(1), out);
}
