// RUN: not weft++ --target=x86_64-linux-gnu -c %s -o %t.o 2>&1 | FileCheck %s
#include <weft/weft.hpp>

#ifdef __x86_64__
void time_stamp(const weft::queue& q, unsigned long long* out) {
  q.for_each(1, [out](std::size_t) {
    // CHECK: host_intrinsics.cpp:[[@LINE+1]]:{{.*}} error: weft: the host's intrinsic 'llvm.x86.rdtsc' has no equivalent in a kernel
    *out = __builtin_ia32_rdtsc();
  });
}

void flush_denormals(const weft::queue& q) {
  q.for_each(1, [](std::size_t) {
    // CHECK: host_intrinsics.cpp:[[@LINE+1]]:{{.*}} error: weft: the host's intrinsic 'llvm.x86.sse.ldmxcsr' has no equivalent in a kernel
    __builtin_ia32_ldmxcsr(0x9fc0);
  });
}

void larger(const weft::queue& q, float* out) {
  q.for_each(1, [out](std::size_t) {
    using Four = float __attribute__((vector_size(16)));
    Four most{out[0]};
    // CHECK: host_intrinsics.cpp:[[@LINE+1]]:{{.*}} error: weft: the host's inline assembly cannot run in a kernel
    asm("maxps %1, %0; sqrtps %0, %0" : "+x"(most) : "x"(Four{out[1]}));
    *out = most[0];
  });
}
#endif
