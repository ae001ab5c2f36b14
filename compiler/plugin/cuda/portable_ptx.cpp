#include "compiler/plugin/cuda/portable_ptx.hpp"

#include "compiler/plugin/cuda/kernel_library.hpp"
#include "compiler/plugin/cuda/ptx_arithmetic.hpp"

namespace weft::compiler {
namespace {

/// Splits at the commas that are outside braces.
SmallVector<StringRef> split_operands(StringRef text) {
  SmallVector<StringRef> operands;
  while (!(text = text.trim()).empty()) {
    const std::size_t comma = text.find(',', text.starts_with("{") ? text.find('}') : 0);
    operands.push_back(text.take_front(comma).trim());
    text = text.substr(comma).substr(1);
  }
  return operands;
}

class Translator {
 public:
  Translator(IRBuilderBase& builder, ArrayRef<AllocaInst*> operands) : b_(builder) {
    for (const auto [number, variable] : enumerate(operands)) registers_["%" + utostr(number)] = variable;
  }

  /// Returns whether it knows the statement.
  bool translate(StringRef statement) {
    Value* guard = nullptr;
    if (statement.consume_front("@")) {
      const bool is_negated = statement.consume_front("!");
      const auto [name, rest] = getToken(statement);
      guard = read(name, b_.getInt1Ty());
      if (guard == nullptr) return false;
      if (is_negated) guard = b_.CreateNot(guard);
      statement = rest;
    }
    const auto [opcode, rest] = getToken(statement);
    if (opcode.starts_with(".reg")) return declare(opcode == ".reg" ? rest : statement.trim().drop_front(4));
    const SmallVector<StringRef> operands = split_operands(rest);
    const PtxOpcode parsed(opcode);
    if (operands.empty()) return false;
    // A guarded instruction is computed in any case, so it must not be one that can fail.
    if (guard != nullptr && (parsed.name == "div" || parsed.name == "rem" || parsed.has("cc"))) return false;
    const auto source = [&](unsigned index, Type* type) {
      return index < operands.size() && type != nullptr ? read(operands[index], type) : nullptr;
    };
    Value* const result = emit_ptx_arithmetic(b_, parsed, source, carry_);
    return result != nullptr && write(operands.front(), result, guard);
  }

 private:
  bool declare(StringRef declaration) {
    const auto [type_name, names] = getToken(declaration);
    Type* const type = ptx_type(type_name.ltrim('.'), b_.getContext());
    if (type == nullptr) return false;
    BasicBlock& start = b_.GetInsertBlock()->getParent()->front();
    const auto add = [&](const Twine& name) {
      registers_[name.str()] = IRBuilder<>(&start, start.begin()).CreateAlloca(type);
    };
    for (const StringRef name : split_operands(names)) {
      const auto [stem, size] = name.split('<');
      unsigned count = 0;
      if (!to_integer(size.rtrim('>'), count, 10)) add(name);
      for (const unsigned index : seq(std::min(count, 1024U))) add(stem + Twine(index));
    }
    return true;
  }

  Value* as_type(Value* value, Type* type) {
    const DataLayout& layout = b_.GetInsertBlock()->getDataLayout();
    const auto bits_of = [&](Type* each) { return b_.getIntNTy(layout.getTypeSizeInBits(each)); };
    Value* const bits = b_.CreateBitOrPointerCast(value, bits_of(value->getType()));
    return b_.CreateBitOrPointerCast(b_.CreateZExtOrTrunc(bits, bits_of(type)), type);
  }

  Value* special_register(StringRef name) {
    if (!name.consume_front("%")) return nullptr;
    if (name != "laneid" && !name.starts_with("lanemask_")) return nullptr;
    Value* const lane = call_library(b_, "_ZN4weft6detail7builtin13subgroup_laneEv", b_.getInt32Ty(), {});
    call_library(b_, "_ZN4weft6detail7builtin19fixed_subgroup_sizeEj", b_.getVoidTy(), {b_.getInt32(32)});
    if (name == "laneid") return lane;
    Value* const own = b_.CreateShl(b_.getInt32(1), lane);
    Value* const below = b_.CreateSub(own, b_.getInt32(1));
    Value* const up_to = b_.CreateOr(below, own);
    if (name.ends_with("_eq")) return own;
    if (name.ends_with("_lt") || name.ends_with("_le")) return name.ends_with("_lt") ? below : up_to;
    return b_.CreateNot(name.ends_with("_gt") ? up_to : below);
  }

  Value* literal(StringRef text, Type* type) {
    APInt bits;
    const bool is_negative = text.consume_front("-");
    // "0f" and "0d" start the bits of a floating-point number.
    if (text.consume_front_insensitive("0f") || text.consume_front_insensitive("0d"))
      return text.getAsInteger(16, bits) || is_negative ? nullptr : as_type(b_.getInt(bits.zextOrTrunc(64)), type);
    if (double number = 0; type->isFloatingPointTy())
      return to_float(text, number) ? ConstantFP::get(type, is_negative ? -number : number) : nullptr;
    if (text.rtrim('U').getAsInteger(0, bits)) return nullptr;
    bits = bits.zextOrTrunc(type->getIntegerBitWidth());
    return b_.getInt(is_negative ? -bits : bits);
  }

  Value* read(StringRef operand, Type* type) {
    if (operand.consume_front("{")) {
      const SmallVector<StringRef> parts = split_operands(operand.rtrim('}'));
      auto* const vector =
          FixedVectorType::get(b_.getIntNTy(type->getPrimitiveSizeInBits() / parts.size()), parts.size());
      Value* whole = PoisonValue::get(vector);
      for (const auto [index, part] : enumerate(parts)) {
        Value* const value = read(part, vector->getElementType());
        if (value == nullptr) return nullptr;
        whole = b_.CreateInsertElement(whole, value, index);
      }
      return as_type(whole, type);
    }
    if (AllocaInst* const variable = registers_.lookup(operand))
      return as_type(b_.CreateLoad(variable->getAllocatedType(), variable), type);
    Value* const special = special_register(operand);
    return special != nullptr ? as_type(special, type) : literal(operand, type);
  }

  bool write(StringRef operand, Value* value, Value* guard) {
    if (operand.consume_front("{")) {
      const SmallVector<StringRef> parts = split_operands(operand.rtrim('}'));
      Type* const part_type = b_.getIntNTy(value->getType()->getPrimitiveSizeInBits() / parts.size());
      Value* const vector = b_.CreateBitCast(value, FixedVectorType::get(part_type, parts.size()));
      return all_of(seq(parts.size()), [&](std::size_t index) {
        return parts[index] == "_" || write(parts[index], b_.CreateExtractElement(vector, index), guard);
      });
    }
    AllocaInst* const variable = registers_.lookup(operand);
    if (variable == nullptr) return false;
    Type* const type = variable->getAllocatedType();
    value = as_type(value, type);
    b_.CreateStore(guard != nullptr ? b_.CreateSelect(guard, value, b_.CreateLoad(type, variable)) : value, variable);
    return true;
  }

  IRBuilderBase& b_;
  StringMap<AllocaInst*> registers_;
  Value* carry_ = nullptr;
};

}  // namespace

std::string emit_portable_ptx(IRBuilderBase& builder, StringRef text, ArrayRef<AllocaInst*> operands) {
  Translator translator(builder, operands);
  for (StringRef statement : split(text, ';')) {
    statement = statement.ltrim(" \t\r\n{}").rtrim();
    if (!statement.empty() && !translator.translate(statement)) return statement.str();
  }
  return "";
}

}  // namespace weft::compiler
