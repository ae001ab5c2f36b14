// LLVM would merge the shift into the indexed read of a register, for which RDNA 2 has no instruction.
// RUN: weft++ --weft-targets=gfx1030 -c %s -o %t.o && weft dump %t.o | FileCheck %s
#include <weft/weft.hpp>

// CHECK: v_movrels_b32_e32
void pick(unsigned* values, unsigned which) {
  unsigned own[16];
  for (unsigned i = 0; i < 16; ++i) own[i] = values[weft::local_id().x + 64 * i];
  values[weft::local_id().x] = own[which % 16] << 16;
}

void launch(const weft::queue& q, unsigned* values) { q.launch<pick>(weft::threads(64), values, 3U); }
