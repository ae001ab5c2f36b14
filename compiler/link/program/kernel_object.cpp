#include "compiler/link/program/kernel_object.hpp"

#include "compiler/link/program/merge.hpp"
#include "compiler/link/program/symbols.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace weft::compiler {
namespace {

void replace_with_declaration(GlobalValue& definition) {
  GlobalValue& declaration = declare_like(definition);
  declaration.takeName(&definition);
  if (!definition.hasLocalLinkage()) declaration.setVisibility(definition.getVisibility());
  definition.replaceAllUsesWith(&declaration);
  definition.eraseFromParent();
}

/// Gives what was internal the symbol that its own object has for it, if it has any.
void name_locals(Module& host) {
  for (GlobalObject& object : host.global_objects()) {
    const MDNode* const symbol = object.getMetadata(local_symbol_metadata);
    if (symbol == nullptr || object.hasPrivateLinkage()) continue;
    object.setName(cast<MDString>(symbol->getOperand(0))->getString());
    object.setLinkage(GlobalValue::LinkOnceODRLinkage);
    object.setVisibility(GlobalValue::HiddenVisibility);
  }
}

void refer_to_program(Module& host, const Program& program) {
  const auto is_in_program = [&](const GlobalValue& value) {
    return !value.hasLocalLinkage() && program.defines(linker_name(value.getName(), host));
  };
  for (GlobalIFunc& chosen : make_early_inc_range(host.ifuncs())) replace_with_declaration(chosen);
  for (GlobalAlias& alias : make_early_inc_range(host.aliases())) {
    if (is_in_program(alias)) {
      replace_with_declaration(alias);
    } else {
      alias.replaceAllUsesWith(alias.getAliasee());
      alias.eraseFromParent();
    }
  }
  for (GlobalObject* object : to_vector(make_pointer_range(host.global_objects()))) {
    const StringRef name = object->getName();
    if (object->hasLocalLinkage() || name.starts_with("weft.") || name.starts_with("llvm.")) continue;
    if (object->isDeclarationForLinker() || is_in_program(*object)) {
      replace_with_declaration(*object);
      continue;
    }
    object->setLinkage(GlobalValue::LinkOnceODRLinkage);
    if (host.getTargetTriple().supportsCOMDAT()) object->setComdat(host.getOrInsertComdat(name));
  }
  // Code that the host has dropped may name what no file defines, and must not change what the link needs.
  for (GlobalObject& object : host.global_objects())
    if (object.isDeclaration() && !object.getName().starts_with("llvm.") && !is_in_program(object))
      object.setLinkage(GlobalValue::ExternalWeakLinkage);
}

/// Removes the intrinsics that only other passes of the host's pipeline can lower.
void drop_instrumentation(Function& function) {
  for (IntrinsicInst* call : all<IntrinsicInst>(function)) {
    if (isa<InstrProfInstBase>(call)) {
      call->eraseFromParent();
    } else if (is_contained({Intrinsic::type_test, Intrinsic::public_type_test}, call->getIntrinsicID())) {
      replace(*call, ConstantInt::getTrue(function.getContext()));
    }
  }
}

void drop_unused_and_lower(Module& host, TargetMachine& machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, "globaldce,default<O0>"));
  passes.run(host, modules);
}

Expected<std::unique_ptr<TargetMachine>> host_machine(const Triple& host) {
  std::string problem;
  const llvm::Target* const back_end = TargetRegistry::lookupTarget(host, problem);
  if (back_end == nullptr) return createStringError(problem);
  TargetOptions options;
  options.UseInitArray = options.FunctionSections = options.DataSections = true;
  if (host.isWasm()) {
    options.ExceptionModel = ExceptionHandling::Wasm;
    // The back end has no other way to be told. Setting the value is not an occurrence, so the cache stays on.
    *static_cast<cl::opt<bool>*>(cl::getRegisteredOptions().lookup("wasm-enable-eh")) = true;
  }
  return std::unique_ptr<TargetMachine>(back_end->createTargetMachine(
      host, "", "", options, host.isWasm() ? Reloc::Static : Reloc::PIC_, std::nullopt, CodeGenOptLevel::None));
}

}  // namespace

Expected<std::string> compile_kernel_object(Module& host, const Program& program) {
  Expected<std::unique_ptr<TargetMachine>> machine = host_machine(host.getTargetTriple());
  if (!machine) return machine.takeError();
  StripDebugInfo(host);
  name_locals(host);
  refer_to_program(host, program);
  for (Function& function : host) drop_instrumentation(function);
  drop_unused_and_lower(host, **machine);

  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  (*machine)->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile);
  passes.run(host);
  return object.str().str();
}

}  // namespace weft::compiler
