#include "compiler/plugin/cuda/ptx_arithmetic.hpp"

namespace weft::compiler {
namespace {

struct Form {
  StringLiteral name;
  StringLiteral sources;    ///< for each: `t` has the instruction's type, `w` is a word, and `p` a predicate
  StringLiteral modifiers;  ///< those that it may have besides its type
};

constexpr Form integer_forms[] = {
    {"mov", "t", ""},
    {"not", "t", ""},
    {"neg", "t", ""},
    {"abs", "t", ""},
    {"popc", "t", ""},
    {"clz", "t", ""},
    {"brev", "t", ""},
    {"bfind", "t", ""},
    {"and", "tt", ""},
    {"or", "tt", ""},
    {"xor", "tt", ""},
    {"min", "tt", ""},
    {"max", "tt", ""},
    {"div", "tt", ""},
    {"rem", "tt", ""},
    {"shl", "tw", ""},
    {"shr", "tw", ""},
    {"add", "tt", "cc"},
    {"addc", "tt", "cc"},
    {"sub", "tt", "cc"},
    {"subc", "tt", "cc"},
    {"mul", "tt", "lo hi wide"},
    {"mad", "ttt", "lo hi cc"},
    {"madc", "ttt", "lo hi cc"},
    {"bfe", "tww", ""},
    {"bfi", "ttww", ""},
    {"shf", "ttw", "l r wrap clamp"},
    {"prmt", "ttt", ""},
    {"lop3", "tttw", ""},
    {"selp", "ttp", ""},
    {"setp", "tt", "eq ne lt le gt ge"},
};

constexpr Form float_forms[] = {
    {"mov", "t", ""},
    {"neg", "t", ""},
    {"abs", "t", ""},
    {"add", "tt", "rn"},
    {"sub", "tt", "rn"},
    {"mul", "tt", "rn"},
    {"fma", "ttt", "rn"},
    {"mad", "ttt", "rn"},
    {"min", "tt", ""},
    {"max", "tt", ""},
    {"selp", "ttp", ""},
    {"setp", "tt", "eq ne lt le gt ge"},
    {"div", "tt", "rn full approx ftz"},
    {"rcp", "t", "rn approx ftz"},
    {"sqrt", "t", "rn approx ftz"},
    {"rsqrt", "t", "approx ftz"},
    {"ex2", "t", "approx ftz"},
    {"lg2", "t", "approx ftz"},
    {"sin", "t", "approx ftz"},
    {"cos", "t", "approx ftz"},
    {"tanh", "t", "approx"},
};

class Arithmetic {
 public:
  Arithmetic(IRBuilderBase& builder, const PtxOpcode& opcode, ArrayRef<Value*> sources, Value*& carry)
      : b_(builder),
        opcode_(opcode),
        name_(opcode.name),
        x_(sources),
        type_(sources.front()->getType()),
        is_signed_(opcode.modifiers.back().starts_with("s")),
        carry_(carry) {}

  Value* emit() {
    if (name_ == "mov") return x_[0];
    if (name_ == "selp") return b_.CreateSelect(x_[2], x_[0], x_[1]);
    if (name_ == "setp") return compare();
    return type_->isFloatingPointTy() ? on_floats() : on_integers();
  }

 private:
  Value* number(std::uint64_t value) { return ConstantInt::get(type_, value); }
  unsigned bits() const { return type_->getIntegerBitWidth(); }
  Value* widen(Value* value) { return b_.CreateIntCast(value, b_.getIntNTy(2 * bits()), is_signed_); }
  Value* at_most(Value* value, std::uint64_t limit) {
    return b_.CreateBinaryIntrinsic(Intrinsic::umin, value, ConstantInt::get(value->getType(), limit));
  }

