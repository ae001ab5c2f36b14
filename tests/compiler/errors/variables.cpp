// RUN: not weft++ --weft-targets=cpu -c %s -o %t.o 2>&1 | FileCheck %s
#include <weft/weft.hpp>

weft::global_variable<int> several[2];
thread_local weft::global_variable<int> per_thread;

void launch(const weft::queue& q, weft::global_variable<int>& unknown) {
  // CHECK: variables.cpp:[[@LINE+1]]:{{.*}} error: weft: a global_variable, constant_variable or shared_variable must be a variable of its own
  q.for_each(2, [](std::size_t i) { *several[i] = 1; });
  // CHECK: variables.cpp:[[@LINE+1]]:{{.*}} error: weft: a global_variable, {{.*}} it cannot be captured
  q.for_each(1, [&unknown](std::size_t) { *unknown = 1; });
  // CHECK: variables.cpp:[[@LINE+1]]:{{.*}} error: weft: a global_variable, {{.*}} with static storage
  q.for_each(1, [](std::size_t) { *per_thread = 1; });
}
