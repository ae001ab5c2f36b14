#include "compiler/link/library.hpp"

#include "compiler/devicelib/bitcode.hpp"
#include "compiler/frontend/host_ir.hpp"
#include "compiler/frontend/recognise.hpp"
#include "compiler/ir/heap_functions.hpp"
#include "compiler/ir/importer.hpp"
#include "compiler/ir/long_double.hpp"
#include "compiler/link/inliner.hpp"

#include <llvm/Bitcode/BitcodeReader.h>

namespace weft::compiler {
namespace {

// The kinds of function in compiler/devicelib.
constexpr StringLiteral reporting_prefix = "weft_report_", heap_prefix = "weft_heap_";
constexpr StringLiteral direct_prefix = "weft_c_";       // takes what the C function takes
constexpr StringLiteral x86_prefix = "weft_x86_";        // overrides `direct_prefix` on x86, Apple and web hosts
constexpr StringLiteral packed_prefix = "weft_packed_";  // takes the addresses of its arguments and result

/// Calls a library function that takes its arguments and result through memory. Hosts differ in how they pass complex
/// numbers and 128-bit integers, but not in how they store them.
Value* call_packed(IRBuilderBase& builder, Function& callee, Type* result, ArrayRef<Value*> arguments) {
  IRBuilder<> start(&builder.GetInsertBlock()->getParent()->front().front());
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  StructType* const packed = StructType::get(builder.getContext(), types);
  AllocaInst* const input = start.CreateAlloca(packed);
  AllocaInst* const output = start.CreateAlloca(result);
  for (AllocaInst* variable : {input, output}) variable->setAlignment(Align(16));
  for (const auto [index, argument] : enumerate(arguments))
    builder.CreateStore(argument, builder.CreateStructGEP(packed, input, index));
  builder.CreateCall(&callee, {input, output});
  return builder.CreateLoad(result, output);
}

/// As `call_packed`, for a call that may itself pass its arguments or its result in memory, as WebAssembly's do.
Value* repack_call(IRBuilderBase& builder, Function& callee, CallInst& call) {
  const bool returns_in_memory = call.hasStructRetAttr();
  SmallVector<Value*> arguments;
  for (const unsigned index : seq<unsigned>(returns_in_memory ? 1 : 0, call.arg_size())) {
    Value* const given = call.getArgOperand(index);
    Type* const copied = call.getParamByValType(index);
    arguments.push_back(copied != nullptr ? builder.CreateAlignedLoad(copied, given, call.getParamAlign(index))
                                          : given);
  }
  if (!returns_in_memory) return call_packed(builder, callee, call.getType(), arguments);
  return builder.CreateAlignedStore(call_packed(builder, callee, call.getParamStructRetType(0), arguments),
                                    call.getArgOperand(0), call.getParamAlign(0));
}

/// Turns a conversion between floating point and a wide integer into a call of the device library.
void name_wide_conversion(CastInst& conversion) {
  const bool to_integer = isa<FPToSIInst, FPToUIInst>(conversion);
  if (!to_integer && !isa<SIToFPInst, UIToFPInst>(conversion)) return;
  Type* const integer = to_integer ? conversion.getDestTy() : conversion.getSrcTy();
  // Only `check` keeps long double, and the host's back end converts it.
  if (integer->getScalarSizeInBits() <= 64 || is_long_double(conversion.getSrcTy()) ||
      is_long_double(conversion.getDestTy()))
    return;

  IRBuilder<> builder(&conversion);
  const bool is_signed = isa<FPToSIInst, SIToFPInst>(conversion);
  const bool is_double = (to_integer ? conversion.getSrcTy() : conversion.getDestTy())->isDoubleTy();
  Type* const real = is_double ? builder.getDoubleTy() : builder.getFloatTy();
  const std::string real_name = is_double ? "double" : "float", integer_name = is_signed ? "int128" : "uint128";
  Module& module = *conversion.getModule();
  Value* value = conversion.getOperand(0);
  if (to_integer) {
    value =
        builder.CreateCall(module.getOrInsertFunction(real_name + "_to_" + integer_name, builder.getInt128Ty(), real),
                           {builder.CreateFPExt(value, real)});
    replace(conversion, builder.CreateTrunc(value, integer));
  } else {
    value =
        builder.CreateCall(module.getOrInsertFunction(integer_name + "_to_" + real_name, real, builder.getInt128Ty()),
                           {builder.CreateIntCast(value, builder.getInt128Ty(), is_signed)});
    replace(conversion, builder.CreateFPTrunc(value, conversion.getDestTy()));
  }
}

void mark_allocator_atomics(Function& function) {
  if (!function.getName().starts_with(heap_prefix)) return;
  for (Instruction& instruction : instructions(function))
    if (instruction.isAtomic()) instruction.setMetadata(lock_free_metadata, MDNode::get(function.getContext(), {}));
}

/// Points each call of an undefined function at the definition that `find` returns, and inlines it.
void link(Module& module, Optimiser& optimiser, function_ref<Function*(StringRef)> find,
          function_ref<void(Function&)> adapt = {}) {
  Importer importer(module, true);
  const auto redirect = [&](Function& function) {
    for (CallInst* call : all<CallInst>(function)) {
      const Function* const callee = callee_of(*call);
      if (callee == nullptr || !callee->isDeclaration() || callee->isIntrinsic() || importer.can_define(*callee))
        continue;
      Function* const source = find(callee->getName());
      if (source == nullptr) continue;
      IRBuilder<> builder(call);
      const SmallVector<Value*> arguments(call->args());
      Function& copy = importer.declare(*source);
      replace(*call, source->getName().starts_with(packed_prefix)
                         ? repack_call(builder, copy, *call)
                         : builder.CreateCall(call->getFunctionType(), &copy, arguments));
    }
  };
  const auto has_body = [&](const Function& function) { return importer.can_define(function); };
  const auto prepare = [&](Function& function) {
    importer.define(function);
    strip_host_ir(function);
    recognise_c_library(function);
    name_math_calls(function);
    lower_library_operations(function);
    if (adapt) adapt(function);
    redirect(function);
  };
  Inliner inliner(optimiser, {has_body, prepare});
  for (Function* function :
       to_vector(make_pointer_range(make_filter_range(module, [](const Function& f) { return !f.isDeclaration(); })))) {
    redirect(*function);
    inliner.inline_calls(*function);
  }
  optimiser.run(module, "globaldce");
}

}  // namespace

Module& Library::functions() {
  if (functions_) return *functions_;
  functions_ = cantFail(getLazyBitcodeModule(MemoryBufferRef(devicelib_bitcode(), "weft"), context_, true));
  // On macOS, Clang marks a name that is given by `asm`.
  for (Function& function : *functions_)
    function.setName(GlobalValue::dropLLVMManglingEscape(function.getName()).str());
  return *functions_;
}

Function* Library::find_function(StringRef symbol) {
  if (Function* own = host_is_like_x86_ ? functions().getFunction((x86_prefix + symbol).str()) : nullptr) return own;
  Function* const direct = functions().getFunction((direct_prefix + symbol).str());
  return direct != nullptr ? direct : functions().getFunction((packed_prefix + symbol).str());
}

bool Library::provides(StringRef symbol) { return find_math_function(symbol) || find_function(symbol) != nullptr; }

void Library::link_reporting(Module& module, Optimiser& optimiser) {
  const auto find = [&](StringRef symbol) {
    return symbol.consume_front("call_") && (symbol.starts_with(reporting_prefix) || symbol.starts_with(heap_prefix))
               ? functions().getFunction(symbol)
               : nullptr;
  };
  link(module, optimiser, find, mark_allocator_atomics);
}

void Library::link_c_library(Module& module, Optimiser& optimiser, function_ref<bool(const MathFunction&)> has,
                             function_ref<void(Function&)> adapt) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    name_math_calls(function);
    for (CastInst* conversion : all<CastInst>(function)) name_wide_conversion(*conversion);
  }
  const auto find = [&](StringRef symbol) -> Function* {
    if (const std::optional<MathFunction> math = find_math_function(symbol); math && has && has(*math)) return nullptr;
    return find_function(symbol);
  };
  link(module, optimiser, find, adapt);
}

Value* call_reporting(IRBuilderBase& builder, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      ("call_" + reporting_prefix + name).str(), FunctionType::get(result, types, false));
  return builder.CreateCall(callee, arguments);
}

}  // namespace weft::compiler