  Value* compare() {
    using enum CmpInst::Predicate;
    constexpr std::tuple<StringLiteral, CmpInst::Predicate, CmpInst::Predicate> tests[] = {
        {"eq", ICMP_EQ, FCMP_OEQ},  {"ne", ICMP_NE, FCMP_ONE},  {"lt", ICMP_ULT, FCMP_OLT},
        {"le", ICMP_ULE, FCMP_OLE}, {"gt", ICMP_UGT, FCMP_OGT}, {"ge", ICMP_UGE, FCMP_OGE}};
    for (const auto& [name, integers, floats] : tests)
      if (opcode_.has(name))
        return b_.CreateCmp(type_->isFloatingPointTy() ? floats
                            : is_signed_               ? ICmpInst::getSignedPredicate(integers)
                                                       : integers,
                            x_[0], x_[1]);
    return nullptr;
  }

  Value* on_floats() {
    const Intrinsic::ID function = StringSwitch<Intrinsic::ID>(name_)
                                       .Case("abs", Intrinsic::fabs)
                                       .Cases({"fma", "mad"}, Intrinsic::fma)
                                       .Case("min", Intrinsic::minnum)
                                       .Case("max", Intrinsic::maxnum)
                                       .Cases({"sqrt", "rsqrt"}, Intrinsic::sqrt)
                                       .Case("ex2", Intrinsic::exp2)
                                       .Case("lg2", Intrinsic::log2)
                                       .Case("sin", Intrinsic::sin)
                                       .Case("cos", Intrinsic::cos)
                                       .Case("tanh", Intrinsic::tanh)
                                       .Default(Intrinsic::not_intrinsic);
    Value* const value = function != Intrinsic::not_intrinsic ? b_.CreateIntrinsic(type_, function, x_) : x_[0];
    if (name_ == "rcp" || name_ == "rsqrt") return b_.CreateFDiv(ConstantFP::get(type_, 1), value);
    if (function != Intrinsic::not_intrinsic) return value;
    if (name_ == "neg") return b_.CreateFNeg(value);
    if (name_ == "add" || name_ == "sub")
      return name_ == "add" ? b_.CreateFAdd(value, x_[1]) : b_.CreateFSub(value, x_[1]);
    return name_ == "mul" ? b_.CreateFMul(value, x_[1]) : b_.CreateFDiv(value, x_[1]);
  }

  Value* product() {
    if (opcode_.has("lo")) return b_.CreateMul(x_[0], x_[1]);
    Value* const wide = b_.CreateMul(widen(x_[0]), widen(x_[1]));
    return opcode_.has("wide") ? wide : b_.CreateTrunc(b_.CreateLShr(wide, bits()), type_);
  }

  /// A carry that an earlier `asm` statement set is unknown.
  Value* sum(Instruction::BinaryOps operation, Value* first, Value* second) {
    Type* const wide = b_.getIntNTy(2 * bits());
    Value* total = b_.CreateBinOp(operation, b_.CreateZExt(first, wide), b_.CreateZExt(second, wide));
    if (name_.ends_with("c") && carry_ == nullptr) return nullptr;
    if (name_.ends_with("c")) total = b_.CreateBinOp(operation, total, b_.CreateZExt(carry_, wide));
    if (opcode_.has("cc")) carry_ = b_.CreateIsNotNull(b_.CreateLShr(total, bits()));
    return b_.CreateTrunc(total, type_);
  }

  /// Shifts by any amount, as if the number had no end.
  Value* shift(Instruction::BinaryOps operation, Value* value, Value* amount) {
    Value* const shifted = b_.CreateBinOp(operation, value, b_.CreateZExtOrTrunc(at_most(amount, bits() - 1), type_));
    if (operation == Instruction::AShr) return shifted;
    return b_.CreateSelect(b_.CreateICmpULT(amount, b_.getInt32(bits())), shifted, number(0));
  }

  Value* low_bits(Value* count) {
    return b_.CreateNot(shift(Instruction::Shl, Constant::getAllOnesValue(type_), b_.CreateAnd(count, 255)));
  }

  Value* extract_field() {
    Value* const moved = shift(is_signed_ ? Instruction::AShr : Instruction::LShr, x_[0], b_.CreateAnd(x_[1], 255));
    Value* const mask = low_bits(x_[2]);
    Value* const field = b_.CreateAnd(moved, mask);
    if (!is_signed_) return field;
    Value* const sign = b_.CreateXor(mask, b_.CreateLShr(mask, 1));
    return b_.CreateSub(b_.CreateXor(field, sign), sign);
  }

