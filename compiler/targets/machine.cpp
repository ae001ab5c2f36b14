#include "compiler/targets/machine.hpp"

#include "compiler/passes/importer.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/shared_memory.hpp"
#include "compiler/passes/unroll.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InlineAsm.h>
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

bool may_become_shift(const Instruction& instruction) {
  return instruction.isShift() || isa<IntrinsicInst>(instruction) ||
         is_contained<unsigned>({Instruction::Mul, Instruction::UDiv, Instruction::SDiv}, instruction.getOpcode());
}

/// LLVM 22's x86 back end swaps `x >> 32 == (x & 1)` and `x == rotate(x, 32)`, which agree only if 32 divides the
/// width. So an odd width's shifts pass through an xor with a zero that it cannot see.
void hide_odd_shifts(Function& function) {
  for (Instruction* shift : all<Instruction>(function)) {
    Type* const type = shift->getType();
    if (!type->isIntegerTy() || isPowerOf2_32(type->getIntegerBitWidth()) || !may_become_shift(*shift)) continue;
    IRBuilder<> builder(shift->getNextNode());
    Type* const word = builder.getInt32Ty();
    Value* const zero = builder.CreateCall(InlineAsm::get(FunctionType::get(word, word, false), "", "=r,0", false),
                                           builder.getInt32(0));
    Value* const hidden = builder.CreateXor(shift, builder.CreateZExtOrTrunc(zero, type));
    shift->replaceUsesWithIf(hidden, [&](const Use& use) { return use.getUser() != hidden; });
  }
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

  if (machine_->getTargetTriple().isX86()) for_each(module, hide_odd_shifts);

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
