#include "compiler/legalise/signatures.hpp"

namespace weft::compiler {
namespace {

Value* join(IRBuilderBase& builder, ArrayRef<Value*> pieces) {
  const unsigned bits = pieces[0]->getType()->getIntegerBitWidth();
  Value* whole = builder.CreateZExt(pieces[0], builder.getIntNTy(bits * pieces.size()));
  for (unsigned i = 1; i < pieces.size(); ++i)
    whole = builder.CreateOr(
        builder.CreateShl(builder.CreateZExt(pieces[i], whole->getType()), std::uint64_t{i} * bits), whole);
  return whole;
}

Value* piece_of(IRBuilderBase& builder, Value* whole, unsigned index, unsigned bits) {
  return builder.CreateTrunc(index == 0 ? whole : builder.CreateLShr(whole, index * bits), builder.getIntNTy(bits));
}

class WideSplitter final : public Convention {
 public:
  WideSplitter(unsigned widest, bool returns_words) : widest_(widest), returns_words_(returns_words) {}

 private:
  bool is_wide(const Type* type) const { return type->isIntegerTy() && type->getIntegerBitWidth() > widest_; }
  unsigned pieces_of(const Type* type) const {
    return is_wide(type) ? divideCeil(type->getIntegerBitWidth(), widest_) : 1;
  }
  static unsigned words_of(const Type* type) { return divideCeil(type->getIntegerBitWidth(), 32); }

  FunctionType* type_for(FunctionType* old) const override {
    IRBuilder<> types(old->getContext());
    SmallVector<Type*> parameters;
    for (Type* type : old->params())
      parameters.append(pieces_of(type), is_wide(type) ? types.getIntNTy(widest_) : type);
    Type* result = old->getReturnType();
    if (is_wide(result) && returns_words_) result = FixedVectorType::get(types.getInt32Ty(), words_of(result));
    if (is_wide(result)) {
      result = types.getInt64Ty();
      parameters.push_back(types.getInt1Ty());
    }
    return FunctionType::get(result, parameters, old->isVarArg());
  }

  Values receive(IRBuilderBase& builder, Function& function, FunctionType* old) const override {
    Values arguments;
    Argument* next = function.arg_begin();
    for (Type* type : old->params()) {
      Values pieces;
      for (unsigned i = 0; i < pieces_of(type); ++i) pieces.push_back(next++);
      arguments.push_back(is_wide(type) ? builder.CreateTrunc(join(builder, pieces), type) : pieces[0]);
    }
    return arguments;
  }

  Value* give(IRBuilderBase& builder, Function& function, Value* result) const override {
    if (!is_wide(result->getType())) return result;
    if (!returns_words_) {
      Value *const low = piece_of(builder, result, 0, 64), *const high = piece_of(builder, result, 1, 64);
      return builder.CreateSelect(function.getArg(function.arg_size() - 1), high, low);
    }
    Value* words = PoisonValue::get(function.getReturnType());
    for (unsigned i = 0; i < words_of(result->getType()); ++i)
      words = builder.Insert(InsertElementInst::Create(words, piece_of(builder, result, i, 32), builder.getInt32(i)));
    return words;
  }

  Value* call(IRBuilderBase& builder, Function& function, CallInst& old) const override {
    Values arguments, pieces;
    for (Value* argument : old.args())
      for (unsigned i = 0; i < pieces_of(argument->getType()); ++i)
        arguments.push_back(is_wide(argument->getType()) ? piece_of(builder, argument, i, widest_) : argument);
    if (!is_wide(old.getType())) return call_like(builder, function, arguments, old);
    if (returns_words_) {
      Value* const words = call_like(builder, function, arguments, old);
      for (unsigned i = 0; i < words_of(old.getType()); ++i)
        pieces.push_back(builder.CreateExtractElement(words, builder.getInt32(i)));
    } else {
      arguments.push_back(nullptr);
      for (const bool wants_high_half : {false, true}) {
        arguments.back() = builder.getInt1(wants_high_half);
        pieces.push_back(call_like(builder, function, arguments, old));
      }
    }
    return builder.CreateTrunc(join(builder, pieces), old.getType());
  }

