// Races give both lines, and accesses that something orders give none.
// RUN: weft++ -O2 -g --weft-targets=cpu %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
// RUN: weft++ --weft-targets=check %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
#include "../Inputs/findings.hpp"

#include <atomic>

using namespace weft;
using enum std::memory_order;

void missing_barrier(int* out) {
  auto& tile = shared<int[64]>();
  tile[local_id().x] = 1;
  out[local_id().x] = tile[63 - local_id().x];
  // CHECK: missing_barrier: {{.*}} data race in shared memory, at byte 128 of the shared variable from {{.*}}races.cpp:[[@LINE-3]]: a read at {{.*}}races.cpp:[[@LINE-1]] by thread (31, 0, 0) of group (0, 0, 0) is not ordered with a write of 4 bytes at {{.*}}races.cpp:[[@LINE-2]], in group (0, 0, 0), thread (32, 0, 0)
}

void missing_second_barrier(int* out) {
  auto& tile = shared<int[64]>();
  for (int turn = 0; turn < 2; ++turn) {
    tile[local_id().x] = turn;
    group::barrier();
    out[local_id().x] += tile[(local_id().x + 1) % 64];
    // CHECK: missing_second_barrier: {{.*}} data race in shared memory{{.*}}: a read at {{.*}}races.cpp:[[@LINE-1]] {{.*}} a write of 4 bytes at {{.*}}races.cpp:[[@LINE-3]]
  }
}

void assumes_lockstep() {
  volatile int* const sums = shared<int[32]>();
  const unsigned i = local_id().x;
  sums[i] = 1;
  group::barrier();
  for (unsigned distance = 16; distance != 0; distance /= 2)
    if (i < distance) sums[i] = sums[i] + sums[i + distance];
  // CHECK: assumes_lockstep: {{.*}} data race in shared memory{{.*}}races.cpp:[[@LINE-1]] {{.*}}races.cpp:[[@LINE-1]]
}

void subgroup_barrier_only(int* out) {
  auto& tile = shared<int[64]>();
  tile[local_id().x] = 1;
  subgroup::barrier();
  out[local_id().x] = tile[local_id().x ^ 32];
  // CHECK: subgroup_barrier_only: {{.*}} data race in shared memory{{.*}}: a write at {{.*}}races.cpp:[[@LINE-3]] {{.*}}races.cpp:[[@LINE-1]]
}

void plain_sum(int* total) {
  const int old = *total;
  *total = old + 1;
  // CHECK: plain_sum: {{.*}} data race in global memory{{.*}}: a write at {{.*}}races.cpp:[[@LINE-1]] {{.*}} a read of 4 bytes at {{.*}}races.cpp:[[@LINE-2]]
}

void stencil_in_place(int* data) {
  const int right = data[global_id().x + 1];
  group::barrier();
  data[global_id().x] = right;
  // CHECK: stencil_in_place: {{.*}} data race in global memory, at byte 128 {{.*}}: a read at {{.*}}races.cpp:[[@LINE-3]] by thread (31, 0, 0) of group (0, 0, 0) {{.*}}races.cpp:[[@LINE-1]], in group (1, 0, 0), thread (0, 0, 0)
}

void read_by_many(int* data) {
  const int seen = data[0];
  group::barrier();
  if (global_id().x == 63) data[0] = seen + 1;
  // CHECK: read_by_many: {{.*}} data race in global memory{{.*}}: a read at {{.*}}races.cpp:[[@LINE-3]] {{.*}} of group (0, 0, 0) {{.*}}races.cpp:[[@LINE-1]]
}

void cleared_too_late(int* total) {
  if (global_id().x == 0) *total = 0;
  atomic_add(*total, 1);
  // CHECK: cleared_too_late: {{.*}} data race in global memory{{.*}}: a write at {{.*}}races.cpp:[[@LINE-2]] {{.*}} an atomic write of 4 bytes at {{.*}}races.cpp:[[@LINE-1]]
}

void overlapping_widths(int* data) {
  if (local_id().x == 0) data[0] = 1;
  if (local_id().x == 1) reinterpret_cast<char*>(data)[2] = 1;
  // CHECK: overlapping_widths: {{.*}} data race {{.*}} byte 2 {{.*}}races.cpp:[[@LINE-2]] {{.*}}races.cpp:[[@LINE-1]]
}

void narrow_scope(int* total) {
  atomic_add<scope::group>(*total, 1);
  // CHECK: narrow_scope: {{.*}} data race in global memory, since a scope is too narrow{{.*}}races.cpp:[[@LINE-1]] {{.*}} in group (1, 0, 0)
}

