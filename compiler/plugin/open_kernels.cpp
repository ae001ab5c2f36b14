#include "compiler/plugin/open_kernels.hpp"

#include "compiler/link/program/protocol.hpp"
#include "compiler/link/program/symbols.hpp"
#include "compiler/plugin/launches.hpp"

namespace weft::compiler {
namespace {

bool is_missing(const Diagnostic& error) { return !error.missing_symbol.empty(); }

/// A function without a body may seem to write or keep any variable whose address it is given.
bool may_be_due_to_missing_body(const Diagnostic& error) {
  return StringRef(error.message).contains("global_variable");
}

/// The host's copy of the kernel is dropped, so the object would not ask the linker for what only the kernel needs.
/// A symbol without a relocation pulls a member out of an archive, and is no error if it stays undefined.
void ask_linker_for(Module& host, StringRef name) {
  // WebAssembly's symbols have types, so there the link step asks for them.
  if (host.getTargetTriple().isWasm()) return;
  const GlobalValue* const declared = host.getNamedValue(name);
  if (declared == nullptr || !declared->isDeclaration() || declared->hasExternalWeakLinkage() ||
      name.find_first_of("\"\\\n@") != StringRef::npos)
    return;
  host.appendModuleInlineAsm(".globl \"" + linker_name(name, host) + "\"");
}

}  // namespace

bool is_open(const CompiledKernel& compiled) { return any_of(compiled.diagnostics.errors, is_missing); }

bool is_unfinished(const CompiledKernel& compiled) {
  // A module holds no function of the host's, so an exported kernel is never handed another file's.
  return is_open(compiled) || (compiled.may_gain_callees && !compiled.kernel.is_exported);
}

Diagnostics compile_time_diagnostics(const CompiledKernel& compiled) {
  Diagnostics kept = compiled.diagnostics;
  if (!is_open(compiled)) return kept;
  kept.remarks.clear();
  std::erase_if(kept.errors,
                [](const Diagnostic& error) { return is_missing(error) || may_be_due_to_missing_body(error); });
  return kept;
}

GlobalVariable& leave_to_link_step(Module& host, StringRef symbol, const CompiledKernel& compiled,
                                   GlobalVariable* image) {
  if (image != nullptr) {
    // weft++ looks for this text in a linker's output, which may have no symbols, to learn that there is work to do.
    SmallVector<Constant*> members = kernel_members(*image, compiled);
    members.push_back(ConstantDataArray::getString(host.getContext(), link_protocol::kernel_symbol_prefix));
    return define_kernel_symbol(host, symbol, members, GlobalValue::WeakAnyLinkage);
  }
  for (const Diagnostic& error : compiled.diagnostics.errors)
    if (is_missing(error)) ask_linker_for(host, error.missing_symbol);
  Type* const members = ArrayType::get(PointerType::getUnqual(host.getContext()), 3);
  auto& kernel = *new GlobalVariable(host, members, false, GlobalValue::ExternalLinkage, nullptr, symbol);
  // A hidden symbol that stays undefined is an error even in a shared library.
  kernel.setVisibility(GlobalValue::HiddenVisibility);
  return kernel;
}

}  // namespace weft::compiler
