#include "compiler/targets/opencl/workarounds/lockstep.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/textures.hpp"
#include "contract/programs/opencl.hpp"

#include <llvm/ADT/PostOrderIterator.h>

namespace weft::compiler {
namespace {

void narrow_subgroups(Function& entry) {
  for (CallInst* call : all<CallInst>(entry)) {
    IRBuilder<> builder(call);
    switch (builtin_of(*call).value_or(Builtin::thread_exit)) {
      case Builtin::subgroup_size: replace(*call, builder.getInt32(1)); break;
      case Builtin::subgroup_lane: replace(*call, builder.getInt32(0)); break;
      case Builtin::subgroup_barrier: call->eraseFromParent(); break;
      case Builtin::shuffle: replace(*call, call->getArgOperand(0)); break;
      case Builtin::ballot: replace(*call, builder.CreateZExt(call->getArgOperand(0), call->getType())); break;
      default: break;
    }
  }
}

/// Whether a barrier may be skipped: paths whose last barriers differ join or return, other than at a back edge.
bool skips_barrier(Function& entry) {
  DenseMap<const BasicBlock*, const BasicBlock*> last_barrier;
  SmallPtrSet<const BasicBlock*, 2> returning;
  for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry)) {
    SmallPtrSet<const BasicBlock*, 2> arriving;
    for (const BasicBlock* earlier : predecessors(block))
      if (last_barrier.contains(earlier)) arriving.insert(last_barrier[earlier]);
    if (arriving.size() > 1) return true;
    const bool waits = any_of(*block, [](const Instruction& each) { return builtin_of(each) == Builtin::barrier; });
    last_barrier[block] = waits || arriving.empty() ? block : *arriving.begin();
    if (isa<ReturnInst>(block->getTerminator())) returning.insert(last_barrier[block]);
  }
  return returning.size() > 1;
}

/// Returns a copy of the kernel with subgroups of one thread, or null if it needs no lockstep version.
std::unique_ptr<Module> copy_for_lockstep(Module& module, Optimiser& optimiser) {
  if (none_of(instructions(entry_of(module)), [](const Instruction& each) { return is_collective(each); }))
    return nullptr;
  std::unique_ptr<Module> copy = clone_kernel(module);
  Function& entry = entry_of(*copy);
  narrow_subgroups(entry);
  optimiser.run(entry, "sccp,instsimplify,simplifycfg<no-speculate-blocks>,adce");
  const bool may_fail = !calls_of(entry, Builtin::thread_exit).empty();
  return may_fail || skips_barrier(entry) ? std::move(copy) : nullptr;
}

}  // namespace

Versions version_for_lockstep(std::unique_ptr<Module> module, const Profile& profile, Optimiser& optimiser) {
  Versions versions;
  // PoCL takes no version with `half` or with texture units.
  const bool suits_pocl = !profile.has_half && texture_accesses(entry_of(*module)).empty();
  if (std::unique_ptr<Module> copy = !suits_pocl ? nullptr : copy_for_lockstep(*module, optimiser))
    versions.push_back(with_variant(std::move(copy), [](image::Variant& variant) {
      variant.architecture = image::opencl_lockstep_architecture;
      variant.features = 0;  // PoCL's arithmetic is exact on any processor.
    }));
  versions.push_back(std::move(module));
  return versions;
}

bool is_lockstep(const image::Variant& variant) { return variant.architecture == image::opencl_lockstep_architecture; }

void prefer_lockstep(Variants& variants) {
  auto others = variants.begin();
  for (auto each = others; each != variants.end(); ++each)
    if (is_lockstep(*each)) std::rotate(others++, each, each + 1);
  if (others == variants.begin()) return;
  const std::uint64_t fewest_features = std::prev(others)->features;
  for (image::Variant& other : make_range(others, variants.end()))
    if ((fewest_features & ~other.features) != 0) other.architecture = image::opencl_independent_architecture;
}

}  // namespace weft::compiler
