#include "compiler/targets/opencl/stored_pointers.hpp"

#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/lower/failures.hpp"
#include "compiler/lower/heap.hpp"
#include "compiler/lower/heap_calls.hpp"
#include "contract/dispatch.hpp"

namespace weft::compiler {
namespace {

struct Access {
  Instruction* instruction;
  Value* address;
  SmallVector<Value*, 2> objects;
};

SmallVector<Access> find_stored_accesses(Function& entry, const image::Variant& variant) {
  const PointsTo points_to(entry, variant.resources, Pointers::bindings);
  SmallVector<Access> accesses;
  for (Instruction& instruction : instructions(entry)) {
    const auto add = [&](Value* address) {
      if (points_to.may_reach_any_buffer(address))
        accesses.push_back({&instruction, address, points_to.objects(address)});
    };
    if (const Use* address = address_of(instruction)) add(*address);
    if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) add(block->getRawDest());
    if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) add(copy->getRawSource());
  }
  return accesses;
}

/// Whether the access is in none of its objects.
Value* is_stray(IRBuilderBase& builder, const Access& access) {
  Value* const address = builder.CreatePtrToInt(access.address, builder.getInt64Ty());
  const auto is_binding = [](const Value* object) { return kind_of(*object) == ObjectKind::binding; };
  Value* stray = all_of(access.objects, is_binding)
                     ? builder.getTrue()
                     : builder.CreateICmpULT(address, builder.getInt64(image::first_object_address));
  for (const Value* binding : make_filter_range(access.objects, is_binding)) {
    const BindingSource source = source_of(*binding);
    Value* holder = access.instruction->getFunction()->getArg(0);
    if (source.holder == ObjectKind::context) holder = emit(builder, Builtin::context);
    Value* const difference =
        builder.CreateXor(address, load_field(builder, holder, source.offset, address->getType()));
    stray =
        builder.CreateAnd(builder.CreateIsNotNull(builder.CreateLShr(difference, image::virtual_range_bits)), stray);
  }
  if (auto* block = dyn_cast<MemIntrinsic>(access.instruction))
    stray = builder.CreateAnd(stray, builder.CreateIsNotNull(block->getLength()));
  return stray;
}

}  // namespace

void confine_stored_pointers(Function& entry, const KernelInfo& info, image::Variant& variant, Library& library,
                             Optimiser& optimiser) {
  const bool has_heap = find_implicit_argument(info, ImplicitKind::heap) != nullptr;
  Module& module = *entry.getParent();
  const auto confine = [&](bool confines) {
    update_facts<HeapUse>(module, [&](HeapUse& use) { use.confines_stored_pointers = confines; });
  };
  confine(true);
  const SmallVector<Access> accesses = find_stored_accesses(entry, variant);
  // An access with no other object surely follows a stored pointer, unless it belongs to a callee that is not meant.
  if (!has_heap && !info.may_gain_callees &&
      (accesses.empty() || any_of(accesses, [](const Access& access) { return access.objects.empty(); })))
    return confine(false);
  if (accesses.empty()) return;
  for (const Access& access : accesses) {
    IRBuilder<> builder(access.instruction);
    fail_if(builder, is_stray(builder, access),
            has_heap ? "on opencl, a pointer that was stored in a buffer must point into the heap, and one does not"
                     : "a pointer that was stored in a buffer was followed, and opencl lacks stored_pointers");
  }
  variant.takes_context = true;
  lower_failures(entry, variant);
  note_failures_in_heap(entry, info);
  library.link_reporting(module, optimiser);
}

}  // namespace weft::compiler
