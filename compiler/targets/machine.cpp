#include "compiler/targets/machine.hpp"

#include "compiler/passes/importer.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/shared_memory.hpp"
#include "compiler/passes/unroll.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>

namespace weft::compiler {
namespace {

constexpr std::uint32_t most_static_shared_bytes = 48 * 1024;

std::unique_ptr<TargetMachine> create_machine(const Triple& triple, StringRef chip, StringRef features,
                                              CodeGenOptLevel level) {
  std::string error;
  const llvm::Target* const back_end = TargetRegistry::lookupTarget(triple, error);
  if (back_end == nullptr)
    reportFatalUsageError("weft: this LLVM was built without a back end that kernels need: " + Twine(error));
  return std::unique_ptr<TargetMachine>(
      back_end->createTargetMachine(triple, chip, features, {}, Reloc::PIC_, std::nullopt, level));
}

}  // namespace

Machine::Machine(const Triple& triple, StringRef chip, StringRef features, bool vectorise, CodeGenOptLevel level)
    : machine_(create_machine(triple, chip, features, level)), optimiser_(machine_.get(), vectorise) {}

void Machine::adopt(Module& module) const {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
  for (Function& function : module) stripDebugInfo(function);
}

std::string Machine::emit(Module& module, CodeGenFileType kind, std::unique_ptr<legacy::PassManager> passes) {
  unsigned number = 0;
  for (GlobalValue& value : module.global_values())
    if (value.hasLocalLinkage())
      value.setName("weft_" + Twine(isa<Function>(value) ? "function_" : "data_") + Twine(number++));

  // Clang's own check is off in release builds, and a back end may turn broken IR into wrong code.
  if (verifyModule(module, &errs()))
    reportFatalInternalError("weft: a kernel's IR is broken, which is a fault in Weft");

  SmallString<0> output;
  raw_svector_ostream stream(output);
  machine_->addPassesToEmitFile(*passes, stream, nullptr, kind);
  passes->run(module);
  passes.reset();  // They flush the stream as they go.
  return std::string(output);
}

Function& wrap_entry(Module& module, FunctionType* type,
                     function_ref<CallInst*(IRBuilderBase&, Function& body)> build) {
  Function& body = entry_of(module);
  body.setName("");
  Function& entry = *Function::Create(type, GlobalValue::ExternalLinkage, image::entry_symbol, module);
  entry.setConvergent();
  entry.setDoesNotThrow();
  entry.addParamAttr(0, Attribute::NoAlias);
  entry.addParamAttr(0, Attribute::ReadOnly);
  // The new entry says this now. Left here, it would become alias scopes on every access.
  body.removeParamAttr(0, Attribute::NoAlias);

  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &entry));
  InlineFunctionInfo info;
  InlineFunction(*build(builder, body), info);
  body.eraseFromParent();
  return entry;
}

void place_shared_memory(Function& entry, unsigned subgroup_size, image::Variant& variant) {
  Module& module = *entry.getParent();
  size_subgroup_arrays(module, subgroup_size);
  variant.shared_bytes = static_shared_bytes(module);
  if (variant.shared_bytes <= most_static_shared_bytes) return;
  auto* const arena = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                         GlobalValue::ExternalLinkage, nullptr, "weft_shared_arena", nullptr,
                                         GlobalValue::NotThreadLocal, shared_space);
  arena->setAlignment(Align(1024));
  variant.launch_shared_bytes =
      pack_shared_memory(entry, ConstantExpr::getAddrSpaceCast(arena, PointerType::getUnqual(module.getContext())));
}

void optimise_for_gpu(Module& module, Optimiser& optimiser) {
  // Spaces come first: any other pass would fold the casts away, and alias analysis needs them.
  optimiser.run(module,
                "function(infer-address-spaces,sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
                "loop-simplify,lcssa,loop(loop-rotate))");
  for (Function& function : module)
    if (!function.isDeclaration()) choose_unrolling(function, true);
  optimiser.run(module, "default<O3>");
}

}  // namespace weft::compiler
