#include "compiler/passes/extract.hpp"

#include "compiler/frontend/annotations.hpp"
#include "compiler/passes/address_spaces.hpp"
#include "compiler/passes/contraction.hpp"
#include "compiler/passes/host_ir.hpp"
#include "compiler/passes/inliner.hpp"
#include "compiler/passes/math_functions.hpp"
#include "compiler/passes/recognise.hpp"
#include "image/kernel.hpp"

namespace weft::compiler {
namespace {

/// Every host and target agrees with this on sizes and offsets. It admits no 8-bit arithmetic.
constexpr StringLiteral neutral_layout = "e-i64:64-i128:128-f80:128-v16:16-v32:32-n16:32:64";

/// The user's function: the last that Weft's wrappers call.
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

Type* argument_type(Function& host_entry) {
  for (const AllocaInst* variable : all<AllocaInst>(host_entry))
    if (variable->getAllocatedType()->isStructTy()) return variable->getAllocatedType();
  return Type::getInt8Ty(host_entry.getContext());
}

}  // namespace

ExtractedKernel extract_kernel(Function& host_entry, std::uint64_t argument_bytes, ArrayRef<GlobalVariable*> escaping,
                               const SourceMap& sources, Optimiser& optimiser) {
  Module& host = *host_entry.getParent();
  auto module = std::make_unique<Module>("kernel", host.getContext());
  module->setDataLayout(neutral_layout);
  // Tells the optimiser which C library the calls are to, so that it can fold them.
  module->setTargetTriple(Triple("x86_64-unknown-linux-gnu"));

  Importer importer(*module);
  Function& host_kernel = user_function(host_entry);
  Function& entry = importer.declare(host_entry);
  const Function& kernel = importer.declare(host_kernel);

  const auto imported = [&](Function& function) {
    strip_host_ir(function);
    allow_contraction(function);
    // Before tidying, which could merge two calls of `shared`.
    recognise_kernel_library(function, host);
    recognise_c_library(function);
    optimiser.run(function, "sroa");
    recognise_failures(function);
    optimiser.tidy(function);
  };
  const StringRef uncontracted = annotation_of(host_entry, frontend::contraction_annotation);
  const auto finished = [&](Function& function) {
    honour_contraction_pragmas(function, uncontracted);
    fold_long_double_calls(function);
    if (&function == &kernel) mark_restricted_inputs(function);
  };
  Inliner(importer, optimiser, {imported, finished}).define(entry);

  std::vector<ProgramVariable> variables = find_variables(entry, importer, argument_bytes);
  for (GlobalVariable* constant : escaping) variables.push_back(as_variable(*constant, argument_bytes));
  bind_variables(variables, importer, [&](IRBuilderBase&) { return entry.getArg(0); });

  entry.setName(image::entry_symbol);
  entry.setLinkage(GlobalValue::ExternalLinkage);
  // Lets the optimiser read the block in place, and not a copy of it.
  entry.addParamAttr(0, Attribute::NoAlias);
  entry.addParamAttr(0, Attribute::ReadOnly);
  optimiser.run(*module, "globaldce");
  return {std::move(module), sources.name_of(host_kernel), argument_type(host_entry), argument_bytes,
          std::move(variables)};
}

}  // namespace weft::compiler
