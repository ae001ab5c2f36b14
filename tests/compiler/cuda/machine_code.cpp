// Only a chip that is named gets machine code, which is an ELF file beside the object's own.
// REQUIRES: ptxas
// RUN: weft++ --weft-targets=sm_90 -c %s -o %t.o && grep -aq '[.]nv[.]info' %t.o
// RUN: weft++ --weft-targets=cuda -c %s -o %t.o && not grep -aq '[.]nv[.]info' %t.o
#include <weft/weft.hpp>

void clear(float* values) { values[weft::global_id().x] = 0; }

void launch(const weft::queue& q, float* values) { q.launch<clear>(weft::threads(1), values); }
