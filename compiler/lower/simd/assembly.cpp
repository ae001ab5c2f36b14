// The inline assembly that libraries use to steer the host's compiler, or to ask about the processor.
#include "compiler/ir/builtins.hpp"
#include "compiler/lower/simd/rules.hpp"

#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>

namespace weft::compiler::simd {
namespace {

/// Returns the text in lower case, without spaces, and with a semicolon after each instruction.
std::string canonical_text(const InlineAsm& assembly) {
  std::string text;
  for (const char next : assembly.getAsmString().str() + ";") {
    if (next != '\n' && next != ';') {
      if (!isSpace(next)) text += toLower(next);
    } else if (!text.empty() && text.back() != ';') {
      text += ';';
    }
  }
  return text;
}

/// Returns the value that each numbered operand has on entry, or null if it has none in a register.
SmallVector<Value*> operands_of(CallInst& call, const InlineAsm& assembly) {
  SmallVector<Value*> operands;
  unsigned argument = 0;
  for (const InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
    Value* value = constraint.hasArg() ? call.getArgOperand(argument++) : nullptr;
    if (constraint.isIndirect) value = nullptr;
    operands.push_back(value);
    if (unsigned tied = 0; !constraint.Codes.empty() && to_integer(constraint.Codes[0], tied) && tied < operands.size())
      operands[tied] = value;
  }
  return operands;
}

class Statement {
 public:
  Statement(CallInst& call, const InlineAsm& assembly)
      : b_(call),
        call_(call),
        type_(call.getType()),
        text_(canonical_text(assembly)),
        operands_(operands_of(call, assembly)),
        is_intel_(assembly.getDialect() == InlineAsm::AD_Intel),
        writes_memory_(assembly.getConstraintString().contains("=*")) {}

  /// Returns what replaces the statement, or null.
  Value* lower() {
    if (writes_memory_) return nullptr;
    if (type_->isVoidTy()) return without_result();
    // A device is a processor of no vendor, with no features and no known caches. The exchanges only save rbx.
    if (matches("(xchg[^;]*bx[^;]*;)?cpuid;(xchg[^;]*bx[^;]*;)?")) return Constant::getNullValue(type_);
    if (!type_->isVectorTy() || !type_->isFPOrFPVectorTy()) return nullptr;
    if (matches(R"(fml([as])\$0\.([24][sd]),\$([0-9])\.[24][sd],\$([0-9])\.([24][sd]|[sd]\[([0-3])\]);)"))
      return neon_multiply_add();
    if (is_intel_) return nullptr;
    if (matches(R"(vfmadd231(p[sd])\$([0-9]),\$([0-9]),\$0;)")) return x86_multiply_add();
    if (matches(R"(v?(min|max)(p[sd])\$([0-9]),(\$([0-9]),)?\$0;)")) return x86_extreme();
    return nullptr;
  }

 private:
  bool matches(StringRef pattern) { return Regex(("^" + pattern + "$").str()).match(text_, &groups_); }

  /// Returns the operand with this number, or the first if it is empty. Returns null if its type is not the result's.
  Value* operand(StringRef digit) const {
    const unsigned number = digit.empty() ? 0 : digit[0] - '0';
    Value* const value = number < operands_.size() ? operands_[number] : nullptr;
    return value != nullptr && value->getType() == type_ ? value : nullptr;
  }

  /// Whether the result's lanes are those of x86's suffix.
  bool has_lanes(StringRef suffix) const { return width(&call_) == (suffix == "ps" ? 32 : 64); }

  Value* without_result() {
    if (matches("([lsm]fence|d[ms]b[a-z]*);")) return b_.CreateFence(AtomicOrdering::SequentiallyConsistent);
    if (!matches("((pause|yield|isb|nop|rep;?nop|(prefetch|prfm)[^;]*);)+")) return nullptr;
    // A polling loop may rely on the statement as a compiler barrier.
    const bool is_barrier = cast<InlineAsm>(call_.getCalledOperand())->getConstraintString().contains("~{memory}");
    if (is_barrier) b_.CreateFence(AtomicOrdering::SequentiallyConsistent, SyncScope::SingleThread);
    return b_.getTrue();
  }

  Value* neon_multiply_add() {
    Value *const sum = operand(""), *a = operand(groups_[3]), *b = operand(groups_[4]);
    const std::string shape = utostr(count(type_)) + (width(&call_) == 32 ? "s" : "d");
    if (sum == nullptr || a == nullptr || b == nullptr || groups_[2] != shape) return nullptr;
    if (unsigned lane = 0; to_integer(groups_[6], lane)) b = b_.CreateVectorSplat(count(type_), b_.lane(b, lane));
    if (groups_[1] == "s") a = b_.CreateFNeg(a);
    return b_.fused(a, b, sum);
  }

  Value* x86_multiply_add() {
    Value *const sum = operand(""), *const a = operand(groups_[2]), *const b = operand(groups_[3]);
    return sum != nullptr && a != nullptr && b != nullptr && has_lanes(groups_[1]) ? b_.fused(a, b, sum) : nullptr;
  }

  Value* x86_extreme() {
    Value *const first = operand(groups_[5]), *const second = operand(groups_[3]);
    if (first == nullptr || second == nullptr || !has_lanes(groups_[2])) return nullptr;
    return b_.CreateSelect(b_.CreateFCmp(groups_[1] == "min" ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, first, second),
                           first, second);
  }

  Builder b_;
  CallInst& call_;
  Type* type_;
  std::string text_;
  SmallVector<Value*> operands_;
  bool is_intel_, writes_memory_;
  SmallVector<StringRef> groups_;  ///< of the last match
};

}  // namespace

void lower_host_assembly(CallInst& call) {
  if (assembly_target(call)) return;
  if (Value* result = Statement(call, *cast<InlineAsm>(call.getCalledOperand())).lower()) replace(call, result);
}

}  // namespace weft::compiler::simd
