// A kernel has one variant from sm_60 on, unless later chips can do better.
// RUN: weft++ --weft-targets=cuda -c %s -o %t.o && weft dump %t.o > %t.ptx
// RUN: FileCheck %s --check-prefix=PLAIN < %t.ptx
// RUN: FileCheck %s --check-prefix=ORDER < %t.ptx
// RUN: FileCheck %s --check-prefix=LARGE < %t.ptx
#include <weft/weft.hpp>

// PLAIN: // kernel plain
// PLAIN-NEXT: // cuda sm_60
// PLAIN-NOT: // kernel plain
void plain(float* values) { values[weft::global_id().x] *= 2; }

// ORDER: // kernel ordered
// ORDER-NEXT: // cuda sm_70
// ORDER: ld.acquire.gpu
// ORDER: // kernel ordered
// ORDER-NEXT: // cuda sm_60
// ORDER: ld.volatile
// ORDER: membar.gl
void ordered(int* flag, int* out) { *out = weft::atomic_load(*flag, std::memory_order_acquire); }

struct Large {
  int values[2000];
};

// LARGE: // kernel large
// LARGE-NEXT: // cuda sm_70
// LARGE: // kernel large
// LARGE-NEXT: // cuda: no code: its arguments take 8008 bytes, and the limit on sm_60 is 4064
void large(Large given, int* out) { *out = given.values[*out]; }

void launch(const weft::queue& q, float* values, int* words) {
  q.launch<plain>(weft::threads(64), values);
  q.launch<ordered>(weft::threads(64), words, words);
  q.launch<large>(weft::threads(64), Large{}, words);
}
