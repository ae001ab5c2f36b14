// The linker may replace a weak definition, and could not do so inside a kernel.
// REQUIRES: x86_64-linux
// RUN: for level in -O0 -O2; do not weft++ $level --weft-targets=cpu -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error: || exit 1; done
#include <weft/weft.hpp>

[[gnu::weak]] int policy(int value) { return value; }
extern "C" int usual_policy(int value) { return value; }
[[gnu::weak, gnu::alias("usual_policy")]] int aliased_policy(int value);
[[gnu::weak]] extern const int limits[2] = {1, 2};

void launch(const weft::queue& q, int* out) {
  // CHECK: weak.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot use 'policy(int)', which is weak
  q.for_each(1, [=](std::size_t) { *out = policy(*out); });
  // CHECK: weak.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot use 'aliased_policy(int)', which is weak
  q.for_each(1, [=](std::size_t) { *out = aliased_policy(*out); });
  // CHECK: weak.cpp:[[@LINE+1]]:{{.*}} error: weft: a kernel cannot use 'limits', which is weak
  q.for_each(2, [=](std::size_t i) { out[i] = limits[i]; });
  q.for_each(1, [=](std::size_t) { *out = weft::on(weft::target::host) ? policy(*out) : usual_policy(*out); });
}