  unsigned widest_;
  bool returns_words_;
};

class OddWidener final : public Convention {
  static Type* widened(Type* type) {
    if (!type->isIntegerTy() || type->isIntegerTy(1)) return type;
    return Type::getIntNTy(type->getContext(), std::max(32U, bit_ceil(type->getIntegerBitWidth())));
  }

  FunctionType* type_for(FunctionType* old) const override {
    return FunctionType::get(old->getReturnType(), map_to_vector(old->params(), widened), old->isVarArg());
  }

  Values receive(IRBuilderBase& builder, Function& function, FunctionType* old) const override {
    Values arguments;
    for (auto [parameter, type] : zip(function.args(), old->params()))
      arguments.push_back(builder.CreateTrunc(&parameter, type));
    return arguments;
  }

  Value* give(IRBuilderBase& /*builder*/, Function& /*function*/, Value* result) const override { return result; }

  Value* call(IRBuilderBase& builder, Function& function, CallInst& old) const override {
    Values arguments;
    for (Value* argument : old.args()) arguments.push_back(builder.CreateZExt(argument, widened(argument->getType())));
    return call_like(builder, function, arguments, old);
  }
};

void change_signature(Function& old, FunctionType* type, const Convention& convention) {
  Function& function = *Function::Create(type, old.getLinkage(), "", old.getParent());
  function.takeName(&old);
  function.addFnAttrs(AttrBuilder(old.getContext(), old.getAttributes().getFnAttrs()));
  function.setSubprogram(old.getSubprogram());
  function.splice(function.begin(), &old);

  IRBuilder<> builder(&function.front(), function.front().getFirstNonPHIOrDbgOrAlloca());
  for (auto [parameter, value] : zip(old.args(), convention.receive(builder, function, old.getFunctionType())))
    parameter.replaceAllUsesWith(value);
  for (ReturnInst* exit : all<ReturnInst>(function)) {
    builder.SetInsertPoint(exit);
    if (Value* result = exit->getReturnValue()) exit->setOperand(0, convention.give(builder, function, result));
  }
  for (Use& use : make_early_inc_range(old.uses())) {
    auto* const call = dyn_cast<CallInst>(use.getUser());
    if (call == nullptr || !call->isCallee(&use)) continue;
    builder.SetInsertPoint(call);
    replace(*call, convention.call(builder, function, *call));
  }
  old.replaceAllUsesWith(&function);
  old.eraseFromParent();
}

}  // namespace

void change_signatures(Module& module, const Convention& convention) {
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (function->isDeclaration()) continue;
    if (FunctionType* type = convention.type_for(function->getFunctionType()); type != function->getFunctionType())
      change_signature(*function, type, convention);
  }
}

CallInst* call_like(IRBuilderBase& builder, Function& function, ArrayRef<Value*> arguments, const CallInst& old) {
  CallInst* const call = builder.CreateCall(&function, arguments);
  call->setAttributes(AttributeList::get(old.getContext(), old.getAttributes().getFnAttrs(), {}, {}));
  return call;
}

bool has_wide_signatures(Module& module) {
  return any_of(module, [](const Function& function) {
    return !function.isDeclaration() &&
           any_of(function.getFunctionType()->subtypes(), [](const Type* type) { return type->isIntegerTy(128); });
  });
}

void widen_odd_parameters(Module& module) { change_signatures(module, OddWidener()); }

void return_wide_integers_as_words(Module& module, const Profile& profile) {
  change_signatures(module, WideSplitter(std::min(profile.widest_integer, 64U), true));
}

void return_wide_integers_by_halves(Module& module) { change_signatures(module, WideSplitter(64, false)); }

}  // namespace weft::compiler
