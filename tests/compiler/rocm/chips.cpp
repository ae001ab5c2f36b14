// Each chip gets the code of its own version, and no other.
// RUN: env -u WEFT_ROCM_CHIPS weft++ --weft-targets=rocm -c %s -o %t.o
// RUN: weft dump %t.o | FileCheck %s --implicit-check-not="// rocm"
// CHECK: // rocm gfx11-generic
// CHECK: 0x44c
// CHECK: // rocm gfx12-generic
// CHECK: 0x44c
// CHECK: // rocm gfx10-3-generic
// CHECK: 0x3e8
// A family with one chip in a range becomes that chip, and may use its instructions.
// CHECK: // rocm gfx950
// CHECK: v_prng_b32
// CHECK: // rocm gfx90a
// CHECK: 0x38e
// CHECK: // rocm gfx942
// CHECK: 0x38e

// RUN: env WEFT_ROCM_CHIPS=gfx908 weft++ --weft-targets=rocm -c %s -o %t.o && weft dump %t.o | grep '// rocm gfx908:'
// RUN: not weft++ --weft-targets=gfx803 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: --weft-targets: 'gfx803' is not one of gfx900, {{.*}}gfx12-generic
// RUN: not env WEFT_ROCM_CHIPS=mi300 weft++ -c %s -o %t.o 2>&1 | grep "WEFT_ROCM_CHIPS: 'mi300' is not one of"

// An instruction that a chip lacks is an error only if the user named the target.
// RUN: not weft++ -DEVERYWHERE --weft-targets=gfx90a -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LACKS
// RUN: env WEFT_ROCM_CHIPS=gfx90a weft++ -DEVERYWHERE -c %s -o %t.o && weft dump %t.o --target=rocm | FileCheck %s --check-prefix=LACKS
// LACKS: on gfx90a, {{.*}}instruction not supported on this GPU
#include <weft/weft.hpp>

#ifdef EVERYWHERE
constexpr unsigned first_with_instruction = 0;
#else
constexpr unsigned first_with_instruction = 950;
#endif

void by_version(unsigned* out) {
  using weft::target::rocm;
  if (weft::on(rocm, 1100)) {
    *out = 1100;
  } else if (weft::on(rocm, 1000)) {
    *out = 1000;
  } else if (weft::on(rocm, first_with_instruction)) {
    weft::assembly<rocm>("v_prng_b32 %0, %0", "+v", *out);
  } else {
    *out = 910;
  }
}

void launch(const weft::queue& q, unsigned* out) { q.launch<by_version>(weft::threads(1), out); }
