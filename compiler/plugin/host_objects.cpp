#include "compiler/plugin/host_objects.hpp"

#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/plugin/object_descriptors.hpp"

namespace weft::compiler {
namespace {

/// Returns the host storage of a program variable: its initial value, followed by a pointer for the runtime's use.
GlobalVariable* storage_of(GlobalVariable& variable) {
  if (!variable.isConstant()) return &variable;
  Module& host = *variable.getParent();
  const std::string name = ("weft.constant." + variable.getName()).str();
  if (GlobalVariable* known = host.getNamedGlobal(name)) return known;
  Constant* const null = ConstantPointerNull::get(PointerType::getUnqual(host.getContext()));
  Constant* const value = ConstantStruct::getAnon({variable.getInitializer(), null});
  if (!variable.hasLocalLinkage()) return define_once(host, name, value, false);
  return new GlobalVariable(host, value->getType(), false, GlobalValue::PrivateLinkage, value, name);
}

Constant* variable_entry(Constant* address, std::uint64_t bytes) {
  return ConstantStruct::getAnon({address, ConstantInt::get(Type::getInt64Ty(address->getContext()), bytes)});
}

GlobalValue& address_table(Module& host, ArrayRef<std::string> symbols) {
  const auto addresses =
      map_to_vector(symbols, [&](const std::string& symbol) -> Constant* { return host.getNamedValue(symbol); });
  return *cast<GlobalValue>(private_array(host, addresses, address_table_symbol));
}

}  // namespace

GlobalVariable* define_once(Module& host, const Twine& name, Constant* value, bool constant) {
  auto* variable = new GlobalVariable(host, value->getType(), constant, GlobalValue::LinkOnceODRLinkage, value, name);
  variable->setVisibility(GlobalValue::HiddenVisibility);
  variable->setAlignment(Align(8));
  if (host.getTargetTriple().supportsCOMDAT()) variable->setComdat(host.getOrInsertComdat(variable->getName()));
  GlobalValue::SanitizerMetadata unchecked;
  unchecked.NoAddress = unchecked.NoHWAddress = true;
  variable->setSanitizerMetadata(unchecked);
  return variable;
}

Constant* list_host_objects(Module& host, const CompiledKernel& compiled) {
  SmallVector<Constant*> entries;
  for (const ProgramVariable& variable : compiled.variables)
    entries.push_back(variable_entry(storage_of(*host.getNamedGlobal(variable.host_symbol)), variable.bytes));
  ObjectDescriptors descriptors(host, compiled.host_variables);
  for (const ImplicitArgument& object : compiled.host_objects) {
    const bool is_table = object.host_symbol == address_table_symbol;
    GlobalValue& named =
        is_table ? address_table(host, compiled.tabled_addresses) : *host.getNamedValue(object.host_symbol);
    const std::uint64_t bytes = is_table ? 8 * compiled.tabled_addresses.size() : object.host_bytes;
    entries.push_back(variable_entry(object.kind == ImplicitKind::host_address
                                         ? &named
                                         : descriptors.add(named, bytes, object.kind == ImplicitKind::host_constant),
                                     bytes));
  }
  descriptors.finish();
  return entries.empty() ? nullptr : private_array(host, entries, "weft.variables");
}

}  // namespace weft::compiler
