// One program holds code for each instruction set, and runs the newest that it may.
// REQUIRES: x86_64-linux
// RUN: weft++ -O2 %s -o %t --weft-targets=cpu
// RUN: weft dump %t --target=cpu | FileCheck %s --check-prefix=ALL
// RUN: env WEFT_DEVICE=cpu WEFT_CPU_ISA=x86-64 %t | FileCheck %s --check-prefix=BASELINE
// RUN: env WEFT_DEVICE=cpu %t | FileCheck %s --check-prefix=NEWEST
// RUN: env WEFT_DEVICE=cpu WEFT_CPU_ISA=pentium %t | FileCheck %s --check-prefix=UNKNOWN
// RUN: weft++ -O2 %s -o %t --weft-targets=x86-64-v4
// RUN: env WEFT_DEVICE=cpu WEFT_CPU_ISA=x86-64 %t | FileCheck %s --check-prefix=TOO-NEW
// RUN: not weft++ -c %s -o %t.o --weft-targets=x86-64-v9 2>&1 | FileCheck %s --check-prefix=NO-CHIP

// ALL: x86-64-v4
// ALL: x86-64-v3
// ALL: x86-64{{[^-]}}
// BASELINE: device 100, kernel 100, assembly 7
// NEWEST: device [[VERSION:[0-9]+]], kernel [[VERSION]], assembly 7
// UNKNOWN: WEFT_CPU_ISA is 'pentium', but this processor runs only x86-64
// TOO-NEW: was compiled for x86-64-v4, but cpu is x86-64; rebuild with --weft-targets=cpu
// NO-CHIP: 'x86-64-v9' is not an instruction set of this host's architecture; choose from x86-64, x86-64-v3, x86-64-v4
#include <weft/weft.hpp>

#include <cstdio>

int main() try {
  using weft::target;
  const weft::queue q;
  weft::buffer<unsigned> out(q, 2);
  q.for_each(1, [out = out.data()](std::size_t i) {
    out[0] = weft::on(target::cpu, 400) ? 400 : weft::on(target::cpu, 300) ? 300 : 100;
    if (weft::on(target::cpu)) weft::assembly<target::cpu>("lea 7(%1), %0", "=r,r", out[1], i);
  });
  const std::vector<unsigned> got = q.read(out);
  std::printf("device %u, kernel %u, assembly %u\n", q.device().version(), got[0], got[1]);
} catch (const std::exception& failure) {
  std::puts(failure.what());
}
