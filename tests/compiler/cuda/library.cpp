// The kernel library's wide accesses, scopes, conversions and approximations are single instructions.
// RUN: weft++ -O2 --weft-targets=cuda -c %s -o %t.o && weft dump %t.o --target=cuda | FileCheck %s
#include <weft/weft.hpp>

using namespace weft;

// CHECK-LABEL: kernel wide(
// CHECK: ld.global.{{v4.b32|v2.b64}}
// CHECK-NOT: ld.global
// CHECK: st.global.{{v4.b32|v2.b64}}
void wide(float* out, const float* in) {
  (vec<float, 4>::load(in + 4 * global_id().x) * 2).store(out + 4 * global_id().x);
}

// CHECK-LABEL: kernel scopes(
// CHECK: fence.{{.*}}.cta
// CHECK: bar.warp.sync
// CHECK: ld.acquire.cta
// CHECK: fence.{{.*}}.gpu
void scopes(int* data) {
  fence<scope::group>();
  subgroup::barrier();
  data[1] = atomic_load<scope::group>(data[0], std::memory_order::acquire);
  fence();
}

// CHECK-LABEL: kernel halves(
// CHECK-DAG: cvt.rn.f16.f32
// CHECK-DAG: add.{{.*}}f16
void halves(half* data, float more) { data[0] = data[1] + half(more); }

// CHECK-LABEL: kernel approximations(
// CHECK-DAG: rsqrt.approx.ftz.f32
// CHECK-DAG: sin.approx.ftz.f32
// CHECK-DAG: ex2.approx.ftz.f32
// CHECK-DAG: div.approx.ftz.f32
// CHECK-DAG: div.rn.f32
void approximations(float* x) { x[0] = fast::divide(fast::rsqrt(x[1]), fast::sin(x[2])) + fast::exp2(x[3]) / x[4]; }

constant_variable<float[8]> weights;
// CHECK-LABEL: kernel constants(
// CHECK: ld.global.nc
void constants(float* out) { out[local_id().x] = weights[local_id().x]; }

void launch(const queue& q) {
  q.launch<wide>(threads(1), nullptr, nullptr);
  q.launch<scopes>(threads(1), nullptr);
  q.launch<halves>(threads(1), nullptr, 1.F);
  q.launch<approximations>(threads(1), nullptr);
  q.launch<constants>(threads(1), nullptr);
}
