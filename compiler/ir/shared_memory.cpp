#include "compiler/ir/shared_memory.hpp"

#include "compiler/ir/builtins.hpp"
#include "contract/dispatch.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral per_subgroup_attribute = "weft.per_subgroup";
constexpr Align dynamic_alignment = Align::Constant<128>();

GlobalVariable* create_variable(Module& module, std::uint64_t bytes, Align alignment) {
  Type* const type = ArrayType::get(Type::getInt8Ty(module.getContext()), bytes);
  auto* variable = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                                      "shared", nullptr, GlobalValue::NotThreadLocal, shared_space);
  variable->setAlignment(alignment);
  return variable;
}

Constant* as_generic(Constant* pointer) {
  return ConstantExpr::getAddrSpaceCast(pointer, PointerType::getUnqual(pointer->getContext()));
}

std::uint64_t size_of(const GlobalVariable& variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

struct Layout {
  SmallVector<std::pair<GlobalVariable*, std::uint64_t>> offsets;
  std::uint64_t bytes = 0;
};

Layout lay_out(Module& module) {
  Layout layout;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != shared_space || variable.isDeclaration()) continue;
    layout.bytes = alignTo(layout.bytes, variable.getAlign().valueOrOne());
    layout.offsets.emplace_back(&variable, layout.bytes);
    layout.bytes += size_of(variable);
  }
  if (module.getNamedGlobal(dynamic_shared_name) != nullptr) layout.bytes = alignTo(layout.bytes, dynamic_alignment);
  return layout;
}

std::uint32_t saturate(std::uint64_t bytes) { return std::min<std::uint64_t>(bytes, UINT32_MAX); }

}  // namespace

Constant* create_shared(Module& module, std::uint64_t bytes, Align alignment, bool per_subgroup) {
  // Wide accesses need the alignment that host compilers give any large array.
  if (bytes >= 16 && !per_subgroup) alignment = std::max(alignment, Align(16));
  GlobalVariable* const variable =
      create_variable(module, per_subgroup ? bytes * image::max_group_threads : bytes, alignment);
  if (per_subgroup) variable->addAttribute(per_subgroup_attribute);
  return as_generic(variable);
}

Constant* dynamic_shared(Module& module) {
  Type* const type = ArrayType::get(Type::getInt8Ty(module.getContext()), 0);
  return as_generic(module.getOrInsertGlobal(dynamic_shared_name, type, [&] {
    auto* variable = new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, nullptr, dynamic_shared_name,
                                        nullptr, GlobalValue::NotThreadLocal, shared_space);
    variable->setAlignment(dynamic_alignment);
    return variable;
  }));
}

std::uint64_t bytes_per_subgroup(const GlobalVariable& variable) {
  return variable.hasAttribute(per_subgroup_attribute) ? size_of(variable) / image::max_group_threads : 0;
}

void size_subgroup_arrays(Module& module, unsigned subgroup_size) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (!variable.hasAttribute(per_subgroup_attribute)) continue;
    variable.replaceAllUsesWith(create_variable(module, size_of(variable) / subgroup_size, *variable.getAlign()));
    variable.eraseFromParent();
  }
}

std::uint32_t static_shared_bytes(Module& module) { return saturate(lay_out(module).bytes); }

std::uint32_t pack_shared_memory(Function& entry, Value* arena) {
  Module& module = *entry.getParent();
  Layout layout = lay_out(module);
  if (GlobalVariable* dynamic = module.getNamedGlobal(dynamic_shared_name))
    layout.offsets.emplace_back(dynamic, layout.bytes);

  IRBuilder<> builder(entry.getContext());
  for (const auto& [variable, offset] : layout.offsets) {
    convertUsersOfConstantsToInstructions({variable});
    auto* const definition = dyn_cast<Instruction>(arena);
    builder.SetInsertPoint(definition != nullptr ? *definition->getInsertionPointAfterDef() : entry.front().begin());
    Value* const address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), arena, offset);
    variable->replaceAllUsesWith(builder.CreateAddrSpaceCast(address, variable->getType()));
    variable->eraseFromParent();
  }
  return saturate(layout.bytes);
}

}  // namespace weft::compiler
