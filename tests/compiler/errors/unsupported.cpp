// What no device can run is an error at the user's line, however the file is compiled.
// RUN: not weft++ -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not weft++ -ferror-limit=0 -O2 -g -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
#include <weft/weft.hpp>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <stdexcept>

int noisy(int n) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot call 'arc4random', whose state is the host's; use weft::philox
  return n + static_cast<int>(arc4random());
}
// CHECK-NEXT: in noisy(int) ({{.*}}unsupported.cpp:[[@LINE-2]])
// CHECK-NEXT: called from helper(int) ({{.*}}unsupported.cpp:[[@LINE+2]])
// CHECK-NEXT: called from chain(int*) ({{.*}}unsupported.cpp:[[@LINE+2]])
int helper(int n) { return noisy(n) + 1; }
void chain(int* out) { *out = helper(*out); }
// CHECK-NEXT: launched at {{.*}}unsupported.cpp:[[@LINE+1]]
void launch_chain(const weft::queue& q, int* out) { q.launch<chain>(weft::threads(1), out); }

template <auto Kernel> void launch(const weft::queue& q, int* out) { q.launch<Kernel>(weft::threads(1), out); }

// Another kernel that meets the same cause adds no error.
void same_cause(int* out) { *out = noisy(*out); }
template void launch<same_cause>(const weft::queue&, int*);

// CHECK: unsupported.cpp:[[@LINE+2]]:{{.*}} error: weft: a kernel cannot use streams or locales, except on a path that ends
// NOLINTNEXTLINE(performance-avoid-endl): it must add no error of its own
void streams(int* out) { std::cout << "value " << *out << ' ' << 1.5 << std::endl; }
template void launch<streams>(const weft::queue&, int*);

void may_fail(int* out) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot call 'getenv', which needs the host's process
  if (std::getenv("DEBUG") != nullptr && *out < 0) std::abort();
}
template void launch<may_fail>(const weft::queue&, int*);

void may_loop_forever(int* out) {
  // CHECK: unsupported.cpp:[[@LINE+2]]:{{.*}} error: weft: a kernel cannot call 'time', which needs the host's clock
  while (true)
    if (std::time(nullptr) == *out) std::abort();
}
template void launch<may_loop_forever>(const weft::queue&, int*);

int counter = 0;
// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot write the global variable 'counter'{{.*}}global_variable
void global(int* out) { counter = *out; }
template void launch<global>(const weft::queue&, int*);

// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot print a long double
void extended(int* out) { __builtin_printf("%Lf", *out * 0.3L); }
template void launch<extended>(const weft::queue&, int*);

// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: the host's inline assembly cannot run in a kernel
void host_assembly(int* out) { asm volatile("nop" : "+r"(*out)); }
template void launch<host_assembly>(const weft::queue&, int*);

void large(int* out) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a thread's variables take 4000000 bytes, and the limit is 512000
  int items[1'000'000] = {};
  items[out[0]] = 1;
  out[0] = items[out[1]];
}
template void launch<large>(const weft::queue&, int*);

int checked(int value) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot catch an exception
  if (value < 0) throw std::runtime_error("negative");
  return value;
}
void catches(int* out) {
  try {
    *out = checked(*out);
  } catch (const std::exception&) {
    *out = 0;
  }
}
template void launch<catches>(const weft::queue&, int*);

// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: this printf cannot run in a kernel: its return value cannot be used
void counts_output(int* out) { *out = std::printf("%d", *out); }
template void launch<counts_output>(const weft::queue&, int*);

// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: this shared_pointer holds an address in global memory
void wrong_space(int* out) { *weft::shared_pointer<int>(out) = 1; }
template void launch<wrong_space>(const weft::queue&, int*);

void wrong_constraint(int* out) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: this weft::assembly is malformed: the constraint '=f' does not fit
  weft::assembly<weft::target::cuda>("mov.f32 %0, 0;", "=f", *out);
}
template void launch<wrong_constraint>(const weft::queue&, int*);

void two_sizes(int* /*out*/) {
  weft::fixed_group_size<32>();
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: the kernel declares two different group sizes
  weft::fixed_group_size<64>();
}
template void launch<two_sizes>(const weft::queue&, int*);

void resident_at_any_size(int* /*out*/) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: weft::resident_groups needs weft::fixed_group_size
  weft::resident_groups<2>();
}
template void launch<resident_at_any_size>(const weft::queue&, int*);