template <std::memory_order Store, std::memory_order Load, scope Fence, bool Fences> void message(int* data) {
  if (group_id().x == 1) {
    data[1] = 7;
    if (Fences) fence<Fence>(release);
    atomic_store(data[0], 1, Store);
  } else {
    while (atomic_load(data[0], Load) == 0) {
    }
    if (Fences) fence<Fence>(acquire);
    data[2] = data[1];
    // CHECK: no_release: {{.*}} data race in global memory{{.*}}: a write at {{.*}}races.cpp:[[@LINE-8]] {{.*}}races.cpp:[[@LINE-1]]
    // CHECK: no_acquire: {{.*}} data race in global memory{{.*}}: a write at {{.*}}races.cpp:[[@LINE-9]] {{.*}}races.cpp:[[@LINE-2]]
    // CHECK: narrow_fence: {{.*}} data race in global memory{{.*}}: a write at {{.*}}races.cpp:[[@LINE-10]] {{.*}}races.cpp:[[@LINE-3]]
    // CHECK: release_and_acquire: clean
    // CHECK: fences: clean
  }
}

void written_after_release(int* data) {
  if (group_id().x == 0) {
    atomic_store(data[0], 1, release);
    data[1] = 7;
  } else {
    while (atomic_load(data[0], acquire) == 0) {
    }
    data[2] = data[1];
    // CHECK: written_after_release: {{.*}} data race {{.*}}races.cpp:[[@LINE-5]] {{.*}}races.cpp:[[@LINE-1]]
  }
}

// CHECK: locked: clean
void locked(int* data) {
  while (atomic_exchange(data[0], 1, acquire) != 0) {
  }
  ++data[1];
  atomic_store(data[0], 0, release);
}

// CHECK: neighbouring_bytes: clean
void neighbouring_bytes(int* data) { reinterpret_cast<char*>(data)[global_id().x] = 1; }

// CHECK: within_subgroups: clean
void within_subgroups(int* out) {
  auto& tile = shared<int[64]>();
  tile[local_id().x] = 1;
  subgroup::barrier();
  out[global_id().x] = tile[local_id().x ^ 1];
}

// CHECK: barrier_across_the_grid: clean
void barrier_across_the_grid(int* data) {
  data[1 + global_id().x] = 1;
  group::barrier();
  if (local_id().x == 0) {
    atomic_add(data[0], 1, release);
    while (atomic_load(data[0], acquire) != static_cast<int>(group_count().x)) {
    }
  }
  group::barrier();
  data[100 + global_id().x] = data[global_size().x - global_id().x];
}

template <auto Kernel> void on_zeros(const char* name, grid shape) {
  run(name, [&](const queue& q) {
    buffer data = zeros(q, 200);
    q.launch<Kernel>(shape, data);
  });
}

int main() {
  const grid pair = threads(2, 1);
  on_zeros<missing_barrier>("missing_barrier", threads(64, 64));
  on_zeros<missing_second_barrier>("missing_second_barrier", threads(64, 64));
  CASE(assumes_lockstep, threads(32, 32));
  on_zeros<subgroup_barrier_only>("subgroup_barrier_only", threads(64, 64));
  on_zeros<plain_sum>("plain_sum", pair);
  on_zeros<stencil_in_place>("stencil_in_place", threads(64, 32));
  on_zeros<read_by_many>("read_by_many", threads(64, 32));
  on_zeros<cleared_too_late>("cleared_too_late", threads(2, 2));
  on_zeros<overlapping_widths>("overlapping_widths", threads(2, 2));
  on_zeros<narrow_scope>("narrow_scope", threads(64, 32));
  on_zeros<message<relaxed, acquire, scope::device, false>>("no_release", pair);
  on_zeros<message<release, relaxed, scope::device, false>>("no_acquire", pair);
  on_zeros<message<relaxed, relaxed, scope::group, true>>("narrow_fence", pair);
  on_zeros<message<release, acquire, scope::device, false>>("release_and_acquire", pair);
  on_zeros<message<relaxed, relaxed, scope::device, true>>("fences", pair);
  on_zeros<written_after_release>("written_after_release", pair);
  on_zeros<locked>("locked", threads(20000, 100));
  on_zeros<neighbouring_bytes>("neighbouring_bytes", threads(800, 100));
  on_zeros<within_subgroups>("within_subgroups", threads(128, 64));
  on_zeros<barrier_across_the_grid>("barrier_across_the_grid", threads(96, 8));
}
