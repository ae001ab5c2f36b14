// There is an image for each version that a kernel tests, and a branch not taken may hold anything.
// RUN: weft++ -c %s -o %t.o && weft dump %t.o --target=cuda | FileCheck %s
// RUN: weft++ --weft-targets=sm_61 -c %s -o %t.o && weft dump %t.o | FileCheck %s --check-prefix=OLD --implicit-check-not="// cpu"
#include <weft/weft.hpp>

#include <iostream>

// CHECK: .target sm_90
// CHECK: st.global.b32 {{.*}}, 9;
// CHECK: .target sm_80
// CHECK: st.global.b32 {{.*}}, 8;
// CHECK: .target sm_60
// CHECK: st.global.b32 {{.*}}, 7;
// CHECK-NOT: .target
// OLD: .target sm_90
// OLD: .target sm_80
// OLD: .target sm_61
void versioned(int* out) {
  if (weft::on(weft::target::host)) std::cout << *out << std::endl;  // NOLINT(performance-avoid-endl)
  if (weft::on(weft::target::metal)) *out = *new int(1);
  *out = weft::on(weft::target::cuda, 900) ? 9 : weft::on(weft::target::cuda, 800) ? 8 : 7;
}

void launch(const weft::queue& q, int* out) { q.launch<versioned>(weft::threads(1), out); }
