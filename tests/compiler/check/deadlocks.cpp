// Launches that could never end, and long waits that do.
// RUN: weft++ --weft-targets=check %s -o %t && env WEFT_DEVICE=check %t | FileCheck %s
#include "../Inputs/findings.hpp"

#include <atomic>

using namespace weft;

void forgotten_unlock() {
  int& lock = shared<int>();
  if (local_id().x == 0) lock = 0;
  group::barrier();
  while (std::atomic_ref(lock).exchange(1) != 0) {
  }
  // CHECK: forgotten_unlock: {{.*}} deadlock: a loop at {{.*}}deadlocks.cpp:[[@LINE-2]] waits for memory that no running thread will change
}

void flag_behind_barrier() {
  int& flag = shared<int>();
  if (local_id().x == 0) flag = 0;
  group::barrier();
  while (local_id().x == 0 && std::atomic_ref(flag).load() == 0) {
  }
  // CHECK: flag_behind_barrier: {{.*}} deadlock: a loop at {{.*}}deadlocks.cpp:[[@LINE-2]]
  group::barrier();
  std::atomic_ref(flag).store(1);
}

void wait_for_all_groups(unsigned* arrived, unsigned groups) {
  const std::atomic_ref count(*arrived);
  ++count;
  while (count.load() < groups) {
  }
  // CHECK: wait_for_all_groups: {{.*}} deadlock: a loop at {{.*}}deadlocks.cpp:[[@LINE-2]] {{.*}} some groups cannot start until others have ended
  // CHECK: wait_for_all_groups: clean
}

// CHECK: gives_up: clean
void gives_up() {
  int& flag = shared<int>();
  if (local_id().x == 0) flag = 0;
  group::barrier();
  for (int tries = 0; tries < 100000 && std::atomic_ref(flag).load() == 0; ++tries) {
  }
}

// CHECK: slow_writer: clean
void slow_writer(const int* input) {
  int& flag = shared<int>();
  if (local_id().x == 0) flag = 0;
  group::barrier();
  if (local_id().x == 0) {
    int sum = 1;
    for (int i = 0; i < 100000; ++i) sum += *input;
    std::atomic_ref(flag).store(sum);
  }
  while (std::atomic_ref(flag).load() == 0) {
  }
}

int main() {
  CASE(forgotten_unlock, threads(4, 4));
  CASE(flag_behind_barrier, threads(4, 4));
  for (const unsigned groups : {300, 200})
    run("wait_for_all_groups", [&](const queue& q) {
      buffer arrived = zeros<unsigned>(q, 1);
      q.launch<wait_for_all_groups>(threads(groups, 1), arrived, groups);
    });
  CASE(gives_up, threads(2, 2));
  run("slow_writer", [](const queue& q) {
    const buffer input = zeros(q, 1);
    q.launch<slow_writer>(threads(2, 2), input);
  });
}
