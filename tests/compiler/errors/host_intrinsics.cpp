// RUN: not weft++ --target=x86_64-linux-gnu -c %s -o %t.o 2>&1 | FileCheck %s
#include <weft/weft.hpp>

void estimate(const weft::queue& q, float* out) {
#ifdef __x86_64__
  q.for_each(1, [out](std::size_t) {
    using Four = float __attribute__((vector_size(16)));
    // CHECK: host_intrinsics.cpp:[[@LINE+1]]:{{.*}} error: weft: the host's intrinsic 'llvm.x86.sse.rcp.ps' cannot run in a kernel{{.*}}EIGEN_DONT_VECTORIZE
    *out = __builtin_ia32_rcpps(Four{*out})[0];
  });
#endif
}

#ifdef __x86_64__
void larger(const weft::queue& q, float* out) {
  q.for_each(1, [out](std::size_t) {
    using Four = float __attribute__((vector_size(16)));
    Four most{out[0]};
    // CHECK: host_intrinsics.cpp:[[@LINE+1]]:{{.*}} error: weft: the host's inline assembly cannot run in a kernel{{.*}}EIGEN_DONT_VECTORIZE
    asm("maxps %1, %0" : "+x"(most) : "x"(Four{out[1]}));
    *out = most[0];
  });
}
#endif
