#include "compiler/link/program/saving.hpp"

#include "compiler/link/program/contraction.hpp"
#include "compiler/link/program/symbols.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral record_prefix = "weft.ir.";
constexpr StringLiteral entry_prefix = "_ZN4weft6detail5entryI";

/// A vtable, or the type information that one points to.
bool describes_class(const GlobalValue& value) {
  return isa<GlobalVariable>(value) && value.getName().starts_with("_ZT");
}

bool is_vtable(const GlobalValue& value) {
  return isa<GlobalVariable>(value) && (value.getName().starts_with("_ZTV") || value.getName().starts_with("_ZTC"));
}

/// Whether the program can hold the address. Calls, aliases, LLVM's lists of constructors and the C++ runtime's list of
/// destructors do not count.
bool is_address_taken(const Constant& value, bool counts_vtables) {
  return any_of(value.uses(), [&](const Use& use) {
    const User* const user = use.getUser();
    if (const auto* call = dyn_cast<CallBase>(user))
      return !call->isCallee(&use) && !callee_name(*call).starts_with("__cxa_");
    if (const auto* variable = dyn_cast<GlobalVariable>(user))
      return !variable->getName().starts_with("llvm.") && (counts_vtables || !is_vtable(*variable));
    if (isa<GlobalValue, BlockAddress>(user)) return false;
    return !isa<Constant>(user) || is_address_taken(*cast<Constant>(user), counts_vtables);
  });
}

SmallVector<Constant*> address_taken_in(Module& host) {
  SmallVector<Constant*> taken;
  for (GlobalValue& value : host.global_values())
    if (value.getValueType()->isFunctionTy()
            ? !value.getName().starts_with(entry_prefix) && is_address_taken(value, false)
            : is_vtable(value) && !value.isDeclaration())
      taken.push_back(&value);
  return taken;
}

/// The internal variables that a kernel could reach, whether through this file's symbols or through a pointer.
SmallVector<GlobalVariable*> reachable_local_variables(Module& host, ArrayRef<Constant*> address_taken,
                                                       ArrayRef<CallBase*> unfinished) {
  SetVector<GlobalValue*> reached;
  for (GlobalValue& value : host.global_values())
    if (!value.hasLocalLinkage() && !value.hasAppendingLinkage() && value.getName() != "main") reached.insert(&value);
  for (Constant* value : address_taken) reached.insert(cast<GlobalValue>(value));
  for (const CallBase* launch : unfinished) reached.insert(cast<Function>(launch->getArgOperand(0)));
  SmallVector<GlobalVariable*> variables;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    auto* const variable = dyn_cast<GlobalVariable>(reached[next]);
    if (variable != nullptr && variable->hasLocalLinkage() && !variable->isConstant()) variables.push_back(variable);
    for_each_reference(*reached[next], [&](GlobalValue& named) { reached.insert(&named); });
  }
  return variables;
}

bool is_never_written(const GlobalVariable& variable) {
  GlobalStatus status;
  return !variable.hasSection() && !GlobalStatus::analyzeGlobal(&variable, status) &&
         status.StoredType == GlobalStatus::NotStored;
}

/// The alias is weak, so that the optimiser leaves the original its name, and so that an object can be linked twice.
void add_hidden_symbol(GlobalObject& local, StringRef file_id) {
  if (local.hasComdat() || local.isThreadLocal() || !local.hasName()) return;
  GlobalAlias::create(GlobalValue::WeakAnyLinkage, symbol_of_local(local.getName(), file_id), &local)
      ->setVisibility(GlobalValue::HiddenVisibility);
}

/// Clang names values only because the front end knows some loads by their names. The other names would take room
/// and slow the host's optimiser, but sanitizers print them.
void drop_value_names(Module& host) {
  if (any_of(host, [](const Function& function) {
        return function.hasFnAttribute(Attribute::SanitizeAddress) ||
               function.hasFnAttribute(Attribute::SanitizeHWAddress) ||
               function.hasFnAttribute(Attribute::SanitizeMemory);
      }))
    return;
  for (Function& function : host) {
    for (Argument& argument : function.args()) argument.setName("");
    for (BasicBlock& block : function) {
      block.setName("");
      for (Instruction& instruction : block)
        if (!isa<LoadInst>(instruction)) instruction.setName("");
    }
  }
  host.getContext().setDiscardValueNames(true);
}

