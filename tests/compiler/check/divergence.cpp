// Barriers and collectives that not all threads reach.
// RUN: weft++ -O2 -g --weft-targets=cpu %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
// RUN: weft++ --weft-targets=check %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
// RUN: env WEFT_DEVICE=check:order=random %t | FileCheck %s --check-prefix=ANY
// ANY: early_return: clean
// ANY: returned_lanes: clean
#include "../Inputs/findings.hpp"

#include <cassert>
#include <functional>

using namespace weft;

// A thread that has returned has arrived at every later barrier, and what it wrote is visible behind them.
// CHECK: early_return: clean
void early_return(unsigned first, unsigned end) {
  auto& values = shared<unsigned[64]>();
  const unsigned self = local_id().x;
  values[self] = self;
  if (self < first || self >= end) return;
  group::barrier();
  assert(values[63 - self] == 63 - self);
}

// CHECK: returned_lanes: clean
void returned_lanes() {
  const unsigned lane = subgroup::lane();
  if (lane % 4 != 1) return;
  assert(subgroup::ballot(true) == 0x22222222);
  assert(subgroup::shuffle(lane, 5) == 5);
  subgroup::shuffle(lane, 0);
  if (lane > 8) return;
  subgroup::barrier();
  assert(subgroup::ballot(true) == 0x22);
}

void one_in_each_branch(int* out) {
  if (local_id().x < 8) {
    out[local_id().x] = 1;
    group::barrier();
  } else {
    group::barrier();
    // CHECK: one_in_each_branch: {{.*}} divergence: {{.*}}divergence.cpp:[[@LINE-1]] is not reached by thread (0, 0, 0), which waits at a barrier {{.*}}divergence.cpp:[[@LINE-3]]
  }
}

void wait_for_all() { group::barrier(); }
void helper_in_each_branch(int* out) {
  if (local_id().y == 0) {
    out[local_id().x] = 1;
    wait_for_all();
  } else {
    wait_for_all();
    // CHECK: helper_in_each_branch: {{.*}} divergence: {{.*}}divergence.cpp:[[@LINE-7]] (called from {{.*}}divergence.cpp:[[@LINE-1]]) {{.*}} (called from {{.*}}divergence.cpp:[[@LINE-3]]), in group (0, 0, 0), thread (0, 1, 0)
  }
}

void uneven_loop() {
  for (unsigned i = local_id().x; i < 40; i += 32) group::barrier();
  // CHECK: uneven_loop: clean
}

void guarded_reduction(int* out) {
  if (local_id().x < 32) out[local_id().x] = group::reduce(1, std::plus{});
  group::barrier();
  // CHECK: guarded_reduction: {{.*}} divergence: {{.*}}divergence.cpp:[[@LINE-2]]
}

void guarded_shuffle(int* out) {
  if (subgroup::lane() % 2 == 0) out[local_id().x] = subgroup::shuffle(1, 0);
  // CHECK: guarded_shuffle: {{.*}} divergence: a subgroup collective at {{.*}}divergence.cpp:[[@LINE-1]] is not reached by thread (1, 0, 0), which waits at a barrier {{.*}}divergence.cpp:[[@LINE+1]]
  group::barrier();
}

void short_circuit(int* out) {
  out[local_id().x] = local_id().x < 5 && subgroup::any(true);
  // CHECK: short_circuit: {{.*}} divergence: a subgroup collective at {{.*}}divergence.cpp:[[@LINE-1]] is not reached by thread (5, 0, 0)
  group::barrier();
}

// CHECK: whole_teams: clean
void whole_teams(int* out) {
  if (group_id().x == 1) return;
  if (subgroup::id() == 1) out[global_id().x] = subgroup::reduce(1, std::plus{});
  group::barrier();
}

int main() {
  const queue setup;
  buffer out = zeros(setup, 200);
  CASE(early_return, threads(128, 64), 5, 40);
  CASE(returned_lanes, threads(64, 64));
  CASE(one_in_each_branch, threads(32, 32), out);
  CASE(helper_in_each_branch, {.groups = {1}, .group_size = {4, 2}}, out);
  CASE(uneven_loop, threads(32, 32));
  CASE(guarded_reduction, threads(64, 64), out);
  CASE(guarded_shuffle, threads(32, 32), out);
  CASE(short_circuit, threads(32, 32), out);
  CASE(whole_teams, threads(150, 50), out);
}
