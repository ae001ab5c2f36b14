// Barriers and collectives that not all threads reach.
// RUN: weft++ -O2 -g --weft-targets=cpu %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
// RUN: weft++ --weft-targets=check %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
#include "../Inputs/findings.hpp"

#include <functional>

using namespace weft;

void early_return(int count) {
  if (static_cast<int>(global_id().x) >= count) return;
  group::barrier();
  // CHECK: early_return: {{.*}} divergence: a barrier or group collective at {{.*}}divergence.cpp:[[@LINE-1]] is not reached by thread (8, 0, 0), which has returned, in group (1, 0, 0), thread (0, 0, 0)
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
  // CHECK: uneven_loop: {{.*}} divergence: {{.*}}divergence.cpp:[[@LINE-1]] is not reached by thread (8, 0, 0), which has returned
}

void guarded_reduction(int* out) {
  if (local_id().x < 32) out[local_id().x] = group::reduce(1, std::plus{});
  // CHECK: guarded_reduction: {{.*}} divergence: a barrier or group collective at {{.*}}divergence.cpp:[[@LINE-1]] is not reached by thread (32, 0, 0)
}

void guarded_shuffle(int* out) {
  if (subgroup::lane() % 2 == 0) out[local_id().x] = subgroup::shuffle(1, 0);
  // CHECK: guarded_shuffle: {{.*}} divergence: a subgroup collective at {{.*}}divergence.cpp:[[@LINE-1]] is not reached by thread (1, 0, 0), which waits at a barrier {{.*}}divergence.cpp:[[@LINE+1]]
  group::barrier();
}

void short_circuit(int* out) {
  out[local_id().x] = local_id().x < 5 && subgroup::any(true);
  // CHECK: short_circuit: {{.*}} divergence: a subgroup collective at {{.*}}divergence.cpp:[[@LINE-1]] is not reached by thread (5, 0, 0)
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
  CASE(early_return, threads(40, 32), 40);
  CASE(one_in_each_branch, threads(32, 32), out);
  CASE(helper_in_each_branch, {.groups = {1}, .group_size = {4, 2}}, out);
  CASE(uneven_loop, threads(32, 32));
  CASE(guarded_reduction, threads(64, 64), out);
  CASE(guarded_shuffle, threads(32, 32), out);
  CASE(short_circuit, threads(32, 32), out);
  CASE(whole_teams, threads(150, 50), out);
}
