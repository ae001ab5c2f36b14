// RUN: weft++ --weft-targets=gfx942 -c %s -o %t.o && weft dump %t.o > %t.cdna
// RUN: FileCheck %s --check-prefixes=CHECK,CDNA --implicit-check-not=flat_ --implicit-check-not=cmpswap < %t.cdna
// RUN: weft++ --weft-targets=gfx1100 -O1 -c %s -o %t.o && weft dump %t.o > %t.rdna
// RUN: FileCheck %s --check-prefixes=CHECK,RDNA --implicit-check-not=flat_ < %t.rdna
#include <weft/weft.hpp>

#include <array>
#include <atomic>
#include <cmath>

struct alignas(16) Four {
  float x, y, z, w;
};

// CHECK-LABEL: kernel wide(
// CHECK: global_load_{{dwordx4|b128}}
// CHECK: global_store_{{dwordx4|b128}}
void wide(Four* out, const Four* in) {
  const Four v = in[weft::global_id().x];
  out[weft::global_id().x] = {v.y + 1, v.x + 2, v.w + 3, v.z + 4};
}

// A barrier waits for the stores before it. RDNA's group spans two caches, which it then invalidates.
// CHECK-LABEL: kernel staged(
// CHECK-NEXT: 1024 shared bytes, 0 private bytes
// CHECK: ds_{{write|store}}_b32
// CHECK: s_waitcnt {{.*}}lgkmcnt(0)
// CHECK: s_barrier
// RDNA: buffer_gl0_inv
// CHECK: ds_{{read|load}}_b32
void staged(float* out) {
  auto& tile = weft::shared<float[256]>();
  tile[weft::local_id().x] = out[weft::local_id().x];
  weft::group::barrier();
  out[weft::local_id().x] = tile[255 - weft::local_id().x];
}

// CHECK-LABEL: kernel lanes(
// CHECK: v_mbcnt_lo_u32_b32
// CDNA: v_mbcnt_hi_u32_b32
// RDNA-NOT: v_mbcnt_hi
// CHECK: ds_bpermute_b32
// CHECK: s_endpgm
void lanes(unsigned* out) {
  out[weft::local_id().x] = weft::subgroup::shuffle(out[weft::local_id().x], weft::subgroup::lane() + 5);
}

// CHECK-LABEL: kernel votes(
// CDNA: v_cmp_{{.*}} {{vcc|s\[[0-9:]+\]}},
// RDNA: v_cmp_{{.*}} {{vcc_lo|s[0-9]+}},
void votes(std::uint64_t* out) { *out = weft::subgroup::ballot(weft::local_id().x > 5); }

// CHECK-LABEL: kernel atomics(
// CHECK: ds_add_u32
// CHECK-DAG: global_atomic_add_f32
// CHECK-DAG: global_atomic_{{umax_x2|max_u64}}
// A launch takes a loop instead if there is fine-grained memory, on which this chip would lose those two.
// RDNA-DAG: cmpswap
void atomics(float* sums, std::uint64_t* most) {
  auto& counts = weft::shared<unsigned[64]>();
  weft::atomic_add(counts[weft::local_id().x], 1);
  weft::group::barrier();
  weft::atomic_add(sums[weft::local_id().x], 1.F);
  weft::atomic_max(most[weft::local_id().x], counts[0]);
}

// The scalar cache may hold what another group has since changed, and an acquire leaves it alone.
// CHECK-LABEL: kernel message(
// CDNA: global_load_dword {{.*}} sc1
// CDNA: buffer_inv sc1
// RDNA: global_load_b32 {{.*}} glc
// RDNA: buffer_gl1_inv
// CHECK: global_load_{{dword|b32}}
// CDNA: buffer_wbl2 sc1
// CHECK: s_endpgm
void message(unsigned* flags, unsigned* data) {
  while (std::atomic_ref(flags[0]).load(std::memory_order::relaxed) == 0) {
  }
  std::atomic_thread_fence(std::memory_order::acquire);
  data[1] = data[0];
  std::atomic_ref(flags[1]).store(1, std::memory_order::release);
}

// CHECK-LABEL: kernel quotient(
// CHECK: v_div_scale_f32
// CHECK: v_div_fixup_f32
void quotient(float* out) { out[weft::local_id().x] /= out[64]; }

// The instruction is off by up to 1 ULP, so its neighbours are tried.
// CHECK-LABEL: kernel root(
// CHECK: v_sqrt_f32
// CHECK: v_fma_f32
void root(float* out) { out[weft::local_id().x] = std::sqrt(out[weft::local_id().x]); }

// The instruction alone is no good for large angles.
// CHECK-LABEL: kernel elementary(
// CHECK-NOT: v_sin
// CHECK: v_exp_f32
// CHECK-NOT: v_sin
void elementary(float* out) { out[weft::local_id().x] = std::exp(std::sin(out[weft::local_id().x])); }

// The block is read in place, whatever the index.
// CHECK-LABEL: kernel indexed(
// CHECK-NEXT: 0 shared bytes, 0 private bytes
void indexed(int* out, std::array<int, 500> table) { out[weft::local_id().x] = table[weft::local_id().x]; }

// CHECK-LABEL: kernel own_array(
// CHECK-NEXT: 0 shared bytes, 40{{[0-9][0-9]}} private bytes
// CHECK: scratch_store
// CHECK: scratch_load
void own_array(int* out, int count) {
  int own[1000];
  for (int i = 0; i < count; ++i) own[i] = out[i] + static_cast<int>(weft::local_id().x);
  *out = own[out[0]];
}

// Fields lie where the host has them, though AMDGPU would align this one to 8 bytes.
struct Wide {
  char tag;
  __int128 value;
  int last;
};

// CHECK-LABEL: kernel host_layout(
// CHECK: global_store_{{dword|b32}} {{.*}} offset:80
void host_layout(Wide* out) { out[1].last = 7; }

// CHECK-LABEL: kernel escape(
// CHECK: v_bfrev_b32_e32 v{{[0-9]+}}, v{{[0-9]+}}
void escape(unsigned* out) {
  weft::assembly<weft::target::rocm>("v_bfrev_b32 %0, %1", "=v,v", *out, weft::local_id().x);
}

void launch(const weft::queue& q, Four* fours, float* floats, unsigned* words, std::uint64_t* longs, int* ints,
            Wide* wides) {
  const auto grid = weft::threads(64);
  q.launch<wide>(grid, fours, fours);
  q.launch<staged>(grid, floats);
  q.launch<lanes>(grid, words);
  q.launch<votes>(grid, longs);
  q.launch<atomics>(grid, floats, longs);
  q.launch<message>(grid, words, words);
  q.launch<quotient>(grid, floats);
  q.launch<root>(grid, floats);
  q.launch<elementary>(grid, floats);
  q.launch<indexed>(grid, ints, std::array<int, 500>{});
  q.launch<own_array>(grid, ints, 5);
  q.launch<host_layout>(grid, wides);
  q.launch<escape>(grid, words);
}
