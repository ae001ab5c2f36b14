// Accesses that are out of bounds, misaligned, or to memory that is gone.
// RUN: weft++ -O2 -g --weft-targets=cpu %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
// RUN: weft++ --weft-targets=check %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
#include "../Inputs/findings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

using namespace weft;

void off_by_one(std::span<int> data) {
  const std::size_t i = global_id().x;
  if (i <= data.size()) data.data()[i] = 1;
  // CHECK: off_by_one: kernel off_by_one(std::span<int>) failed: out of bounds in global memory: a write of 4 bytes at {{.*}}memory.cpp:[[@LINE-1]] is at byte 400 of a buffer, which has 400 bytes, in group (1, 0, 0), thread (36, 0, 0)
}

void before_start(const int* in, int* out) {
  const int i = static_cast<int>(global_id().x);
  out[i] = in[i - 1];
  // CHECK: before_start: {{.*}} out of bounds in global memory: a read {{.*}}memory.cpp:[[@LINE-1]] is at byte -4 of a buffer
}

void into_another_buffer(int* data, std::ptrdiff_t distance) {
  int* const row = data + distance;
  row[0] = 1;
  // CHECK: into_another_buffer: {{.*}} out of bounds in global memory: a write {{.*}}memory.cpp:[[@LINE-1]]
}

int fetch(const int* from, std::size_t i) { return from[i]; }
void in_a_helper(const int* in, int* out) {
  *out = fetch(in, 8);
  // CHECK: in_a_helper: {{.*}} out of bounds {{.*}}memory.cpp:[[@LINE-3]] (called from {{.*}}memory.cpp:[[@LINE-1]])
}

void in_the_library(const int* in, int* out) {
  std::copy(in, in + 9, out);
  // CHECK: in_the_library: {{.*}} out of bounds in global memory: a read of 36 bytes at {{.*}}memory.cpp:[[@LINE-1]]
}

void atomically(int* counts) {
  atomic_add(counts[local_id().x], 1);
  // CHECK: atomically: {{.*}} out of bounds in global memory: an atomic write {{.*}}memory.cpp:[[@LINE-1]] {{.*}} thread (8, 0, 0)
}

void through_the_c_library(int* exponents) {
  std::frexp(3.F, exponents + 8);
  // CHECK: through_the_c_library: {{.*}} out of bounds in global memory: a write {{.*}}memory.cpp:[[@LINE-1]]
}

void unterminated(const char* text, std::size_t* length) {
  *length = std::strlen(text);
  // CHECK: unterminated: {{.*}} out of bounds in global memory: a read of 1 byte at {{.*}}memory.cpp:[[@LINE-1]]
}

void null_pointer(int* data) {
  data[3] = 0;
  // CHECK: null_pointer: {{.*}} out of bounds: {{.*}}memory.cpp:[[@LINE-1]] follows a null pointer
}

void shared_tile() {
  auto& tile = shared<int[4][8]>();
  auto& next = shared<int[64]>();
  next[local_id().x] = 0;
  tile[local_id().x / 8][local_id().x % 8] = 1;
  // CHECK: shared_tile: {{.*}} out of bounds in shared memory: {{.*}}memory.cpp:[[@LINE-1]] is at byte 128 of the shared variable from {{.*}}memory.cpp:[[@LINE-4]], which has 128 bytes, {{.*}} thread (32, 0, 0)
}

void too_little_dynamic_memory() {
  dynamic_shared<double>().data()[local_id().x] = 1;
  // CHECK: too_little_dynamic_memory: {{.*}} out of bounds in shared memory: {{.*}}memory.cpp:[[@LINE-1]] is at byte 128 of dynamic shared memory
}

void private_array(int* out, int last) {
  int before[4] = {}, sums[4] = {}, after[4] = {};
  for (int i = 0; i <= last; ++i) sums[i] = i;
  // CHECK: private_array: {{.*}} out of bounds in private memory: a write {{.*}}memory.cpp:[[@LINE-1]] is at byte 16 of {{the variable 'sums'|a thread's variable}}, which has 16 bytes
  *out = before[last % 4] + sums[last % 4] + after[last % 4];
}

void stack_arrays(int* out, int size) {
  char* const first = static_cast<char*>(__builtin_alloca(size & 0x3fff));
  char* const second = static_cast<char*>(__builtin_alloca(size & 0x3fff));
  first[size - 1] = second[0] = 1;
  *out = first[*out] + second[size];
  // CHECK: stack_arrays: {{.*}} out of bounds in private memory: {{.*}}memory.cpp:[[@LINE-1]] is at byte 16000 {{.*}} which has 16000 bytes
}

int pick(const std::array<int, 3>& values, int i) { return values.data()[i]; }
void callers_array(int* out, int i) {
  *out = pick({1, 2, 3}, i);
  // CHECK: callers_array: {{.*}} out of bounds in private memory: a read {{.*}}memory.cpp:[[@LINE-3]] (called from {{.*}}memory.cpp:[[@LINE-1]]) is at byte 80
}

constexpr int primes[] = {2, 3, 5, 7};
void constant_table(int* out, int i) {
  *out = primes[i];
  // CHECK: constant_table: {{.*}} out of bounds in constant memory: {{.*}}memory.cpp:[[@LINE-1]] is at byte 16 of the constant 'primes'
}

global_variable<int[4]> totals;
void program_variable(int i) {
  totals[i] = 1;
  // CHECK: program_variable: {{.*}} out of bounds in global memory: {{.*}}memory.cpp:[[@LINE-1]] is at byte 16
}

