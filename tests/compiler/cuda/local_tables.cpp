// A local array that a loop fills with constants costs no private memory.
// RUN: weft++ --weft-targets=cuda -c %s -o %t.o && weft dump %t.o | FileCheck %s --implicit-check-not=.local
#include <weft/weft.hpp>

// CHECK: ld.global.nc
void look_up(int* values) {
  int squares[50];
  for (int i = 0; i < 50; ++i) squares[i] = i * i;
  values[weft::global_id().x] = squares[values[weft::global_id().x]];
}

void launch(const weft::queue& q, int* values) { q.launch<look_up>(weft::threads(1), values); }
