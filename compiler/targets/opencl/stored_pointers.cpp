#include "compiler/targets/opencl/stored_pointers.hpp"

#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/textures.hpp"
#include "compiler/legalise/bind_textures.hpp"
#include "compiler/lower/failures.hpp"
#include "compiler/lower/heap.hpp"
#include "compiler/lower/heap_calls.hpp"
#include "compiler/targets/target.hpp"
#include "contract/dispatch.hpp"

namespace weft::compiler {
namespace {

struct Access {
  Instruction* instruction;
  Value* address;
  SmallVector<Value*, 2> objects;
};

bool has_heap(const KernelInfo& info) { return find_implicit_argument(info, ImplicitKind::heap) != nullptr; }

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

void report_new_failures(Function& entry, const KernelInfo& info, image::Variant& variant, Library& library,
                         Optimiser& optimiser) {
  variant.takes_context = true;
  lower_failures(entry, variant);
  note_failures_in_heap(entry, info);
  library.link_reporting(*entry.getParent(), optimiser);
}

}  // namespace

Versions version_by_stored_pointers(std::unique_ptr<Module> module, const KernelInfo& info,
                                    const image::Variant& variant) {
  const auto confine = [](Module& version, bool confines) {
    update_facts<HeapUse>(version, [&](HeapUse& use) { use.confines_stored_pointers = confines; });
  };
  confine(*module, true);
  const SmallVector<Access> accesses = find_stored_accesses(entry_of(*module), variant);
  // An access with no other object surely follows a stored pointer, unless it belongs to a callee that is not meant.
  if (!has_heap(info) && !info.may_gain_callees &&
      (accesses.empty() || any_of(accesses, [](const Access& access) { return access.objects.empty(); }))) {
    confine(*module, false);
    return one_version(std::move(module));
  }
  Versions versions;
  if (!accesses.empty()) {
    versions.push_back(with_variant(clone_kernel(*module), [](image::Variant& own) {
      own.features |= weft::detail::feature_bit(feature::stored_pointers);
    }));
    confine(*versions.back(), false);
  }
  versions.push_back(std::move(module));
  return versions;
}

void confine_stored_pointers(Function& entry, const KernelInfo& info, const HeapUse& use, image::Variant& variant,
                             Library& library, Optimiser& optimiser) {
  if (!use.confines_stored_pointers) return;
  const SmallVector<Access> accesses = find_stored_accesses(entry, variant);
  if (accesses.empty()) return;
  for (const Access& access : accesses) {
    IRBuilder<> builder(access.instruction);
    fail_if(builder, is_stray(builder, access),
            has_heap(info)
                ? "on this device, a pointer that was stored in a buffer must point into the heap, and one does not"
                : "a pointer that was stored in a buffer was followed, and the device lacks stored_pointers");
  }
  report_new_failures(entry, info, variant, library, optimiser);
}

void check_stored_textures(Function& entry, const KernelInfo& info, image::Variant& variant, Library& library,
                           Optimiser& optimiser) {
  SmallVector<CallInst*> accesses = texture_accesses(entry);
  if (accesses.empty()) return;
  const PointsTo points_to(entry, variant.resources, Pointers::bindings);
  erase_if(accesses, [&](CallInst* access) {
    return !points_to.may_reach_any_buffer(access->getArgOperand(texture_operand::memory));
  });
  const auto slots =
      map_to_vector(accesses, [&](CallInst* access) { return possible_slots(*access, points_to, info); });
  for (const auto [access, possible] : zip(accesses, slots)) {
    IRBuilder<> builder(access);
    Value* is_bound = builder.getFalse();
    for (const std::uint32_t slot : possible)
      is_bound = builder.CreateOr(is_texture_at(builder, *access, entry.getArg(0), slot), is_bound);
    fail_if(builder, builder.CreateNot(is_bound),
            "a texture's handle came from a buffer, and OpenCL's texture units take only those among the arguments");
  }
  if (!accesses.empty()) report_new_failures(entry, info, variant, library, optimiser);
}

}  // namespace weft::compiler