void wrong_dimension(view<int, 2> image) {
  image(0, 5) = 1;
  // CHECK: wrong_dimension: {{.*}} out of bounds: an index is outside its dimension of a weft::view at {{.*}}memory.cpp:[[@LINE-1]]
}

void past_subspan(std::span<int> part) {
  part[global_id().x] = 1;
  // CHECK: past_subspan: {{.*}} out of bounds: index 4 at {{.*}}memory.cpp:[[@LINE-1]] is outside a std::span of size 4, {{.*}} thread (4, 0, 0)
}

void long_slice(std::span<int> all) {
  std::ranges::fill(all.first(6).subspan(4, 3), 1);
  // CHECK: long_slice: {{.*}} out of bounds: a slice of 3 elements from index 4 at {{.*}}memory.cpp:[[@LINE-1]] is outside a std::span of size 6
}

void into_next_row(int* out, int column) {
  const std::array<std::array<int, 3>, 2> rows = {};
  *out = rows[0][column];
  // CHECK: into_next_row: {{.*}} out of bounds: index 3 at {{.*}}memory.cpp:[[@LINE-1]] is outside a std::array of size 3
}

void stored_pointer(int* const* table) {
  table[0][1] = 1;
  // CHECK: stored_pointer: {{.*}} use after free: a write {{.*}}memory.cpp:[[@LINE-1]] is at byte 4 of a buffer that was destroyed
}

void stale_argument(int* data) {
  data[2] = 1;
  // CHECK: stale_argument: {{.*}} use after free: a write {{.*}}memory.cpp:[[@LINE-1]] is at byte 8 of a buffer that was destroyed
}

const int* leak(int seed) {
  int local[2] = {seed, seed};
  const int* volatile escaped = local;
  return escaped;
}
void dangling_local(int* out) {
  const int* const gone = leak(1);
  *out = gone[1];
  // CHECK: dangling_local: {{.*}} use after free: a read {{.*}}memory.cpp:[[@LINE-1]] is in a variable whose function has returned
}

void wide_load(const float* in, float* out) {
  *out = vec<float, 4>::load(in + 1).sum();
  // CHECK: wide_load: {{.*}} misaligned in global memory: a read of 16 bytes at {{.*}}memory.cpp:[[@LINE-1]] is at byte 4 of a buffer, and needs an alignment of 16
}

void punned_bytes() {
  auto& bytes = shared<char[64]>();
  *reinterpret_cast<int*>(bytes + 2) = 1;
  // CHECK: punned_bytes: {{.*}} misaligned in shared memory: {{.*}}memory.cpp:[[@LINE-1]] is at byte 2
}

void division(int* data) {
  data[0] = 1 / data[1];
  // CHECK: division: {{.*}} an integer was divided by zero at {{.*}}memory.cpp:[[@LINE-1]]
}

// CHECK: destroyed_while_in_use: clean
// CHECK: edges: clean
void edges(std::span<int> data) {
  const int* const one_based = data.data() - 1;
  const int* const end = data.data() + data.size();
  int own[3] = {one_based[1], end[-1], 0};
  std::reverse(std::begin(own), std::end(own));
  std::copy(std::rbegin(own), std::rend(own), data.rbegin());
  data.front() = data.last(1).back() + static_cast<int>(data.subspan(data.size()).size());
}

int main() {
  const queue setup;
  const grid one = threads(1, 1);
  buffer small = zeros(setup, 8), large = zeros(setup, 100);
  buffer reals = zeros<float>(setup, 8);
  buffer length = zeros<std::size_t>(setup, 1);
  const buffer text(setup, std::vector{'a', 'b'});
  CASE(off_by_one, threads(100, 64), large);
  CASE(before_start, threads(8, 8), small, large);
  CASE(into_another_buffer, one, small, large.data() - small.data());
  CASE(in_a_helper, one, small, large);
  CASE(in_the_library, one, small, large);
  CASE(atomically, threads(9, 9), small);
  CASE(through_the_c_library, one, small);
  CASE(unterminated, one, text, length);
  CASE(null_pointer, one, nullptr);
  CASE(shared_tile, threads(64, 64));
  CASE(too_little_dynamic_memory, {.groups = {1}, .group_size = {32}, .shared_bytes = 32 * sizeof(float)});
  CASE(private_array, one, small, 4);
  CASE(stack_arrays, one, small, 16000);
  CASE(callers_array, one, small, 20);
  CASE(constant_table, one, small, 4);
  CASE(program_variable, one, 4);
  CASE(wrong_dimension, one, view(large, 20, 5));
  CASE(past_subspan, threads(5, 5), large.span().subspan(10, 4));
  CASE(long_slice, one, large);
  CASE(into_next_row, one, small, 3);
  run("stored_pointer", [&](const queue& q) {
    buffer gone = zeros(q, 8);
    const buffer table(q, std::vector{gone.data()});
    gone = {};
    const buffer successor = zeros(q, 8);
    q.launch<stored_pointer>(one, table);
  });
  buffer brief = zeros(setup, 8);
  int* const stale = brief.data();
  brief = {};
  CASE(stale_argument, one, stale);
  CASE(dangling_local, one, small);
  CASE(wide_load, one, reals, reals);
  CASE(punned_bytes, one);
  run("division", [&](const queue& q) {
    buffer data = zeros(q, 2);
    q.launch<division>(one, data);
  });
  run("destroyed_while_in_use", [&](const queue& q) {
    buffer data = zeros(q, 100000);
    for (int turn = 0; turn < 3; ++turn) q.for_each(data.size(), [data = data.data()](std::size_t i) { ++data[i]; });
  });
  CASE(edges, one, small);
}
