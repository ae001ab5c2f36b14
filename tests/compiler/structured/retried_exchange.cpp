// A loop that retries an exchange until a plain load agrees must not read a stale value for ever.
// RUN: weft++ --weft-targets=vulkan -c %s -o %t.o
// RUN: weft dump %t.o | FileCheck %s
#include <weft/weft.hpp>

// CHECK: OpAtomicCompareExchange
// CHECK: OpLoad %uint {{.*}}MakePointerVisible
void raise_to(unsigned* most) {
  const unsigned own = weft::local_id().x;
  for (unsigned seen = *most; seen < own; seen = *most) weft::atomic_compare_exchange(*most, seen, own);
}

void launch(const weft::queue& q, unsigned* most) { q.launch<raise_to>(weft::threads(64), most); }
