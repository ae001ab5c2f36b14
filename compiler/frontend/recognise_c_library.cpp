#include "compiler/frontend/recognise.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/math_functions.hpp"

namespace weft::compiler {
namespace {

Intrinsic::ID exact_intrinsic(StringRef name) {
  return StringSwitch<Intrinsic::ID>(name)
      .Case("sqrt", Intrinsic::sqrt)
      .Case("fabs", Intrinsic::fabs)
      .Case("fma", Intrinsic::fma)
      .Case("floor", Intrinsic::floor)
      .Case("ceil", Intrinsic::ceil)
      .Case("trunc", Intrinsic::trunc)
      .Case("round", Intrinsic::round)
      .Cases({"rint", "nearbyint", "roundeven"}, Intrinsic::roundeven)
      .Case("copysign", Intrinsic::copysign)
      .Case("fmin", Intrinsic::minnum)
      .Case("fmax", Intrinsic::maxnum)
      .Default(Intrinsic::not_intrinsic);
}

Value* as_instruction(IRBuilderBase& builder, CallInst& call, StringRef name) {
  const SmallVector<Value*> arguments(call.args());
  if (arguments.empty()) return nullptr;
  Type* const type = arguments[0]->getType();

  if (type->isFloatTy() || type->isDoubleTy()) {
    if (type->isFloatTy() && !name.consume_back("f")) return nullptr;
    if (const Intrinsic::ID exact = exact_intrinsic(name))
      return builder.CreateIntrinsic(exact, {type}, arguments, &call);
    if (name == "sincos") {
      builder.CreateStore(builder.CreateUnaryIntrinsic(Intrinsic::sin, arguments[0]), arguments[1]);
      return builder.CreateStore(builder.CreateUnaryIntrinsic(Intrinsic::cos, arguments[0]), arguments[2]);
    }
    if (name == "scalbln") {
      // Clamping the exponent does not change the result.
      Value* exponent = builder.CreateBinaryIntrinsic(Intrinsic::smin, arguments[1], builder.getInt64(INT16_MAX));
      exponent = builder.CreateBinaryIntrinsic(Intrinsic::smax, exponent, builder.getInt64(INT16_MIN));
      return builder.CreateLdexp(arguments[0], builder.CreateTrunc(exponent, builder.getInt32Ty()));
    }
    if (is_contained({"lround", "llround", "lrint", "llrint"}, name)) {
      Value* const whole = builder.CreateUnaryIntrinsic(exact_intrinsic(name.ltrim('l')), arguments[0]);
      return builder.CreateFreeze(builder.CreateFPToSI(whole, call.getType()));
    }
    return nullptr;
  }
  if (is_contained({"abs", "labs", "llabs"}, name))
    return builder.CreateBinaryIntrinsic(Intrinsic::abs, arguments[0], builder.getFalse());
  if (name == "nan" || name == "nanf") return ConstantFP::getQNaN(call.getType());

  // _FORTIFY_SOURCE and -fno-builtin leave these as calls.
  if (name.consume_front("__") && !name.consume_back("_chk")) return nullptr;
  if (name == "memcpy") {
    builder.CreateMemCpy(arguments[0], {}, arguments[1], {}, arguments[2]);
  } else if (name == "memmove") {
    builder.CreateMemMove(arguments[0], {}, arguments[1], {}, arguments[2]);
  } else if (name == "memset") {
    builder.CreateMemSet(arguments[0], builder.CreateTrunc(arguments[1], builder.getInt8Ty()), arguments[2], {});
  } else {
    return nullptr;
  }
  return arguments[0];
}

CallInst* print(IRBuilderBase& builder, MutableArrayRef<Value*> arguments) {
  // A float is passed unpromoted, so that printing it needs no doubles.
  for (Value*& argument : arguments)
    if (auto* widened = dyn_cast<FPExtInst>(argument); widened != nullptr && widened->getSrcTy()->isFloatTy())
      argument = widened->getOperand(0);
  return emit(builder, Builtin::print, arguments);
}

Value* as_print(IRBuilderBase& builder, CallInst& call, StringRef name) {
  SmallVector<Value*> arguments(call.args());
  if (name == "__printf_chk") {
    arguments.erase(arguments.begin());
  } else if (name == "puts" || name == "putchar") {
    arguments.insert(arguments.begin(), builder.CreateGlobalString(name == "puts" ? "%s\n" : "%c"));
  } else if (name != "printf") {
    return nullptr;
  }
  return print(builder, arguments);
}

enum class Stream : std::uint8_t { other, output, error };

Stream stream_of(const Value& file) {
  const auto* const load = dyn_cast<LoadInst>(&file);
  if (load == nullptr || !isa<GlobalVariable>(load->getPointerOperand())) return Stream::other;
  return StringSwitch<Stream>(load->getPointerOperand()->getName())
      .Cases({"stdout", "__stdoutp"}, Stream::output)
      .Cases({"stderr", "__stderrp"}, Stream::error)
      .Default(Stream::other);
}

/// Returns the stream that a function of <cstdio> writes to, or null if the call is of no such function.
Value* written_stream(const CallInst& call, StringRef name) {
  const unsigned index = StringSwitch<unsigned>(name)
                             .Cases({"fprintf", "__fprintf_chk", "fflush"}, 0)
                             .Cases({"fputs", "fputc", "putc"}, 1)
                             .Case("fwrite", 3)
                             .Default(~0U);
  return index < call.arg_size() ? call.getArgOperand(index) : nullptr;
}

/// Returns the arguments of the printf that writes what the call does.
SmallVector<Value*> as_print_arguments(IRBuilderBase& builder, CallInst& call, StringRef name) {
  if (name.contains("fprintf")) return SmallVector<Value*>(drop_begin(call.args(), name == "fprintf" ? 1 : 2));
  Value* const first = call.getArgOperand(0);
  if (name != "fwrite") return {builder.CreateGlobalString(name == "fputs" ? "%s" : "%c"), first};
  Value* const bytes = builder.CreateMul(call.getArgOperand(1), call.getArgOperand(2));
  return {builder.CreateGlobalString("%.*s"), builder.CreateTrunc(bytes, builder.getInt32Ty()), first};
}

/// Returns the callee's C name, without the suffix of the inline definitions that glibc has under _FORTIFY_SOURCE.
StringRef c_name(const CallInst& call) {
  StringRef name = callee_name(call);
  name.consume_back(".inline");
  return name;
}

}  // namespace

void recognise_stream_output(Function& function, bool any_stream) {
  for (CallInst* call : all<CallInst>(function)) {
    StringRef name = c_name(*call);
    if (name.starts_with("_f")) name = name.drop_front();  // Apple's <stdio.h> renames some with `asm`.
    Value* const file = written_stream(*call, name);
    if (file == nullptr) continue;
    const Stream stream = stream_of(*file);
    if (stream == Stream::other && !any_stream && !(name == "fflush" && isa<ConstantPointerNull>(file))) continue;
    IRBuilder<> builder(call);
    Value* result = Constant::getNullValue(call->getType());
    if (name != "fflush") {
      SmallVector<Value*> arguments = as_print_arguments(builder, *call, name);
      CallInst* const printed = print(builder, arguments);
      if (stream == Stream::error) printed->addFnAttr(Attribute::get(call->getContext(), error_output_attribute));
      if (name.contains("fprintf")) result = printed;
      if (name.ends_with("putc")) result = builder.CreateAnd(call->getArgOperand(0), 0xff);
      if (name == "fwrite") result = call->getArgOperand(2);
    }
    replace(*call, result);
  }
  for (LoadInst* load : all<LoadInst>(function))
    if (stream_of(*load) != Stream::other && (any_stream || load->use_empty()))
      replace(*load, Constant::getNullValue(load->getType()));
}

void recognise_c_library(Function& function) {
  recognise_stream_output(function);
  for (CallInst* call : all<CallInst>(function)) {
    const StringRef name = c_name(*call);
    if (name.empty() || name.starts_with("_Z") || name.starts_with("llvm.")) continue;
    IRBuilder<> builder(call);
    if (Value* print = as_print(builder, *call, name)) {
      replace(*call, print);
    } else if (Value* value = as_instruction(builder, *call, name)) {
      replace(*call, value);
    } else if (const std::optional<MathFunction> math = find_math_function(name)) {
      Function& callee = *callee_of(*call);
      callee.setMemoryEffects(math->parameters.contains('*') ? MemoryEffects::argMemOnly(ModRefInfo::Mod)
                                                             : MemoryEffects::none());
      callee.setNotConvergent();
      callee.setWillReturn();
      call->removeFnAttr(Attribute::Memory);
    }
  }
}

}  // namespace weft::compiler
