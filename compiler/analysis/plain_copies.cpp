#include "compiler/analysis/plain_copies.hpp"

#include "compiler/frontend/host_ir.hpp"
#include "compiler/ir/evolution.hpp"
#include "compiler/ir/importer.hpp"
#include "compiler/ir/optimiser.hpp"
#include "compiler/link/library.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/KnownBits.h>

namespace weft::compiler {
namespace {

/// Says that each `bool` holds 0 or 1, as Clang does only when it optimises.
void bound_booleans(Function& function) {
  for (LoadInst* load : all<LoadInst>(function))
    if (load->getType()->isIntegerTy(8) && load->hasOneUse() && isa<TruncInst>(load->user_back()) &&
        load->user_back()->getType()->isIntegerTy(1))
      load->setMetadata(LLVMContext::MD_range, MDBuilder(function.getContext()).createRange(APInt(8, 0), APInt(8, 2)));
}

/// Returns a copy of the probe in `module`, inlined and optimised.
Function& optimised_copy(Function& probe, Module& module) {
  Importer importer(module);
  Function& copy = importer.declare(probe);
  for (Function& function : module) {
    if (!importer.can_define(function)) continue;
    importer.define(function);
    stripDebugInfo(function);
    strip_host_ir(function);
    bound_booleans(function);
    function.addFnAttr(Attribute::AlwaysInline);
  }
  copy.setLinkage(GlobalValue::ExternalLinkage);
  for (Argument& parameter : copy.args()) parameter.addAttr(Attribute::NoAlias);
  Optimiser optimiser;
  optimiser.run(module, "function(sroa),always-inline,globaldce,function(sroa,early-cse)");
  // A constructor that calls the assignment operator inherits its test for self-assignment.
  for (ICmpInst* test : all<ICmpInst>(copy)) {
    const Value *const left = getUnderlyingObject(test->getOperand(0)), *const right =
                                                                            getUnderlyingObject(test->getOperand(1));
    if (test->isEquality() && isa<Argument>(left) && isa<Argument>(right) && left != right)
      replace(*test, ConstantInt::getBool(test->getType(), test->getPredicate() == CmpInst::ICMP_NE));
  }
  optimiser.run(copy, formatv("{0},{1},loop-mssa(licm,loop-rotate,indvars,loop-idiom,loop-deletion,loop-unroll-full),"
                              "sroa,gvn,{0},{1},dse,adce",
                              combine, tidy_branches)
                          .str());
  return copy;
}

class CopyJudge {
 public:
  explicit CopyJudge(Function& probe) : probe_(probe), loops_(DominatorTree(probe)), evolution_(probe, loops_) {}

  std::optional<std::string> effect_of(Instruction& instruction) {
    if (!instruction.mayHaveSideEffects() || isAssumeLikeIntrinsic(&instruction)) return std::nullopt;
    if (auto* store = dyn_cast<StoreInst>(&instruction); store != nullptr && store->isSimple()) {
      if (getUnderlyingObject(store->getValueOperand())->getName().starts_with("_ZTV")) return std::nullopt;
      Value* const destination = store->getPointerOperand();
      return effect_of_write(destination, right_bits(store->getValueOperand(), destination).isAllOnes());
    }
    if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      const auto* const copy = dyn_cast<MemTransferInst>(block);
      return effect_of_write(block->getRawDest(),
                             copy != nullptr && is_same_member(copy->getRawSource(), block->getRawDest()));
    }
    const auto* const call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr) return "makes an atomic or volatile access";
    if (callee_of(*call) == nullptr) return "calls a function through a pointer";
    const StringRef callee = callee_name(*call);
    if (is_deallocation(callee)) return "frees memory";
    return "calls '" + demangle(callee) +
           (callee_of(*call)->isDeclaration() ? "', which this file does not define" : "'");
  }

 private:
  Value* base_of(Value* address) {
    const auto* const base = dyn_cast<SCEVUnknown>(evolution_->getPointerBase(evolution_->getSCEV(address)));
    return base != nullptr ? base->getValue() : nullptr;
  }

  /// Whether `source` is in either object at the offset that `destination` has in the copy.
  bool is_same_member(Value* source, Value* destination) {
    const auto offset_of = [&](Value* address) { return evolution_->removePointerBase(evolution_->getSCEV(address)); };
    return isa_and_present<Argument>(base_of(source)) && offset_of(source) == offset_of(destination);
  }

  /// Returns the bits of a stored value that are the original's, or that the copy has already, as beside a bit-field.
  APInt right_bits(Value* value, Value* destination) {
    using namespace PatternMatch;
    const DataLayout& layout = probe_.getDataLayout();
    const auto width = static_cast<unsigned>(layout.getTypeSizeInBits(value->getType()));
    Value *left = nullptr, *right = nullptr;
    const APInt* mask = nullptr;
    if (match(value, m_Load(m_Value(left))) && is_same_member(left, destination)) return APInt::getAllOnes(width);
    if (!value->getType()->isIntegerTy()) return APInt::getZero(width);
    if (match(value, m_And(m_Value(left), m_APInt(mask)))) return right_bits(left, destination) & *mask;
    if (!match(value, m_Or(m_Value(left), m_Value(right)))) return APInt::getZero(width);
    return (right_bits(left, destination) & computeKnownBits(right, layout).Zero) |
           (right_bits(right, destination) & computeKnownBits(left, layout).Zero);
  }

  std::optional<std::string> effect_of_write(Value* destination, bool copies) {
    if (isa_and_present<AllocaInst>(base_of(destination))) return std::nullopt;
    if (base_of(destination) != probe_.getArg(0)) return "changes something outside the object";
    if (probe_.arg_size() == 1) return "changes the object";
    if (copies) return std::nullopt;
    return "sets a member in another way than by copying it";
  }

  Function& probe_;
  LoopInfo loops_;
  Evolution evolution_;
};

}  // namespace

std::optional<std::string> find_effect_beyond_copy(Function& probe) {
  Module module("probe", probe.getContext());
  module.setDataLayout(probe.getDataLayout());
  module.setTargetTriple(probe.getParent()->getTargetTriple());
  Function& optimised = optimised_copy(probe, module);
  CopyJudge judge(optimised);
  const bool can_return = !all<ReturnInst>(optimised).empty();
  for (BasicBlock& block : optimised) {
    if (can_return && isa<UnreachableInst>(block.getTerminator())) continue;  // It reports a failed assertion.
    for (Instruction& instruction : block)
      if (std::optional<std::string> effect = judge.effect_of(instruction)) return effect;
  }
  return std::nullopt;
}

}  // namespace weft::compiler
