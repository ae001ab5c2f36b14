#include "compiler/emit/machine.hpp"

#include "compiler/ir/kernel_module.hpp"
#include "contract/kernel.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/MC/TargetRegistry.h>

namespace weft::compiler {
namespace {

std::unique_ptr<TargetMachine> create_machine(const MachineSpec& spec) {
  if (spec.triple.empty()) return nullptr;
  const Triple triple(spec.triple);
  std::string error;
  const llvm::Target* const back_end = TargetRegistry::lookupTarget(triple, error);
  if (back_end == nullptr)
    reportFatalUsageError("weft: this LLVM was built without a back end that kernels need: " + Twine(error));
  return std::unique_ptr<TargetMachine>(
      back_end->createTargetMachine(triple, spec.chip, spec.features, {}, Reloc::PIC_, std::nullopt,
                                    spec.optimises ? CodeGenOptLevel::Aggressive : CodeGenOptLevel::None));
}

}  // namespace

Machine& Machine::get(const MachineSpec& spec) {
  thread_local std::map<MachineSpec, Machine> machines;
  return machines.try_emplace(spec, spec).first->second;
}

Machine::Machine(const MachineSpec& spec)
    : machine_(create_machine(spec)), optimiser_(machine_.get(), spec.vectorises) {}

void Machine::adopt(Module& module) const {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
}

std::string Machine::emit(Module& module, CodeGenFileType kind, std::unique_ptr<legacy::PassManager> passes) {
  unsigned number = 0;
  for (GlobalValue& value : module.global_values())
    if (value.hasLocalLinkage() && !value.getName().starts_with(image::entry_symbol))
      value.setName("weft_" + Twine(isa<Function>(value) ? "function_" : "data_") + Twine(number++));

  SmallString<0> output;
  raw_svector_ostream stream(output);
  machine_->addPassesToEmitFile(*passes, stream, nullptr, kind);
  passes->run(module);
  passes.reset();  // Destroying the passes flushes the stream.
  return std::string(output);
}

void adopt_machine(Module& module) {
  Machine::of(module).adopt(module);
  for (Function& function : module) stripDebugInfo(function);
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
  // The new entry has `noalias` now. Left on the body, inlining would turn it into alias scopes on every access.
  body.removeParamAttr(0, Attribute::NoAlias);

  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", &entry));
  InlineFunctionInfo info;
  InlineFunction(*build(builder, body), info);
  body.eraseFromParent();
  return entry;
}

}  // namespace weft::compiler