/// The files whose lines are kept only for messages, and whose names are relative to the working directory.
SetVector<DIFile*> files_in_working_directory(Module& host) {
  const NamedMDNode* const units = host.getNamedMetadata("llvm.dbg.cu");
  if (units == nullptr || units->getNumOperands() == 0 || !host.debug_compile_units().empty()) return {};
  const auto& unit = *cast<DICompileUnit>(units->getOperand(0));
  SetVector<DIFile*> files;
  files.insert(unit.getFile());
  for (Function& function : host) {
    if (const DISubprogram* source = function.getSubprogram()) files.insert(source->getFile());
    for (const Instruction& instruction : instructions(function))
      for (const DILocation* place = instruction.getDebugLoc(); place != nullptr; place = place->getInlinedAt())
        files.insert(place->getFile());
  }
  files.remove_if([&](const DIFile* file) { return file == nullptr || file->getDirectory() != unit.getDirectory(); });
  return files;
}

/// Without -g an object does not depend on the folder that it was built in, and so neither may its bitcode.
std::string write_bitcode(Module& host) {
  constexpr unsigned directory_operand = 1;
  const std::string source_name = host.getSourceFileName();
  host.setSourceFileName("");
  SmallVector<std::pair<DIFile*, MDString*>> directories;
  for (DIFile* file : files_in_working_directory(host)) {
    directories.emplace_back(file, file->getRawDirectory());
    file->replaceOperandWith(directory_operand, nullptr);
  }

  SmallVector<char, 0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(host);
  writer.writeStrtab();

  for (const auto [file, directory] : directories) file->replaceOperandWith(directory_operand, directory);
  host.setSourceFileName(source_name);
  return {bytes.begin(), bytes.end()};
}

void add_record(Module& host, StringRef record, StringRef file_id) {
  Constant* const bytes = ConstantDataArray::getString(host.getContext(), record, false);
  auto* const variable =
      new GlobalVariable(host, bytes->getType(), true, GlobalValue::PrivateLinkage, bytes, record_prefix + file_id);
  variable->setSection(saved_section_name(host.getTargetTriple()));
  variable->setAlignment(Align(1));
  variable->setMetadata(LLVMContext::MD_exclude, MDNode::get(host.getContext(), {}));
  GlobalValue::SanitizerMetadata unchecked;
  unchecked.NoAddress = unchecked.NoHWAddress = true;
  variable->setSanitizerMetadata(unchecked);
  appendToCompilerUsed(host, variable);
}

}  // namespace

std::string save_host_ir(Module& host, FileOptions options, ArrayRef<CallBase*> unfinished) {
  LLVMContext& context = host.getContext();
  drop_value_names(host);
  mark_uncontracted_functions(host);
  options.unfinished_kernels = unfinished.size();
  for (const auto [number, launch] : enumerate(unfinished))
    launch->setMetadata(
        unfinished_metadata,
        MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), number))));

  const SmallVector<Constant*> taken = address_taken_in(host);
  SmallVector<GlobalVariable*> unwritten, written;
  for (GlobalVariable* variable : reachable_local_variables(host, taken, unfinished))
    (is_never_written(*variable) ? unwritten : written).push_back(variable);

  Constant* const addresses = ConstantArray::get(ArrayType::get(PointerType::getUnqual(context), taken.size()), taken);
  auto* const list = new GlobalVariable(host, addresses->getType(), true, GlobalValue::PrivateLinkage, addresses,
                                        address_taken_symbol);
  for (GlobalVariable* variable : unwritten) variable->setConstant(true);
  const std::string bitcode = write_bitcode(host);
  for (GlobalVariable* variable : unwritten) variable->setConstant(false);
  list->eraseFromParent();
  for (const Constant* value : taken) value->removeDeadConstantUsers();

  std::string id;
  const std::string record = SavedFile::encode(options, bitcode, id);
  add_record(host, record, id);
  for (GlobalVariable* variable : written) add_hidden_symbol(*variable, id);
  return id;
}

StringRef saved_file_id(const Module& host) {
  for (const GlobalVariable& variable : host.globals())
    if (StringRef name = variable.getName(); name.consume_front(record_prefix)) return name;
  return "";
}

bool name_local_addresses(Module& host) {
  const StringRef id = saved_file_id(host);
  if (id.empty()) return false;
  const std::size_t before = host.alias_size();
  for (GlobalObject& object : host.global_objects())
    if (object.hasLocalLinkage() && (isa<Function>(object) || describes_class(object)) &&
        is_address_taken(object, true) && host.getNamedValue(symbol_of_local(object.getName(), id)) == nullptr)
      add_hidden_symbol(object, id);
  return host.alias_size() != before;
}

}  // namespace weft::compiler
