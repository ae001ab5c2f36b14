// When there is code for check, and how its subgroups and its order of threads vary.
// RUN: weft++ --weft-targets=cpu %s -o %t.plain
// RUN: not env WEFT_DEVICE=check %t.plain 2>&1 | FileCheck %s --check-prefix=UNBUILT
// UNBUILT: was not compiled for check; rebuild with -g, or with --weft-targets=check
// RUN: weft++ --weft-targets=all,check %s -o %t
// RUN: weft dump %t --target=cuda | FileCheck %s --check-prefix=ALL
// ALL: .entry

// RUN: env WEFT_DEVICE=check:subgroup=32 %t | FileCheck %s
// CHECK: listed last: check:subgroup=32
// CHECK: sum 496, order 0 1 2 3 4 5
// RUN: env WEFT_DEVICE=check:subgroup=8,order=reverse %t | FileCheck %s --check-prefix=NARROW
// NARROW: listed last: check:subgroup=8,order=reverse
// NARROW-NOT: sum 496,
// NARROW: order 5 4 3 2 1 0
// RUN: env WEFT_DEVICE=check:subgroup=32,order=random,seed=5 %t | grep order.[0-9] > %t.first
// RUN: env WEFT_DEVICE=check:seed=5,order=random,subgroup=32 %t | grep order.[0-9] | diff - %t.first
// RUN: env WEFT_DEVICE=check:seed=6,order=random,subgroup=32 %t | grep order.[0-9] | not diff - %t.first
// RUN: env WEFT_DEVICE=cpu %t | FileCheck %s --check-prefix=UNLISTED
// UNLISTED-NOT: check

// RUN: not env WEFT_DEVICE=check:subgroup=12 %t 2>&1 | FileCheck %s --check-prefix=WRONG -DSETTING=subgroup=12
// RUN: not env WEFT_DEVICE=check:order=sideways %t 2>&1 | FileCheck %s --check-prefix=WRONG -DSETTING=order=sideways
// RUN: not env WEFT_DEVICE=check:seed=1, %t 2>&1 | FileCheck %s --check-prefix=WRONG -DSETTING=
// WRONG: the check device has no setting '[[SETTING]]'. Between commas it takes subgroup=N
#include <weft/weft.hpp>

#include <cstdio>

int main() try {
  const weft::queue q;
  std::printf("listed last: %s\n", weft::devices().back().name().c_str());
  weft::buffer sum(q, std::vector{0}), order(q, std::vector(7, 0));
  q.launch(weft::threads(32, 32), [sum = sum.data()] {
    // Right only if a subgroup has 32 lanes.
    int value = static_cast<int>(weft::local_id().x);
    for (unsigned distance = 16; distance != 0; distance /= 2) value += weft::subgroup::shuffle_down(value, distance);
    if (weft::local_id().x == 0) *sum = value;
  });
  q.launch(weft::threads(6, 3),
           [order = order.data()] { order[weft::atomic_add(order[6], 1)] = static_cast<int>(weft::global_id().x); });
  std::printf("sum %d, order", q.read(sum)[0]);
  for (const int id : q.read(order.span().first(6))) std::printf(" %d", id);
  std::puts("");
} catch (const weft::error& problem) {
  std::puts(problem.what());
  return 1;
}
