#include "compiler/link/program/merge.hpp"

#include "compiler/ir/heap_functions.hpp"
#include "compiler/link/program/saved_modules.hpp"
#include "compiler/link/program/symbols.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Linker/IRMover.h>

namespace weft::compiler {
namespace {

GlobalValue* public_definition(Module& module, StringRef name) {
  GlobalValue* const value = module.getNamedValue(name);
  const bool is_usable =
      value != nullptr && !value->isDeclaration() && !value->hasLocalLinkage() && !isa<GlobalIFunc>(value);
  return is_usable ? value : nullptr;
}

bool calls_through_pointer(Function& function) {
  return any_of(all<CallBase>(function), [](const CallBase* call) { return call->isIndirectCall(); });
}

/// Finds the definitions that kernels reach. It reads only the files and function bodies that it comes to.
class Selection {
 public:
  Selection(Module& host, SavedModules& modules, const Program& program)
      : host_(host), modules_(modules), program_(program) {}

  void add(GlobalValue& root) {
    reach(root);
    while (next_ < reached_.size()) follow(*reached_[next_++]);
  }

  bool has_indirect_call() const { return has_indirect_call_; }
  /// The definitions to take from each other file, besides the internal ones that those name.
  MapVector<Module*, std::vector<GlobalValue*>>& imports() { return imports_; }
  /// The host module's definitions that the linker does not pick.
  ArrayRef<GlobalValue*> overridden() const { return overridden_; }

  void import(GlobalValue& definition) {
    if (definition.getParent() != &host_) imports_[definition.getParent()].push_back(&definition);
  }

 private:
  void reach(GlobalValue& value) {
    if (value.hasLocalLinkage()) {
      reached_.insert(&value);
      return;
    }
    if (value.getName().starts_with("llvm.") || !resolved_.insert(value.getName()).second) return;
    GlobalValue* const own = public_definition(host_, value.getName());
    GlobalValue* const chosen = find_heap_function(value.getName()) ? own : choose(value, own);
    if (own != nullptr && own != chosen) overridden_.push_back(own);
    if (chosen == nullptr) return;
    if (GlobalValue::isInterposableLinkage(chosen->getLinkage())) chosen->setLinkage(GlobalValue::ExternalLinkage);
    import(*chosen);
    reached_.insert(chosen);
  }

  GlobalValue* choose(GlobalValue& used, GlobalValue* own) {
    GlobalValue* nearest = own != nullptr ? own : public_definition(*used.getParent(), used.getName());
    const ArrayRef<Program::Definition> definitions = program_.definitions(linker_name(used.getName(), host_));
    if (definitions.empty()) return nearest;
    if (nearest != nullptr && !is_mergeable(*nearest)) nearest = nullptr;
    if (nearest != nullptr && definitions.front().strength != Strength::strong) return nearest;
    if (GlobalValue* picked = saved_definition(definitions.front(), used.getName())) return picked;
    if (nearest != nullptr || definitions.front().strength == Strength::strong) return nearest;
    // Another compiler's copy of a template has won, and any other copy means the same.
    for (const Program::Definition& other : definitions.drop_front())
      if (GlobalValue* copy = saved_definition(other, used.getName()); copy != nullptr && is_mergeable(*copy))
        return copy;
    return nullptr;
  }

  /// After `ld -r`, a file of the object may hold a weak definition that has lost to a strong one.
  GlobalValue* saved_definition(const Program::Definition& definition, StringRef name) {
    for (SavedFile& file : definition.object->files) {
      Module* const module = modules_.load(file, *definition.object);
      GlobalValue* const value = module != nullptr ? public_definition(*module, name) : nullptr;
      if (value != nullptr && !value->hasAvailableExternallyLinkage() &&
          value->isWeakForLinker() == (definition.strength != Strength::strong))
        return value;
    }
    return nullptr;
  }

  void follow(GlobalValue& value) {
    modules_.read_body(value);
    if (auto* object = dyn_cast<GlobalObject>(&value); object != nullptr && value.hasLocalLinkage()) {
      LLVMContext& context = value.getContext();
      const std::string symbol = symbol_of_local(value.getName(), modules_.file_of(*value.getParent()).id);
      object->setMetadata(local_symbol_metadata, MDNode::get(context, MDString::get(context, symbol)));
    }
    if (auto* function = dyn_cast<Function>(&value)) has_indirect_call_ |= calls_through_pointer(*function);
    // An alias stands for its own file's body, even if the linker gives that body's name to another.
    if (isa<GlobalAlias>(value) && value.getAliaseeObject() != nullptr) reached_.insert(value.getAliaseeObject());
    for_each_reference(value, [&](GlobalValue& named) { reach(named); });
  }

