#include "compiler/frontend/import.hpp"

#include "compiler/frontend/argument_type.hpp"
#include "compiler/frontend/ast/annotations.hpp"
#include "compiler/frontend/ast/system_headers.hpp"
#include "compiler/frontend/cuda_variables.hpp"
#include "compiler/frontend/host_ir.hpp"
#include "compiler/frontend/import_variables.hpp"
#include "compiler/frontend/indirect_calls.hpp"
#include "compiler/frontend/recognise.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/importer.hpp"
#include "compiler/ir/source_location.hpp"
#include "compiler/lower/heap_calls.hpp"
#include "contract/kernel.hpp"

#include <llvm/Analysis/LoopInfo.h>

namespace weft::compiler {
namespace {

/// A data layout whose sizes and offsets every host and target shares. It lists no native 8-bit integer.
constexpr StringLiteral neutral_layout = "e-i64:64-i128:128-f80:128-v16:16-v32:32-n16:32:64";

/// Returns the function that the user launched, by following the last call in each of Weft's wrappers.
Function& user_function(Function& wrapper) {
  const SmallVector<CallBase*> calls = all<CallBase>(wrapper);
  for (const CallBase* call : reverse(calls)) {
    Function* const callee = callee_of(*call);
    if (callee == nullptr || callee->isIntrinsic() || callee->getName().starts_with("__")) continue;
    const bool is_wrapper = is_weft_internal(callee->getName()) && !is_standard_kernel(callee->getName());
    return is_wrapper ? user_function(*callee) : *callee;
  }
  return wrapper;
}

/// Whether the `kernel` builtin that takes this entry gives it a name, in its fourth argument.
bool is_exported(const Function& entry) {
  return any_of(entry.users(), [](const User* user) {
    const auto* const launch = dyn_cast<CallBase>(user);
    return launch != nullptr && launch->arg_size() > 3 && constant_string(launch->getArgOperand(3));
  });
}

bool reaches_host_memory(Function& entry) {
  return any_of(all<CallBase>(entry), [](const CallBase* call) {
    return callee_name(*call) == "_ZN4weft6detail7builtin17reach_host_memoryEv";
  });
}

/// Removes the loop metadata that disables unrolling.
void allow_unrolling(Function& function) {
  for (BasicBlock& block : function) {
    Instruction& branch = *block.getTerminator();
    MDNode* const hints = branch.getMetadata(LLVMContext::MD_loop);
    if (findOptionMDForLoopID(hints, "llvm.loop.unroll.disable") != nullptr)
      branch.setMetadata(LLVMContext::MD_loop, nullptr);
  }
}

/// Names would make the kernel's code depend on how the source spells its variables.
void drop_value_names(Function& function) {
  for (BasicBlock& block : function) {
    block.setName("");
    for (Instruction& instruction : block) instruction.setName("");
  }
}

/// Whether the function is among the `limited` ones of a `contraction_annotation`.
bool limits_contraction(const Function& function, StringRef limited) {
  const DISubprogram* const source = function.getSubprogram();
  return limited.contains(source != nullptr ? frontend::body_key(source->getFilename(), source->getScopeLine())
                                            : frontend::body_key());
}

/// Keeps of each global only what a kernel needs, so that the module does not depend on the rest of the file.
void describe_globals(Module& module, const Importer& importer) {
  SmallVector<GlobalVariable*> literals;
  for (GlobalVariable& copy : module.globals()) {
    if (copy.getName().starts_with(".str")) literals.push_back(&copy);
    const GlobalVariable* const original = importer.source_of(copy);
    if (original == nullptr) continue;
    const bool is_mutable = copy.hasAttribute(mutable_attribute);
    copy.setAttributes({});
    if (is_mutable) copy.addAttribute(mutable_attribute);
    if (!original->hasGlobalUnnamedAddr() && !original->isThreadLocal())
      copy.addAttribute(host_symbol_attribute, original->getName());
  }
  for (GlobalVariable* literal : literals) literal->setName("");
  for (const auto [number, literal] : enumerate(literals)) literal->setName(".str." + Twine(number));
}

}  // namespace

bool is_optional(const Function& host_entry) {
  return StringRef(demangle(host_entry.getName())).contains("weft::detail::stdpar::");
}

bool has_debug_information(const Module& host) { return !host.debug_compile_units().empty(); }

KernelSource CxxFrontEnd::import_kernel(Function& host_entry, std::uint64_t argument_bytes,
                                        std::uint64_t argument_alignment) {
  const Function& launched = user_function(host_entry);
  KernelInfo info;
  info.name = readable_name(launched.getSubprogram(), launched.getName());
  info.host = host_.getTargetTriple().str();
  info.given_bytes = info.argument_bytes = argument_bytes;
  info.argument_alignment = argument_alignment;
  info.is_exported = is_exported(host_entry);
  info.host_access.is_enabled = !info.is_exported && reaches_host_memory(host_entry);
  info.host_access.is_optional = is_optional(host_entry);
  KernelSource source{save_kernel(*import(host_entry, info))};
  if (options_.for_debugger) {
    info.has_debug_information = true;
    source.debuggable = save_kernel(*import(host_entry, info));
  }
  return source;
}

std::unique_ptr<Module> CxxFrontEnd::import(Function& host_entry, const KernelInfo& info) {
  auto module = std::make_unique<Module>("kernel", host_.getContext());
  module->setDataLayout(neutral_layout);
  // Tells the optimiser which C library the calls are to, so that it can fold them.
  module->setTargetTriple(Triple("x86_64-unknown-linux-gnu"));
  store_facts(*module, info);
  store_facts(*module, argument_layout_of(host_entry));

  Importer importer(*module);
  if (info.has_debug_information) importer.keep_debug_records();
  Function& entry = importer.declare(host_entry);
  const Function& launched = importer.declare(user_function(host_entry));
  const StringRef uncontracted = annotation_of(host_entry, frontend::contraction_annotation);
  lines_.set_system_headers(annotation_of(host_entry, frontend::system_headers_annotation));
  const auto recognise = [&](Function& function) {
    strip_host_ir(function);
    recognise_kernel_library(function, host_);
    recognise_cuda_variables(function);
    recognise_c_library(function);
    recognise_heap_globals(function);
  };
  IndirectCalls indirect_calls(host_, info.host_access.is_enabled ? callees_with_heap_ : callees_, *module, importer,
                               recognise);
  const auto define = [&](Function& function) {
    importer.define(function);
    info.has_debug_information ? debug_information_.convert(function) : lines_.convert(function);
    skip_static_initialisers(function, importer);
    recognise(function);
    drop_dead_branches(function);  // Code for the host alone is then never imported.
    fail_at_library_writes(function, importer);
    indirect_calls.rewrite(function);
    drop_value_names(function);
    if (options_.host_never_unrolls) allow_unrolling(function);
    if (limits_contraction(function, uncontracted)) function.addFnAttr(uncontracted_attribute);
    if (&function == &launched) function.addFnAttr(launched_attribute);
  };
  define(entry);
  // Defining a function appends those that it names, and may give an earlier one its first use.
  for (bool found = true; std::exchange(found, false);) {
    for (Function& function : *module) {
      if (!importer.can_define(function) || !function.isConstantUsed()) continue;
      define(function);
      found = true;
    }
    found |= indirect_calls.add_cases();
  }
  describe_globals(*module, importer);
  describe_host_variables(*module, importer, user_function(host_entry));
  entry.setName(image::entry_symbol);
  entry.setLinkage(GlobalValue::ExternalLinkage);
  return module;
}

}  // namespace weft::compiler
