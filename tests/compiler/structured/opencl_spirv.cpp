// RUN: rm -rf %t && weft++ --weft-targets=opencl -c %s -o %t.o
// RUN: weft dump %t.o --target=opencl --output-dir=%t > /dev/null
// RUN: spirv-dis %t/*-count*.spv | FileCheck %s --check-prefix=COUNT
// RUN: spirv-dis %t/*-rotate*.spv | FileCheck %s --check-prefix=ROTATE
// RUN: spirv-dis %t/*-follow*.spv | FileCheck %s --check-prefix=FOLLOW
// RUN: FileCheck %s --check-prefix=FOLLOW-SOURCE --input-file %t/*-follow*.cl
//
// OpenCL's SPIR-V, at the points where LLVM's back end or a driver would go wrong without help.
#include <weft/weft.hpp>

#include <atomic>

using namespace weft;

// PoCL gives each group its own shared variable only if that is named after the kernel. Scope 1 is the device, and 2 the
// group. 784 is a sequentially consistent order.
// COUNT: Version: 1.2
// COUNT: OpExecutionMode %weft_kernel ContractionOff
// COUNT: OpName %{{.*}} "weft_kernel.shared"
// COUNT: OpAtomicStore %{{[0-9]+}} %uint_2
// COUNT: OpControlBarrier %uint_2 %uint_2
// COUNT: OpAtomicIAdd %uint %{{[0-9]+}} %uint_2
// COUNT: OpMemoryBarrier %uint_1 %uint_784
// COUNT: OpAtomicLoad %uint %{{[0-9]+}} %uint_2
// COUNT: OpAtomicUMax %uint %{{[0-9]+}} %uint_1
void count(unsigned* most) {
  constexpr auto relaxed = std::memory_order::relaxed;
  const std::atomic_ref arrived(shared<unsigned>());
  arrived.store(0, relaxed);
  group::barrier();
  arrived.fetch_add(1, relaxed);
  std::atomic_thread_fence(std::memory_order::seq_cst);
  atomic_max(*most, arrived.load(relaxed));
}

// The runtime gives the subgroup's size as a specialisation constant.
// ROTATE: Version: 1.3
// ROTATE: OpDecorate %{{.*}} SpecId 0
// ROTATE: OpGroupNonUniformShuffle %uint %uint_3
void rotate(unsigned* words) {
  unsigned& word = words[global_id().x];
  word = subgroup::shuffle(word, subgroup::lane() + 1);
}

// FOLLOW: OpConvertUToPtr %_ptr_CrossWorkgroup_
// FOLLOW-SOURCE: +stored_pointers
// FOLLOW-SOURCE: weft_locate(ranges,
void follow(int* const* pointers) { *pointers[global_id().x] = 1; }

void launch(const queue& q) {
  q.launch<count>(threads(64, 64), nullptr);
  q.launch<rotate>(threads(64, 64), nullptr);
  q.launch<follow>(threads(64, 64), nullptr);
}