  Module& host_;
  SavedModules& modules_;
  const Program& program_;
  StringSet<> resolved_;
  SetVector<GlobalValue*> reached_;
  std::size_t next_ = 0;
  MapVector<Module*, std::vector<GlobalValue*>> imports_;
  SmallVector<GlobalValue*> overridden_;
  bool has_indirect_call_ = false;
};

void select_address_taken(Selection& selection, SavedModules& modules, const Program& program) {
  for (LinkedObject& object : program.objects()) {
    for (SavedFile& file : object.files) {
      Module* const module = modules.load(file, object);
      if (module == nullptr) continue;
      GlobalVariable& list = *module->getNamedGlobal(address_taken_symbol);
      selection.add(list);
      selection.import(list);
    }
  }
}

/// Leaves a declaration in its place. The body stays, without a name, for any aliases of it.
void give_up_name(GlobalValue& definition) {
  GlobalValue& declaration = declare_like(definition);
  declaration.takeName(&definition);
  definition.replaceUsesWithIf(&declaration, [](const Use& use) { return !isa<GlobalAlias>(use.getUser()); });
  definition.setName(declaration.getName() + ".overridden");
  definition.setLinkage(GlobalValue::InternalLinkage);
}

/// Folds tests of a weak symbol that nothing defines. A call or a load stays, and is an error unless it is then dead.
void settle_absent_weak_symbol(GlobalValue& absent) {
  absent.replaceUsesWithIf(Constant::getNullValue(absent.getType()), [&](const Use& use) {
    const auto* const call = dyn_cast<CallBase>(use.getUser());
    return isa<Function>(absent) ? call == nullptr || !call->isCallee(&use) : isa<ICmpInst>(use.getUser());
  });
}

/// A variable that another compiler defined has no initial value here, but a launch can read it from the host.
void describe_foreign_variable(GlobalVariable& variable, const Program::Definition& definition) {
  Type* const type = variable.getValueType();
  if (variable.getName().starts_with("_ZT") || variable.isThreadLocal() || !type->isSized() || definition.bytes == 0 ||
      variable.getDataLayout().getTypeAllocSize(type) != definition.bytes)
    return;
  variable.setConstant(false);
  variable.setLinkage(GlobalValue::ExternalLinkage);
  variable.setInitializer(PoisonValue::get(type));
  variable.setExternallyInitialized(true);
}

void describe_absent_code(Module& host, const Program& program) {
  for (GlobalObject& object : host.global_objects()) {
    auto* const variable = dyn_cast<GlobalVariable>(&object);
    if (variable != nullptr && !variable->isConstant() && variable->hasMetadata(local_symbol_metadata))
      variable->setLinkage(GlobalValue::ExternalLinkage);
    if (!object.isDeclaration() || !object.hasName()) continue;
    const std::string symbol = linker_name(object.getName(), host);
    if (variable != nullptr && program.defines(symbol))
      describe_foreign_variable(*variable, program.definitions(symbol).front());
    // The program that loads a shared library may still define the symbol.
    const bool may_come_later = program.is_shared_library() && object.hasDefaultVisibility();
    if (object.hasExternalWeakLinkage() && program.definitions(symbol).empty() && !may_come_later)
      settle_absent_weak_symbol(object);
  }
}

}  // namespace

Error merge_program(Module& host, SavedFile& file, ArrayRef<Function*> entries, const Program& program) {
  SavedModules modules(host, file, program);
  Selection selection(host, modules, program);
  for (Function* entry : entries) selection.add(*entry);
  if (selection.has_indirect_call()) select_address_taken(selection, modules, program);
  for (GlobalValue* definition : selection.overridden()) give_up_name(*definition);

  IRMover mover(host);
  for (const auto& [module, definitions] : selection.imports())
    if (Error error = mover.move(modules.release(*module), definitions, nullptr, false)) return error;
  describe_absent_code(host, program);
  return Error::success();
}

}  // namespace weft::compiler