  Value* insert_field() {
    Value* const position = b_.CreateAnd(x_[2], 255);
    Value* const mask = shift(Instruction::Shl, low_bits(x_[3]), position);
    Value* const field = b_.CreateAnd(shift(Instruction::Shl, x_[0], position), mask);
    return b_.CreateOr(field, b_.CreateAnd(x_[1], b_.CreateNot(mask)));
  }

  Value* joined() {
    Value* const low = b_.CreateZExt(x_[0], b_.getInt64Ty());
    return b_.CreateOr(low, b_.CreateShl(b_.CreateZExt(x_[1], b_.getInt64Ty()), 32));
  }

  Value* funnel_shift() {
    Value* const amount =
        b_.CreateZExt(opcode_.has("wrap") ? b_.CreateAnd(x_[2], 31) : at_most(x_[2], 32), b_.getInt64Ty());
    return b_.CreateTrunc(
        opcode_.has("l") ? b_.CreateLShr(b_.CreateShl(joined(), amount), 32) : b_.CreateLShr(joined(), amount), type_);
  }

  Value* permute_bytes() {
    Value *const bytes = joined(), *result = number(0);
    for (const unsigned index : seq(4)) {
      Value* const selector = b_.CreateLShr(x_[2], 4ULL * index);
      Value* const start = b_.CreateZExt(b_.CreateShl(b_.CreateAnd(selector, 7), 3), b_.getInt64Ty());
      Value* const byte = b_.CreateTrunc(b_.CreateLShr(bytes, start), b_.getInt8Ty());
      Value* const wants_sign = b_.CreateIsNotNull(b_.CreateAnd(selector, 8));
      Value* const chosen = b_.CreateSelect(wants_sign, b_.CreateAShr(byte, 7), byte);
      result = b_.CreateOr(result, b_.CreateShl(b_.CreateZExt(chosen, type_), 8ULL * index));
    }
    return result;
  }

  /// Bit 4a + 2b + c of the table is the result for the bits a, b and c.
  Value* look_up_bits() {
    Value* result = number(0);
    for (const unsigned row : seq(8)) {
      Value* term = b_.CreateNeg(b_.CreateAnd(b_.CreateLShr(x_[3], row), 1));
      for (const unsigned input : seq(3))
        term = b_.CreateAnd(term, (row >> (2 - input) & 1) != 0 ? x_[input] : b_.CreateNot(x_[input]));
      result = b_.CreateOr(result, term);
    }
    return result;
  }

  Value* count_leading_zeros(Value* value) {
    return b_.CreateZExtOrTrunc(b_.CreateBinaryIntrinsic(Intrinsic::ctlz, value, b_.getFalse()), b_.getInt32Ty());
  }

