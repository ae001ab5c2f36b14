// A target that cannot build a kernel gets a reason. It is an error only if the user named that target.
// RUN: weft++ -c %s -o %t.o && weft dump %t.o --target=cpu | FileCheck %s --check-prefix=REASON
// RUN: not weft++ --weft-targets=cpu,cuda -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NAMED --implicit-check-not=error:
// RUN: weft++ --weft-targets=cuda -c %s -o %t.o
// RUN: not weft++ --weft-targets=cpu,cudda -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not weft++ --weft-targets=sm_35 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CHIP
// RUN: not weft++ --weft-target=cpu -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=OPTION
// UNKNOWN: no target 'cudda'; it has cuda, rocm
// CHIP: 'sm_35' is not one of sm_60,
// OPTION: unknown option '--weft-target=cpu'
#include <weft/weft.hpp>

void unguarded(unsigned* out) {
  // REASON-DAG: it has assembly for cuda{{.*}}targets.cpp:[[@LINE+2]]
  // NAMED: targets.cpp:[[@LINE+1]]:{{.*}} error: weft: the kernel cannot be built for cpu: it has assembly for cuda
  weft::assembly<weft::target::cuda>("mov.u32 %0, %smid;", "=r", *out);
}

void declared(unsigned* out) {
  // REASON-DAG: it declares with weft::only_for that it is not for cpu
  weft::only_for<weft::target::cuda>();
  weft::assembly<weft::target::cuda>("mov.u32 %0, %smid;", "=r", *out);
}

void launch(const weft::queue& q, unsigned* out) {
  q.launch<unguarded>(weft::threads(1), out);
  q.launch<declared>(weft::threads(1), out);
}
