// Intrinsics and inline PTX, at the edges of their ranges.
// RUN: %cuda %s -o %t && %on_each_device %t
#include "cuda_checks.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void integers(int* failed, int zero) {
  const unsigned word = 0x80ff017fU + zero;
  HOLDS(__clz(zero) == 32 && __ffsll(zero) == 0 && __brev(word) == 0xfe80ff01 && __popc(word) == 17);
  HOLDS(__mul24(word, 2) == -0x1fd02 && __umulhi(word, 4) == 2 && __mul64hi(-1 + zero, 5) == -1);
  HOLDS(__byte_perm(word, 0x44332211, 0x7150) == 0x4401227f);
  HOLDS(__funnelshift_l(word, 1, 36) == 0x18 && __funnelshift_rc(word, 1, 36) == 1);
  HOLDS(__vaddss4(word, word) == 0x80fe027f && __vcmpgtu2(word, 0x80000200) == 0xffff0000);
  HOLDS(__vavgs4(word, 0) == 0xc0ff0140 && __vsadu4(word, 0) == 511 && __vabsss4(word) == 0x7f01017f);
  HOLDS(__dp4a(static_cast<int>(word), 0x01010102, 5) == 131 && min(-1 + zero, 2U) == 2);
}

__global__ void roundings(int* failed, int zero) {
  const float one = 1 + zero, tiny = 0x1p-149F * one, largest = 0x1.fffffep127F * one;
  HOLDS(__float2int_rn(2.5F * one) == 2 && __float2int_ru(-0.5F * one) == 0 && __float2uint_rd(-one) == 0);
  HOLDS(__float2int_rz(largest) == INT_MAX && __float2int_rn(nanf("") * one) == 0 && tiny >= 0);
  HOLDS(__int2float_rz(INT_MAX - zero) == 0x1.fffffep30F && __uint2float_ru(0x1000001 + zero) == 0x1.000002p24F);
  HOLDS(__fadd_ru(one, 0x1p-60F) == 0x1.000002p0F && __fadd_rd(one, -0x1p-60F) == 0x1.fffffep-1F);
  HOLDS(__fmul_rz(largest, 2) == largest && signbit(__fadd_rd(one, -one)));
  HOLDS(__ddiv_ru(one, 3) == 0x1.5555555555556p-2 && __fsqrt_ru(2 * one) == 0x1.6a09e8p0F);
  HOLDS(__double2float_rd(-0.1 * one) == -0x1.99999ap-4F && __double2float_rz(0.1 * one) == 0x1.999998p-4F);
  // Fused, this would be 2^-24.
  const float near_one = 0x1.001p0F * one;
  HOLDS(__fadd_rn(__fmul_rn(near_one, near_one), -0x1.002p0F) == 0);
}

__device__ bool is_near(double found, double expected) { return fabs(found - expected) <= 2e-15 * fabs(expected); }

__global__ void functions(int* failed, int zero) {
  const double one = 1 + zero;
  HOLDS(sinpi(1e15 * one) == 0 && cospif(101 * one) == -1 && is_near(sinpi(one / 6), 0.5) && rsqrt(4 * one) == 0.5);
  HOLDS(is_near(erfinv(0.3 * one), 0.2724627147267544) && is_near(erfcinv(1e-100 * one), 15.065574702592645));
  HOLDS(is_near(normcdfinv(0.975 * one), 1.959963984540054) && is_near(erfcx(30 * one), 0.018795888861416751));
  HOLDS(isinf(erfinv(one)) && isnan(erfinv(2 * one)) && fabsf(__expf(one) - 2.718282F) < 1e-5F);
}

__global__ void small_floats(int* failed, int zero) {
  const __half one = 1 + zero, step = __ushort_as_half(0x3c01);
  HOLDS(__half_as_ushort(__float2half(65520.0F + zero)) == 0x7c00 && __float2half_rz(65520.0F + zero) == __half(65504));
  // Rounding to float first would make a tie, and lose the last bit.
  HOLDS(__double2half(1 + 0x1p-11 + 0x1p-40 + zero) == step);
  HOLDS(__half2float(__hfma(step, step, -one)) == 0x1p-9F && __hfma(step, one, __float2half(0x1p-11F)) > step);
  const __half2 pair = __floats2half2_rn(2, 3 + zero) * __half2half2(one + one);
  HOLDS(__low2float(pair) == 4 && __high2float(__hneg2(pair)) == -6);
  HOLDS(__bfloat16_as_ushort(__int2bfloat16_rn(257 + zero)) == 0x4380 &&
        __bfloat162int_rz(__float2bfloat16(-7.9F)) == -7);
}

__global__ void assembly(int* failed, int zero) {
  const unsigned word = 0x80ff017fU + zero;
  unsigned low, high, lane;
  int field;
  unsigned long long wide;
  float power;
  asm("mov.u32 %0, %laneid;" : "=r"(lane));
  HOLDS(lane == threadIdx.x % 32);
  asm("bfe.s32 %0, %1, 20, 8;" : "=r"(field) : "r"(word));
  HOLDS(field == 0x0f);
  asm("bfe.s32 %0, %1, %2, %3;" : "=r"(field) : "r"(word), "r"(28), "n"(8));
  HOLDS(field == -8);
  asm("{\n\t"
      "add.cc.u32 %0, %2, %2;\n\t"
      "addc.u32 %1, 4, 0;\n\t"
      "}"
      : "=&r"(low), "=r"(high)
      : "r"(word));
  asm volatile("mov.b64 %0, {%1, %2};" : "=l"(wide) : "r"(low), "r"(high));
  HOLDS(wide == 0x501fe02feULL);
  asm("{ .reg .pred p; setp.lt.s32 p, %1, 0; @p shl.b32 %0, %0, 33; }" : "+r"(high) : "r"(word));
  HOLDS(high == 0);
  asm("lop3.b32 %0, %1, 0xff, 0xf0f, 0xea;" : "=r"(low) : "r"(word));
  asm("prmt.b32 %0, %1, 0, 0x0b01;" : "=r"(high) : "r"(word));
  HOLDS(low == 0xf7f && high == 0x7fff7f01);
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(3.0F + zero));
  HOLDS(fabsf(power - 8) < 1e-5F);
}

__global__ void atomics(unsigned* counters, __half* halves, double* sum) {
  atomicInc(counters, 6);
  atomicDec_system(counters + 1, 6);
  atomicAdd(halves + threadIdx.x % 2, __float2half(1 + threadIdx.x % 2));
  atomicAdd(sum, 0.5);
}

int main() {
  for (auto* kernel : {integers, roundings, functions, small_floats}) run_checks(kernel);
  run_checks(assembly, 1, 40);

  DeviceArray<unsigned> counters(2);
  DeviceArray<__half> halves(2);
  DeviceArray<double> sum(1);
  atomics<<<2, 50>>>(counters, halves, sum);
  EXPECT(counters.read() == std::vector<unsigned>{2, 5} && sum.read()[0] == 50);
  EXPECT(__half2float(halves.read()[0]) == 50 && __half2float(halves.read()[1]) == 100);
}
