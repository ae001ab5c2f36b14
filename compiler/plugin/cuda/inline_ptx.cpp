#include "compiler/plugin/cuda/inline_ptx.hpp"

#include "compiler/frontend/cuda_source.hpp"
#include "compiler/plugin/cuda/kernel_library.hpp"
#include "compiler/plugin/cuda/portable_ptx.hpp"

#include <weft/contract/operands.hpp>
#include <weft/contract/target.hpp>

#include <llvm/IR/InlineAsm.h>

namespace weft::compiler {
namespace {

using weft::detail::operand_kind;

/// Returns the constraint that PTX has for a type, and the type's `operand_kind`.
std::pair<char, operand_kind> register_for(const Type& type) {
  if (type.isPointerTy()) return {'l', operand_kind::pointer};
  if (type.isFloatTy()) return {'f', operand_kind::float32};
  if (type.isDoubleTy()) return {'d', operand_kind::float64};
  const std::uint64_t bits = type.getPrimitiveSizeInBits();
  if (bits == 64) return {'l', operand_kind::int64};
  return bits == 16 ? std::pair{'h', operand_kind::int16} : std::pair{'r', operand_kind::int32};
}

/// One `asm` statement, with each operand in a variable as `weft::assembly` wants it.
class Statement {
 public:
  explicit Statement(CallInst& call) : call_(call), builder_(&call) {
    const auto& assembly = *cast<InlineAsm>(call.getCalledOperand());
    SmallVector<unsigned> operand_numbers;
    unsigned argument = 0;
    for (const InlineAsm::ConstraintInfo& constraint : assembly.ParseConstraints()) {
      unsigned number = variables_.size();
      if (constraint.Type == InlineAsm::isClobber) {
        touches_memory_ |= constraint.Codes.front() == "{memory}";
        continue;
      }
      if (constraint.Type == InlineAsm::isOutput) {
        add(call.getType()->isStructTy() ? call.getType()->getStructElementType(outputs_) : call.getType(), "=");
        ++outputs_;
      } else {
        Value* const value = call.getArgOperand(argument++);
        if (to_integer(constraint.Codes.front(), number, 10)) {
          constraints_[number].front() = '+';
        } else {
          add(value->getType(), "");
          if (constraint.Codes.front() == "n") constraints_.back() = "n";
        }
        builder_.CreateStore(value, variables_[number]);
      }
      operand_numbers.push_back(number);
    }
    restore_text(assembly.getAsmString(), operand_numbers);
  }

  void replace_call(unsigned architecture) {
    const auto on_cuda = [&](unsigned version) {
      return call_library(builder_, "_ZN4weft2onENS_6targetEj", builder_.getInt1Ty(),
                          {builder_.getInt8(static_cast<std::uint8_t>(target::cuda)), builder_.getInt32(version)});
    };
    // Asking for the architecture gives the kernel a version for it, in which its newer instructions are legal.
    Value* const is_new_enough = on_cuda(architecture);
    Instruction *native = nullptr, *portable = nullptr;
    SplitBlockAndInsertIfThenElse(builder_.CreateOr(is_new_enough, on_cuda(0)), &call_, &native, &portable);
    builder_.SetInsertPoint(portable);
    const std::string unknown = emit_portable_ptx(builder_, text_, variables_);
    if (!unknown.empty())
      call_library(builder_, "_ZN4weft6detail7builtin11unavailableEPKc", builder_.getVoidTy(),
                   {builder_.CreateGlobalString("its inline PTX uses '" + unknown + "', which runs only on cuda")});
    builder_.SetInsertPoint(native);
    // All that Weft translates is arithmetic, but a carry may pass to the next statement.
    emit_assembly(unknown.empty() && !cast<InlineAsm>(call_.getCalledOperand())->hasSideEffects() &&
                  !StringRef(text_).contains(".cc"));

    builder_.SetInsertPoint(&call_);
    Value* result = outputs_ == 0 ? nullptr : PoisonValue::get(call_.getType());
    for (const unsigned index : seq(outputs_)) {
      Value* const output = builder_.CreateLoad(variables_[index]->getAllocatedType(), variables_[index]);
      result = call_.getType()->isStructTy() ? builder_.CreateInsertValue(result, output, index) : output;
    }
    replace(call_, result);
  }

 private:
  void add(Type* type, StringRef prefix) {
    BasicBlock& start = call_.getFunction()->front();
    variables_.push_back(IRBuilder<>(&start, start.begin()).CreateAlloca(type));
    constraints_.push_back(prefix.str() + register_for(*type).first);
  }

  /// Undoes the disguise, and Clang's translation from GCC's syntax to LLVM's.
  void restore_text(StringRef text, ArrayRef<unsigned> operand_numbers) {
    while (!text.empty()) {
      const std::size_t stand_in = frontend::ptx_stand_ins.find(text.front());
      unsigned number = 0;
      if (text.consume_front("$$")) {
        text_ += '$';
      } else if (text.consume_front("$") && !text.consumeInteger(10, number)) {
        text_ += "%" + utostr(operand_numbers[number]);
      } else {
        text_ += stand_in != StringRef::npos ? frontend::ptx_punctuation[stand_in] : text.front();
        text = text.drop_front();
      }
    }
  }

  void emit_assembly(bool is_pure) {
    SmallVector<std::string> constraints = constraints_;
    if (touches_memory_ || is_pure) constraints.emplace_back(touches_memory_ ? "memory" : "pure");
    SmallVector<Value*> arguments{builder_.getInt32(static_cast<unsigned>(target::cuda)),
                                  builder_.CreateGlobalString(text_),
                                  builder_.CreateGlobalString(join(constraints, ","))};
    const std::size_t named = arguments.size();
    for (const AllocaInst* variable : variables_)
      arguments.push_back(
          builder_.getInt32(static_cast<unsigned>(register_for(*variable->getAllocatedType()).second) * 2 + 1));
    append_range(arguments, variables_);
    call_library(builder_, "_ZN4weft6detail7builtin8assemblyEjPKcS3_z", builder_.getVoidTy(), arguments, named);
  }

  CallInst& call_;
  IRBuilder<> builder_;
  std::string text_;
  SmallVector<AllocaInst*> variables_;
  SmallVector<std::string> constraints_;
  unsigned outputs_ = 0;
  bool touches_memory_ = false;
};

bool holds_ptx(const CallInst& call) {
  const auto* const assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  return assembly != nullptr && assembly->getAsmString().contains(frontend::ptx_stand_ins.front());
}

}  // namespace

void translate_inline_ptx(Module& host, unsigned architecture) {
  for (Function& function : host)
    for (CallInst* call : all<CallInst>(function))
      if (holds_ptx(*call)) Statement(*call).replace_call(architecture);
}

}  // namespace weft::compiler
