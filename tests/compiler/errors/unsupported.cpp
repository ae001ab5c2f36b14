// What no device can run is an error at the user's line, however the file is compiled.
// RUN: not weft++ -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not weft++ -ferror-limit=0 -O2 -g -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
#include <weft/weft.hpp>

#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <vector>

int fibonacci(int n) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: recursion is not possible in a kernel: 'fibonacci(int)'
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
// CHECK-NEXT: in fibonacci(int) ({{.*}}unsupported.cpp:[[@LINE-2]])
// CHECK-NEXT: called from helper(int) ({{.*}}unsupported.cpp:[[@LINE+2]])
// CHECK-NEXT: called from recursive(int*) ({{.*}}unsupported.cpp:[[@LINE+2]])
int helper(int n) { return fibonacci(n) + 1; }
void recursive(int* out) { *out = helper(*out); }
// CHECK-NEXT: launched at {{.*}}unsupported.cpp:[[@LINE+1]]
void launch_recursive(const weft::queue& q, int* out) { q.launch<recursive>(weft::threads(1), out); }

template <auto Kernel> void launch(const weft::queue& q, int* out) { q.launch<Kernel>(weft::threads(1), out); }

void heap(int* out) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel has no heap, but this calls 'operator new
  std::vector<int> items(out[0]);
  // CHECK: called from heap(int*)
  out[1] = items[out[2]];
  // CHECK: error: weft: a kernel has no heap, but this calls 'operator delete
}
template void launch<heap>(const weft::queue&, int*);

struct Shape {
  virtual int sides() const = 0;
  virtual ~Shape() = default;
};
// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot make a virtual call
void dispatches(int* out) { *out = reinterpret_cast<const Shape*>(out)->sides(); }
template void launch<dispatches>(const weft::queue&, int*);

int elsewhere(int);
// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: 'elsewhere(int)' is not defined in this translation unit
void undefined(int* out) { *out = elsewhere(*out); }
template void launch<undefined>(const weft::queue&, int*);

int counter = 0;
void global(int* out) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot use the mutable global variable 'counter'
  for (int i = 1; i < out[0]; ++i) out[i] = counter;
}
template void launch<global>(const weft::queue&, int*);

thread_local int per_thread = 1;
// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot use the mutable global variable 'per_thread'
void local_storage(int* out) { *out = per_thread; }
template void launch<local_storage>(const weft::queue&, int*);

extern const int table[];
// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot use the global variable 'table', whose value is not in
void external(int* out) { *out = table[*out]; }
template void launch<external>(const weft::queue&, int*);

// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: no device has long double
void extended(int* out) { *out = static_cast<int>(*out * 0.3L); }
template void launch<extended>(const weft::queue&, int*);

// CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: the host's inline assembly cannot run in a kernel
void host_assembly(int* out) { asm volatile("nop" : "+r"(*out)); }
template void launch<host_assembly>(const weft::queue&, int*);

void variable_array(int* out) {
  // CHECK: unsupported.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot have an array whose size is not a constant
  auto* items = static_cast<int*>(__builtin_alloca(out[0]));
  items[out[1]] = 1;
  out[0] = items[out[2]];
}
template void launch<variable_array>(const weft::queue&, int*);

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

// CHECK: error: weft: 'declared_only(int*)' is not defined in this translation unit
void declared_only(int* out);
template void launch<declared_only>(const weft::queue&, int*);
