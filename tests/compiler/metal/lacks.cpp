// RUN: not weft++ --weft-targets=metal -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: weft++ --weft-targets=metal:optional -c %s -o %t.o && weft dump %t.o | FileCheck %s --check-prefix=REASON
#include <weft/weft.hpp>

void count(std::uint64_t* x) {
  // CHECK: lacks.cpp:[[@LINE+2]]:{{.*}} error: weft: the kernel cannot be built for metal: it has a 64-bit atomic
  // REASON: no code: it has a 64-bit atomic{{.*}}lacks.cpp:[[@LINE+1]])
  weft::atomic_max(*x, 1);
}

// None of these needs what Metal lacks.
void fine(double* wide, float* x, std::uint64_t* sum) {
  wide[0] = *x < 0 ? wide[1] : *x;
  *x = *x * 0.5;
  wide[2] *= 3;
  if (!weft::on(weft::target::metal)) weft::atomic_add(sum[1], 1);
  std::uint64_t own[2] = {};
  weft::atomic_add(own[*sum % 2], 1);
  *sum = own[0];
}

void launch(const weft::queue& q) {
  q.launch<count>(weft::threads(1), nullptr);
  q.launch<fine>(weft::threads(1), nullptr, nullptr, nullptr);
}
