// A large function of values stays a call, so 2^22 calls do not become 2^22 copies.
// RUN: %portable_ir --weft-targets=cuda %s | FileCheck %s
// CHECK: call {{.*}}@_Z3mixILi
#include <weft/weft.hpp>

template <int Depth> unsigned mix(unsigned x) {
  if constexpr (Depth == 0) {
    return (x ^ x >> 15) * 0x2c1b3c6dU;
  } else {
    return mix<Depth - 1>(x) ^ mix<Depth - 1>(x * 3 + Depth);
  }
}

void launch(const weft::queue& q, unsigned* out) {
  q.for_each(1, [out](std::size_t) { *out = mix<22>(*out); });
}