  Value* on_integers() {
    using enum Instruction::BinaryOps;
    if (name_ == "not") return b_.CreateNot(x_[0]);
    if (name_ == "neg") return b_.CreateNeg(x_[0]);
    if (name_ == "abs") return b_.CreateBinaryIntrinsic(Intrinsic::abs, x_[0], b_.getFalse());
    if (name_ == "popc") return b_.CreateUnaryIntrinsic(Intrinsic::ctpop, x_[0]);
    if (name_ == "brev") return b_.CreateUnaryIntrinsic(Intrinsic::bitreverse, x_[0]);
    if (name_ == "clz") return count_leading_zeros(x_[0]);
    if (name_ == "bfind")
      return b_.CreateSub(
          b_.getInt32(bits() - 1),
          count_leading_zeros(is_signed_ ? b_.CreateXor(x_[0], b_.CreateAShr(x_[0], bits() - 1)) : x_[0]));
    if (name_ == "min") return b_.CreateBinaryIntrinsic(is_signed_ ? Intrinsic::smin : Intrinsic::umin, x_[0], x_[1]);
    if (name_ == "max") return b_.CreateBinaryIntrinsic(is_signed_ ? Intrinsic::smax : Intrinsic::umax, x_[0], x_[1]);
    if (name_ == "shl" || name_ == "shr") return shift(name_ == "shl" ? Shl : is_signed_ ? AShr : LShr, x_[0], x_[1]);
    if (name_.starts_with("add") || name_.starts_with("sub"))
      return sum(name_.starts_with("add") ? Add : Sub, x_[0], x_[1]);
    if (name_ == "mul") return product();
    if (name_.starts_with("mad")) return sum(Add, product(), x_[2]);
    if (name_ == "bfe") return extract_field();
    if (name_ == "bfi") return insert_field();
    if (name_ == "shf") return funnel_shift();
    if (name_ == "prmt") return permute_bytes();
    if (name_ == "lop3") return look_up_bits();
    return b_.CreateBinOp(StringSwitch<Instruction::BinaryOps>(name_)
                              .Case("and", And)
                              .Case("or", Or)
                              .Case("xor", Xor)
                              .Case("div", is_signed_ ? SDiv : UDiv)
                              .Default(is_signed_ ? SRem : URem),
                          x_[0], x_[1]);
  }

  IRBuilderBase& b_;
  const PtxOpcode& opcode_;
  StringRef name_;
  ArrayRef<Value*> x_;
  Type* type_;
  bool is_signed_;
  Value*& carry_;
};

/// Handles `cvt` between integers.
Value* convert(IRBuilderBase& builder, const PtxOpcode& opcode, PtxSource source) {
  if (opcode.modifiers.size() != 2) return nullptr;
  Type *const to = ptx_type(opcode.modifiers[0], builder.getContext()), *const from = ptx_type(opcode.modifiers[1],
                                                                                               builder.getContext());
  // A result of 8 bits would be extended to fill its register.
  if (to == nullptr || from == nullptr || !to->isIntegerTy() || !from->isIntegerTy() || to->getIntegerBitWidth() < 32)
    return nullptr;
  Value* const value = source(1, from);
  return value != nullptr ? builder.CreateIntCast(value, to, opcode.modifiers[1].starts_with("s")) : nullptr;
}

}  // namespace

Type* ptx_type(StringRef name, LLVMContext& context) {
  if (name == "pred") return Type::getInt1Ty(context);
  if (name == "f32" || name == "f64") return name == "f32" ? Type::getFloatTy(context) : Type::getDoubleTy(context);
  unsigned bits = 0;
  const bool is_integer =
      !name.empty() && StringRef("bus").contains(name.front()) && to_integer(name.drop_front(), bits, 10);
  return is_integer && is_contained({8U, 16U, 32U, 64U}, bits) ? Type::getIntNTy(context, bits) : nullptr;
}

Value* emit_ptx_arithmetic(IRBuilderBase& builder, const PtxOpcode& opcode, PtxSource source, Value*& carry) {
  if (opcode.name == "cvt") return convert(builder, opcode, source);
  Type* const type = opcode.modifiers.empty() ? nullptr : ptx_type(opcode.modifiers.back(), builder.getContext());
  if (type == nullptr) return nullptr;
  const ArrayRef<Form> forms = type->isIntegerTy() ? ArrayRef<Form>(integer_forms) : ArrayRef<Form>(float_forms);
  const auto* const form = find_if(forms, [&](const Form& each) { return each.name == opcode.name; });
  const auto is_known = [&](StringRef modifier) { return is_contained(split(form->modifiers, ' '), modifier); };
  if (form == forms.end() || !all_of(drop_end(opcode.modifiers), is_known)) return nullptr;
  SmallVector<Value*> sources;
  for (const char kind : form->sources)
    sources.push_back(source(sources.size() + 1, kind == 't' ? type : builder.getIntNTy(kind == 'w' ? 32 : 1)));
  return is_contained(sources, nullptr) ? nullptr : Arithmetic(builder, opcode, sources, carry).emit();
}

}  // namespace weft::compiler
