// RUN: weft++ -c %s -o %t.o && weft dump %t.o --target=cuda | FileCheck %s --implicit-check-not=.local --implicit-check-not=".b8 %%rs"
// RUN: weft++ -O1 -c %s -o %t.o && weft dump %t.o --target=cuda | FileCheck %s --implicit-check-not=.local
#include <weft/weft.hpp>

#include <array>
#include <atomic>
#include <bit>
#include <cmath>

struct alignas(16) Four {
  float x, y, z, w;
};

// CHECK-LABEL: kernel wide(
// CHECK: ld.global.nc.v4.b32
// CHECK: st.global.v4.b32
void wide(Four* __restrict out, const Four* __restrict in) {
  const Four v = in[weft::global_id().x];
  out[weft::global_id().x] = {v.y + 1, v.x + 2, v.w + 3, v.z + 4};
}

// CHECK-LABEL: kernel staged(
// CHECK: ld.global.nc.v4.b32
// CHECK: st.shared.v4.b32
void staged(float* __restrict out, const Four* __restrict in) {
  auto& tile = weft::shared<Four[64]>();
  tile[weft::local_id().x] = in[weft::local_id().x];
  weft::group::barrier();
  *out = tile[1].y;
}

// Without __restrict the input may be written, so it is not read through the constant cache.
// CHECK-LABEL: kernel aliased(
// CHECK-NOT: .nc
// CHECK: ret;
void aliased(float* out, const float* in) { out[0] = in[0] + 1; }

// CHECK-LABEL: kernel spaces(
// CHECK: .reqntid 64, 1, 1
// CHECK: .minnctapersm 3
// CHECK: st.shared
// CHECK: bar.sync
// CHECK: atom.shared.add
// CHECK: atom.global.add.f32
void spaces(float* out) {
  weft::fixed_group_size<64>();
  weft::resident_groups<3>();
  auto& counts = weft::shared<int[64]>();
  counts[weft::local_id().x] = 0;
  weft::group::barrier();
  weft::atomic_add(*out, static_cast<float>(weft::atomic_add(counts[0], 1)));
}

// A pointer from memory is generic unless its type says more.
// CHECK-LABEL: kernel promised(
// CHECK: ld.global.nc.b32
// CHECK: st.global.b32
void promised(weft::global_pointer<int>* out, weft::constant_pointer<int>* in) { **out = **in; }

// CHECK-LABEL: kernel ordered(
// CHECK: fence.acq_rel.gpu
// CHECK: atom.global.add.u32
// CHECK: fence.acq_rel.gpu
// CHECK: st.release.gpu
void ordered(int* flags) {
  const int old = std::atomic_ref(flags[0]).fetch_add(1, std::memory_order_acq_rel);
  std::atomic_ref(flags[1]).store(old, std::memory_order_release);
}

// An indexed argument is read where it is, and a tile of accumulators stays in registers.
// CHECK-LABEL: kernel tile(
// CHECK: ld.param.b32
// CHECK-COUNT-64: fma.rn.f32
void tile(float* out, std::array<float, 64> weights, int steps) {
  float sums[8][8] = {};
  for (int step = 0; step < steps; ++step)
    for (int i = 0; i < 8; ++i)
      for (int j = 0; j < 8; ++j) sums[i][j] += weights[step * 8 + i] * out[step * 8 + j];
  for (int i = 0; i < 64; ++i) out[i] = sums[i / 8][i % 8];
}

// CHECK-LABEL: kernel long_copy(
// CHECK: ld.global.v4.b32
// CHECK: ret;
void long_copy(std::array<Four, 100>* rows) { rows[0] = rows[1]; }

// CHECK-LABEL: kernel mathematics(
// CHECK-NOT: f64
// CHECK-NOT: call
// CHECK: ret;
void mathematics(float* x) { x[0] = std::sin(x[0]) + std::pow(x[1], x[2]) + std::exp(x[3]) + std::fmod(x[4], x[5]); }

// CHECK-LABEL: kernel low_bits(
// CHECK: .reg .u64 [[BITS:[a-z_0-9]+]]; mov.b64 [[BITS]], %rd
// CHECK: st.global.b32 {{.*}}, [[BITS]];
void low_bits(unsigned* out, double x) { *out = static_cast<unsigned>(std::bit_cast<std::uint64_t>(x * x)); }

// CHECK-LABEL: kernel escape(
// CHECK: mad.lo.s32 [[SUM:%r[0-9]+]], {{%r[0-9]+}}, 5, [[SUM]];
void escape(int* x) { weft::assembly<weft::target::cuda>("mad.lo.s32 %0, %1, %2, %0;", "+r,r,n", x[0], x[1], 5); }

void launch(const weft::queue& q, void* any) {
  const weft::grid one = weft::threads(1);
  q.launch<wide>(one, static_cast<Four*>(any), nullptr);
  q.launch<staged>(one, nullptr, nullptr);
  q.launch<aliased>(one, nullptr, nullptr);
  q.launch<spaces>(one, nullptr);
  q.launch<promised>(one, nullptr, nullptr);
  q.launch<ordered>(one, nullptr);
  q.launch<tile>(one, nullptr, std::array<float, 64>{}, 1);
  q.launch<long_copy>(one, nullptr);
  q.launch<mathematics>(one, nullptr);
  q.launch<low_bits>(one, nullptr, 1);
  q.launch<escape>(one, nullptr);
}
