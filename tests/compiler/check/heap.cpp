// Mistakes with the heap and the stack. The program replaces the host's allocator, which kernels do not use.
// RUN: weft++ --weft-targets=check %s -o %t && env WEFT_DEVICE=check WEFT_STACK_LIMIT=64K %t | FileCheck %s
// RUN: env WEFT_DEVICE=check WEFT_HEAP_SIZE=lots %t | FileCheck %s --check-prefix=SETTING
// SETTING: WEFT_HEAP_SIZE is 'lots', but must be a number of bytes
#include "../Inputs/findings.hpp"

#include <alloca.h>

#include <cstdlib>

using namespace weft;

int host_allocations = 0;

void* operator new(std::size_t bytes) {
  ++host_allocations;
  return std::malloc(bytes);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

void after_free(int* out) {
  const int* const value = new int(1);
  delete value;
  *out = *value;
  // CHECK: after_free: {{.*}} use after free: a read of 4 bytes at {{.*}}heap.cpp:[[@LINE-1]] is at byte 0 of the block allocated at {{.*}}heap.cpp:[[@LINE-3]] and freed at {{.*}}heap.cpp:[[@LINE-2]]
}

void overrun(int* out) {
  std::vector<int> items(3);
  items.data()[3 + *out] = 1;
  // CHECK: overrun: {{.*}} out of bounds in heap memory: a write of 4 bytes at {{.*}}heap.cpp:[[@LINE-1]] is at byte 12 of the block allocated at {{.*}}heap.cpp:[[@LINE-2]], which has 12 bytes
}

void twice(int* /*out*/) {
  void* const block = std::malloc(8);
  std::free(block);
  std::free(block);
  // CHECK: twice: {{.*}} double free: {{.*}} freed at {{.*}}heap.cpp:[[@LINE-2]] is freed again at {{.*}}heap.cpp:[[@LINE-1]]
}

void unwritten(int* out) {
  void* const zeroed = std::calloc(1, sizeof(int));
  auto* items = static_cast<int*>(std::realloc(zeroed, 2 * sizeof(int)));
  out[0] = items[0];
  out[1] = items[1];
  // CHECK: unwritten: {{.*}} unwritten heap memory: a read of 4 bytes at {{.*}}heap.cpp:[[@LINE-1]] takes byte 4
}

void freed_while_read(int* out) {
  int*& block = shared<int*>();
  if (local_id().x == 1) block = new int(1);
  group::barrier();
  if (local_id().x == 0) *out = *block;
  if (local_id().x == 1) delete block;
  // CHECK: freed_while_read: {{.*}} data race in heap memory, {{.*}} a read at {{.*}}heap.cpp:[[@LINE-2]] {{.*}}heap.cpp:[[@LINE-1]]
}

void huge_array(int* out) {
  auto* const items = static_cast<volatile int*>(alloca((1 << 24) + *out));
  // CHECK: huge_array: {{.*}} the stack overflowed at {{.*}}heap.cpp:[[@LINE-1]]{{.*}} limit is 65536 bytes, which device::set_stack_limit
  items[0] = 1;
}

int main() {
  const queue setup;
  buffer out = zeros(setup, 2);
  setup.wait();
  const grid one = threads(1, 1);
  CASE(after_free, one, out);
  CASE(overrun, one, out);
  CASE(twice, one, out);
  CASE(unwritten, one, out);
  CASE(freed_while_read, threads(2, 2), out);
  CASE(huge_array, one, out);
}
