#include "compiler/targets/cuda/foldables.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/optimise/argument_loads.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

namespace weft::compiler {
namespace {

using image::Foldable;

/// The driver would take seconds over a larger kernel, and a program waits for that as it exits.
constexpr unsigned max_instructions = 4000;
constexpr std::size_t max_foldables = 32;

std::optional<Foldable> foldable_of(const Instruction& value) {
  using namespace Intrinsic;
  constexpr ID registers[] = {nvvm_read_ptx_sreg_ntid_x,   nvvm_read_ptx_sreg_ntid_y,   nvvm_read_ptx_sreg_ntid_z,
                              nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y, nvvm_read_ptx_sreg_nctaid_z};
  if (const auto* const call = dyn_cast<IntrinsicInst>(&value)) {
    const auto index = static_cast<std::uint32_t>(find(registers, call->getIntrinsicID()) - registers);
    if (index == std::size(registers)) return std::nullopt;
    return Foldable{index < 3 ? Foldable::Kind::group_size : Foldable::Kind::group_count, index % 3};
  }
  const std::optional<std::uint32_t> offset = argument_offset_of(value);
  if (!offset || none_of(std::array{8, 16, 32, 64}, [&](int bits) { return value.getType()->isIntegerTy(bits); }))
    return std::nullopt;
  return Foldable{Foldable::Kind::argument, *offset, value.getType()->getIntegerBitWidth() / 8};
}

bool is_arithmetic(const Instruction& value) {
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, MinMaxIntrinsic>(value);
}

/// Whether an integer, or one that is computed from it, is a divisor or has a use in a loop.
bool gains_from_folding(Instruction& source, const LoopInfo& loops) {
  SetVector<Instruction*> values(from_range, std::array{&source});
  for (std::size_t next = 0; next < values.size(); ++next) {
    for (const Use& use : values[next]->uses()) {
      auto* const user = cast<Instruction>(use.getUser());
      if (user->isIntDivRem() && use.getOperandNo() == 1) return true;
      if (!is_arithmetic(*user) || !user->getType()->isIntegerTy()) continue;
      if (loops.getLoopFor(user->getParent()) != nullptr) return true;
      values.insert(user);
    }
  }
  return false;
}

/// Whether the driver could get another result for the instruction than the hardware does.
bool is_approximate(const Instruction& instruction) {
  if (!instruction.getType()->isFPOrFPVectorTy()) return false;
  const auto* const call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr)
    return instruction.getOpcode() == Instruction::FDiv &&
           (instruction.hasApproxFunc() || instruction.hasAllowReciprocal());
  return !isa<IntrinsicInst>(call) || call->getCalledFunction()->isTargetIntrinsic() || call->hasApproxFunc();
}

/// Whether the driver could come to know an operand of an approximate instruction. A loop's variables count as known if
/// they start so, since it may unroll the loop.
bool could_fold_approximation(Function& entry, const LoopInfo& loops, const std::set<Foldable>& foldables) {
  SmallPtrSet<const Value*, 32> known;
  const auto is_known = [&](const Value* value) { return isa<Constant>(value) || known.contains(value); };
  const auto folds = [&](const Instruction& each) {
    if (const std::optional<Foldable> foldable = foldable_of(each)) return foldables.contains(*foldable);
    if (const auto* call = dyn_cast<CallInst>(&each)) return !call->arg_empty() && all_of(call->args(), is_known);
    if (isa<PHINode>(each) && loops.isLoopHeader(each.getParent())) return any_of(each.operands(), is_known);
    return (isa<PHINode>(each) || is_arithmetic(each)) && all_of(each.operands(), is_known);
  };
  for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry))
    for (const Instruction& each : *block)
      if (folds(each) && known.insert(&each).second && is_approximate(each)) return true;
  return false;
}

/// Whether the call is assembly with a product that is left for the driver to fuse, as those of `half` are.
bool has_fusable_product(const CallInst* call) {
  if (!call->isInlineAsm()) return false;
  const StringRef text = cast<InlineAsm>(call->getCalledOperand())->getAsmString();
  return text.contains("mul.f") || text.contains("mul.bf");
}

}  // namespace

void find_foldables(Function& entry, const KernelInfo& info, image::Variant& variant) {
  if (entry.getParent()->getInstructionCount() > max_instructions || any_of(all<CallInst>(entry), has_fusable_product))
    return;
  const DominatorTree dominators(entry);
  const LoopInfo loops(dominators);
  std::set<Foldable> found;
  for (Instruction& value : instructions(entry)) {
    const std::optional<Foldable> foldable = foldable_of(value);
    if (!foldable) continue;
    const auto holds_it = [&](const image::Resource& slot) { return foldable->offset - slot.offset < sizeof(void*); };
    if (foldable->kind == Foldable::Kind::argument &&
        (foldable->offset >= info.given_bytes || any_of(variant.resources, holds_it)))
      continue;
    if (gains_from_folding(value, loops)) found.insert(*foldable);
  }
  if (found.size() <= max_foldables && !could_fold_approximation(entry, loops, found))
    variant.foldables.assign(found.begin(), found.end());
}

void mark_foldables(Function& entry, const image::Variant& variant) {
  for (Instruction* value : all<Instruction>(entry)) {
    const auto listed = find(variant.foldables, foldable_of(*value));
    if (listed == variant.foldables.end()) continue;
    const SmallVector<Use*> uses(make_pointer_range(value->uses()));
    IRBuilder<> builder(value->getNextNode());
    const unsigned bits = listed->bytes == 8 ? 64 : 32;
    Type* const type = builder.getIntNTy(bits);
    const std::string text =
        formatv("mov.b{0} $0, {1}{2}*/ $1;", bits, image::foldable_marker, listed - variant.foldables.begin());
    CallInst* const move = builder.CreateCall(
        InlineAsm::get(FunctionType::get(type, {type}, false), text, bits == 64 ? "=l,l" : "=r,r", false),
        {builder.CreateZExt(value, type)});
    move->setDoesNotAccessMemory();
    move->setDoesNotThrow();
    Value* const marked = builder.CreateTrunc(move, value->getType());
    for (Use* use : uses) use->set(marked);
  }
}

std::string with_rounded_products(std::string ptx) {
  constexpr StringLiteral product = "\tmul.";
  for (std::size_t at = 0; (at = ptx.find(product, at)) != std::string::npos;) {
    at += product.size();
    // The other products are of integers, or have a rounding mode already.
    if (ptx[at] == 'f' || ptx[at] == 'b') ptx.insert(at, "rn.");
  }
  return ptx;
}

}  // namespace weft::compiler
