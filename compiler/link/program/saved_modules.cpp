#include "compiler/link/program/saved_modules.hpp"

#include "compiler/link/program/symbols.hpp"

#include <llvm/Bitcode/BitcodeReader.h>

namespace weft::compiler {
namespace {

void redirect(GlobalValue& from, StringRef name) {
  GlobalValue* to = from.getParent()->getNamedValue(name);
  if (to != nullptr && to->hasLocalLinkage()) return;
  if (to == nullptr) {
    to = &declare_like(from);
    to->setName(name);
  }
  from.replaceAllUsesWith(to);
}

/// Applies --wrap and --defsym.
void rename_symbols(Module& module, const Program& program) {
  SmallVector<std::pair<GlobalValue*, StringRef>> renamed;
  for (const auto& [from, to] : program.wrapped())
    if (GlobalValue* value = module.getNamedValue(from); value != nullptr && value->isDeclaration())
      renamed.emplace_back(value, to);
  for (const auto& [from, to] : program.assigned())
    if (GlobalValue* value = module.getNamedValue(from); value != nullptr && !value->hasLocalLinkage() && from != to)
      renamed.emplace_back(value, to);
  // A body that has not been read has no uses to replace.
  if (!renamed.empty()) cantFail(module.materializeAll());
  for (const auto [value, name] : renamed) redirect(*value, name);
}

/// At -O1 Clang disables unrolling on every loop, which is no wish of the user's.
void allow_unrolling(Function& function) {
  for (BasicBlock& block : function) {
    Instruction& branch = *block.getTerminator();
    if (findOptionMDForLoopID(branch.getMetadata(LLVMContext::MD_loop), "llvm.loop.unroll.disable") != nullptr)
      branch.setMetadata(LLVMContext::MD_loop, nullptr);
  }
}

Expected<std::unique_ptr<Module>> open_module(SavedFile& file, LLVMContext& context, const Program& program) {
  Expected<StringRef> bitcode = file.bitcode();
  if (!bitcode) return bitcode.takeError();
  Expected<std::unique_ptr<Module>> opened = getLazyBitcodeModule({*bitcode, "saved"}, context, true);
  if (!opened) return opened.takeError();
  Module& module = **opened;
  if (Error error = module.materializeMetadata()) return error;
  module.setModuleInlineAsm("");
  for (GlobalObject& object : module.global_objects()) object.setComdat(nullptr);
  for (GlobalVariable& variable : make_early_inc_range(module.globals()))
    if (variable.hasAppendingLinkage()) variable.eraseFromParent();
  rename_symbols(module, program);
  return opened;
}

}  // namespace

Expected<std::unique_ptr<Module>> load_whole_module(SavedFile& file, LLVMContext& context, const Program& program) {
  Expected<std::unique_ptr<Module>> module = open_module(file, context, program);
  if (!module) return module;
  if (Error error = (*module)->materializeAll()) return error;
  return module;
}

SavedModules::SavedModules(Module& host, SavedFile& file, const Program& program) : host_(host), program_(program) {
  files_[&host] = &file;
}

Module* SavedModules::load(SavedFile& file, LinkedObject& object) {
  if (file.id == file_of(host_).id) return &host_;
  const auto [known, is_new] = others_.try_emplace(file.id);
  if (!is_new) return known->second.get();
  if (Error error = open_module(file, host_.getContext(), program_).moveInto(known->second)) {
    object.problem = toString(std::move(error));
    return nullptr;
  }
  files_[known->second.get()] = &file;
  return known->second.get();
}

void SavedModules::read_body(GlobalValue& value) const {
  cantFail(value.materialize());
  if (auto* function = dyn_cast<Function>(&value); function && file_of(*value.getParent()).options.host_never_unrolls)
    allow_unrolling(*function);
}

std::unique_ptr<Module> SavedModules::release(Module& module) {
  for (DICompileUnit* unit : module.debug_compile_units()) {
    unit->replaceEnumTypes(nullptr);
    unit->replaceRetainedTypes(nullptr);
    unit->replaceGlobalVariables(nullptr);
    unit->replaceImportedEntities(nullptr);
    unit->replaceMacros(nullptr);
  }
  for (NamedMDNode& list : make_early_inc_range(module.named_metadata()))
    if (list.getName() != "llvm.dbg.cu") list.eraseFromParent();
  return std::move(others_[file_of(module).id]);
}

}  // namespace weft::compiler
