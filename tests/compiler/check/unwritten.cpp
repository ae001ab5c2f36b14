// Reads of memory that nothing has written.
// RUN: weft++ -O2 -g --weft-targets=cpu %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
// RUN: weft++ --weft-targets=check %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
#include "../Inputs/findings.hpp"

#include <functional>
#include <optional>

using namespace weft;

void accumulate(int* sums) {
  sums[global_id().x] += 1;
  // CHECK: accumulate: {{.*}} unwritten global memory: a read of 4 bytes at {{.*}}unwritten.cpp:[[@LINE-1]] takes byte 0 of a buffer
}

void read_all(const int* in, int* out) {
  out[global_id().x] = in[global_id().x];
  // CHECK: half_filled: {{.*}} unwritten global memory: {{.*}}unwritten.cpp:[[@LINE-1]] takes byte 16 {{.*}} thread (4, 0, 0)
  // CHECK: copied_from_unwritten: {{.*}} unwritten global memory: {{.*}}unwritten.cpp:[[@LINE-2]] takes byte 16
  // CHECK: left_by_an_old_buffer: {{.*}} unwritten global memory: {{.*}}unwritten.cpp:[[@LINE-3]] takes byte 0
}

void partly_written_vector(const int* in, int* out) {
  *out = vec<int, 4>::load(in).sum();
  // CHECK: partly_written_vector: {{.*}} unwritten global memory: a read of 16 bytes at {{.*}}unwritten.cpp:[[@LINE-1]] takes byte 12
}

void counter_never_cleared() {
  atomic_add(shared<int>(), 1);
  // CHECK: counter_never_cleared: {{.*}} unwritten shared memory: {{.*}}unwritten.cpp:[[@LINE-1]]
}

void ragged_tile(int* out) {
  auto& tile = shared<int[32]>();
  if (global_id().x < 40) tile[local_id().x] = 1;
  group::barrier();
  out[global_id().x] = tile[31 - local_id().x];
  // CHECK: ragged_tile: {{.*}} unwritten shared memory: {{.*}}unwritten.cpp:[[@LINE-1]] takes byte 124 of the shared variable from {{.*}}unwritten.cpp:[[@LINE-4]], which nothing has written, in group (1, 0, 0), thread (0, 0, 0)
}

void followed_by_divergence(const int* in, int* out) {
  if (local_id().x == 0) out[0] = in[7];
  // CHECK: followed_by_divergence: {{.*}} unwritten global memory: {{.*}}unwritten.cpp:[[@LINE-1]]
  if (subgroup::id() == 0) return;
  out[local_id().x] = local_id().x % 2 == 0 ? subgroup::any(true) : subgroup::all(true);
}

struct Padded {
  char tag;
  double value;
  unsigned low : 3, high : 5;
  std::optional<int> extra;
};

double value_of(Padded whole) { return whole.value + whole.low; }

// CHECK: padding: clean
void padding(Padded* stored, int* out) {
  auto& staged = shared<Padded>();
  staged.tag = 1;
  staged.value = 2;
  staged.low = 3;
  staged.high = 4;
  new (&staged.extra) std::optional<int>();
  *stored = staged;
  const Padded own = *stored;
  *out = static_cast<int>(value_of(*stored)) + own.extra.value_or(own.tag);
}

int main() {
  const queue setup;
  buffer out = zeros(setup, 64);
  buffer<int> fresh(setup, 8), copy(setup, 8), three(setup, 4);
  buffer<Padded> padded(setup, 1);
  CASE(accumulate, threads(8, 8), fresh);
  setup.fill(fresh.span().first(4), 1);
  setup.fill(three.span().first(3), 1);
  setup.copy(fresh, copy);
  setup.wait();
  run("half_filled", [&](const queue& q) { q.launch<read_all>(threads(8, 8), fresh, out); });
  run("copied_from_unwritten", [&](const queue& q) { q.launch<read_all>(threads(8, 8), copy, out); });
  run("left_by_an_old_buffer", [&](const queue& q) {
    // More than is kept from reuse.
    for (int turn = 0; turn < 80; ++turn) {
      buffer<int> old(q, 1 << 20);
      q.fill(old.span().first(8), 1);
      q.wait();
    }
    const buffer<int> reused(q, 1 << 20);
    q.launch<read_all>(threads(8, 8), reused, out);
  });
  CASE(partly_written_vector, threads(1, 1), three, out);
  CASE(counter_never_cleared, threads(4, 4));
  CASE(ragged_tile, threads(64, 32), out);
  CASE(followed_by_divergence, threads(64, 64), fresh, out);
  CASE(padding, threads(1, 1), padded, out);
}
