// A constant that holds pointers cannot move to the device's memory, so its address cannot pass between kernels.
// RUN: not weft++ -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
#include <weft/weft.hpp>

struct Material {
  const char* name;
  int density;
};
constexpr Material materials[] = {{"wood", 1}, {"iron", 8}};

void launch(const weft::queue& q, const Material** chosen, int* out) {
  // CHECK: constant_addresses.cpp:[[@LINE+1]]:{{.*}} error: weft: the address of 'materials' cannot pass between
  q.for_each(2, [=](std::size_t i) { chosen[i] = &materials[i]; });
  q.for_each(2, [=](std::size_t i) { out[i] = materials[i].density; });
}
