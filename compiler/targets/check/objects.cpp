#include "compiler/targets/check/objects.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/shared_memory.hpp"
#include "contract/programs/check.hpp"
#include "contract/programs/cpu.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

constexpr std::uint64_t shared_red_zone_bytes = 4096, constant_red_zone_bytes = 16;

/// Moves a shared variable to `offset` in the arena. Returns the line of its first use in the user's code.
std::optional<std::string> move_to_arena(GlobalVariable& variable, std::uint64_t offset, Hooks& hooks) {
  convertUsersOfConstantsToInstructions({&variable});
  std::optional<std::string> position;
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* const cast = dyn_cast<AddrSpaceCastInst>(use.getUser());
    if (cast == nullptr) continue;
    if (std::optional<std::string> own = hooks.users_position(*cast)) position = std::move(own);
    IRBuilder<> builder(cast);
    Value* const arena =
        load_field(builder, running_thread(builder), offsetof(image::CheckThread, shared), builder.getPtrTy());
    replace(*cast, builder.CreateConstGEP1_64(builder.getInt8Ty(), arena, offset));
  }
  variable.replaceAllUsesWith(ConstantPointerNull::get(variable.getType()));
  variable.eraseFromParent();
  return position;
}

}  // namespace

Error place_shared_variables(Module& module, Hooks& hooks) {
  std::uint64_t offset = shared_red_zone_bytes;
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != shared_space || variable.isDeclaration()) continue;
    const std::uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    if (offset + bytes > INT32_MAX) return createStringError("its shared variables take more than 2 GiB");
    const std::optional<std::string> position = move_to_arena(variable, offset, hooks);
    hooks.program.shared.push_back(
        {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(bytes),
         hooks.text(position ? "the shared variable from " + *position : "a shared variable")});
    offset = alignTo(offset + bytes + shared_red_zone_bytes, image::cpu_shared_alignment);
  }
  if (GlobalVariable* dynamic = module.getNamedGlobal(dynamic_shared_name)) move_to_arena(*dynamic, offset, hooks);
  hooks.program.shared.push_back({static_cast<std::uint32_t>(offset), 0, hooks.text("dynamic shared memory")});
  return Error::success();
}

void separate_constants(Module& module, Hooks& hooks) {
  std::vector<image::CheckObject>& constants = hooks.program.constants;
  for (GlobalVariable& variable : module.globals()) {
    const auto bytes = static_cast<std::uint32_t>(module.getDataLayout().getTypeAllocSize(variable.getValueType()));
    const bool is_named = !variable.hasGlobalUnnamedAddr() && variable.hasName();
    const std::uint32_t name =
        hooks.text(is_named ? "the constant '" + demangle(variable.getName()) + "'" : "a constant");
    variable.setAlignment(module.getDataLayout().getPreferredAlign(&variable));
    Type* const red_zone = ArrayType::get(Type::getInt8Ty(module.getContext()), constant_red_zone_bytes);
    variable.replaceInitializer(
        ConstantStruct::getAnon({variable.getInitializer(), Constant::getNullValue(red_zone)}, true));
    variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setVisibility(GlobalValue::HiddenVisibility);
    variable.setName(constant_symbol(constants.size()));
    constants.push_back({0, bytes, name});
  }
}

}  // namespace weft::compiler
