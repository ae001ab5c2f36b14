// What a kernel cannot do with the host's variables.
// RUN: not weft++ --weft-targets=cpu -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
#include <weft/weft.hpp>

#include <atomic>
#include <cstring>

int counter, table[100];
std::atomic<int> flag;
extern constinit thread_local int per_thread;

void launch(const weft::queue& q, int* out, int** places, const int* wanted) {
  // CHECK: globals.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot write the global variable 'counter', {{.*}} weft::global_variable
  q.for_each(2, [=](std::size_t i) { *(i == 0 ? &counter : out) += 1; });
  // CHECK: globals.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot write the global variable 'table'
  q.for_each(2, [](std::size_t i) { std::memset(table, 0, 4 * i); });
  // CHECK: globals.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot write the global variable 'flag'
  q.for_each(2, [](std::size_t) { ++flag; });
  q.for_each(2, [=](std::size_t) {
    // CHECK: globals.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot wait for the global variable 'flag' to change
    while (flag == 0) ++*out;
  });
  // CHECK: globals.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot use the thread_local variable 'per_thread'
  q.for_each(2, [=](std::size_t i) { out[i] = per_thread; });
  // CHECK: globals.cpp:[[@LINE+1]]:{{.*}} error: weft: the address of the global variable 'table' cannot pass between
  q.for_each(2, [=](std::size_t i) { places[i] = &table[i]; });
  // CHECK: globals.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot compare the address of the global variable 'table'
  q.for_each(2, [=](std::size_t i) { out[i] = wanted == &table[i]; });
}
