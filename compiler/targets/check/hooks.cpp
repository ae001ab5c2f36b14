#include "compiler/targets/check/hooks.hpp"

#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/source_location.hpp"

namespace weft::compiler {

CallInst* call_hook(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments, Type* result) {
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  auto* const type = FunctionType::get(result != nullptr ? result : builder.getVoidTy(), types, false);
  CallInst* const call = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction((image::check_hook_prefix + name).str(), type),
      arguments);
  call->setDoesNotThrow();
  return call;
}

ConstantInt* Hooks::site(const Instruction& instruction, image::CheckSite site) {
  const std::optional<std::string> users = users_position(instruction);
  const DILocation* const own = instruction.getDebugLoc();
  site.in_library = !users;
  site.position = text(users ? *users : own != nullptr ? file_and_line(*own) : "an unknown line");
  program.sites.push_back(site);
  return ConstantInt::get(word_, program.sites.size() - 1);
}

ConstantInt* Hooks::atomic_site(const Instruction& instruction, image::CheckSite site) {
  site.scope = static_cast<std::uint8_t>(scope_of(instruction));
  site.acquires = isAcquireOrStronger(order_of(instruction)) && !isa<StoreInst>(instruction);
  site.releases = isReleaseOrStronger(order_of(instruction)) && !isa<LoadInst>(instruction);
  return this->site(instruction, site);
}

std::uint32_t Hooks::text(const std::string& text) {
  const auto [entry, is_new] = indices_.try_emplace(text, program.texts.size());
  if (is_new) program.texts.push_back(text);
  return entry->second;
}

std::optional<std::string> Hooks::users_position(const Instruction& instruction) const {
  const DILocation* const place = user_location(instruction.getDebugLoc());
  return place != nullptr ? std::optional(file_and_line(*place)) : std::nullopt;
}

}  // namespace weft::compiler
