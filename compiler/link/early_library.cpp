#include "compiler/link/early_library.hpp"

#include "compiler/devicelib/bitcode.hpp"
#include "compiler/frontend/host_ir.hpp"
#include "compiler/frontend/recognise.hpp"
#include "compiler/ir/dispatch.hpp"
#include "compiler/ir/importer.hpp"
#include "compiler/ir/math_functions.hpp"

#include <llvm/Bitcode/BitcodeReader.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral prefix = "weft_early_";
constexpr StringLiteral apple_arm_prefix = "weft_early_apple_arm_";  // overrides `prefix` on such a host

/// Returns 1 if the host takes the result through a first argument, as WebAssembly does any pair, and the library does
/// not.
unsigned skipped_result(const Function& declared, const Function& defined) {
  return declared.hasStructRetAttr() && !defined.hasStructRetAttr() ? 1 : 0;
}

/// Makes the calls of `declared` call `defined`, which may take fewer arguments, and whose result has the same bytes.
/// Hosts differ in how they return a pair.
void redirect_calls(Function& declared, Function& defined) {
  for (User* user : make_early_inc_range(declared.users())) {
    auto* const call = dyn_cast<CallInst>(user);
    if (call == nullptr || callee_of(*call) != &declared) continue;
    IRBuilder<> builder(call), start(&call->getFunction()->front().front());
    Use* const first = call->arg_begin() + skipped_result(declared, defined);
    Value* const result = builder.CreateCall(&defined, SmallVector<Value*>(first, first + defined.arg_size()));
    if (first != call->arg_begin()) builder.CreateAlignedStore(result, call->getArgOperand(0), call->getParamAlign(0));
    if (call->use_empty() || call->getType() == result->getType()) {
      replace(*call, call->use_empty() ? nullptr : result);
      continue;
    }
    AllocaInst* const bytes = start.CreateAlloca(ArrayType::get(start.getInt64Ty(), 2));
    builder.CreateStore(Constant::getNullValue(bytes->getAllocatedType()), bytes);
    builder.CreateStore(result, bytes);
    replace(*call, builder.CreateLoad(call->getType(), bytes));
  }
}

bool is_library_variable(StringRef symbol) {
  return symbol == "__libc_single_threaded" || symbol == "_DefaultRuneLocale";
}

/// Returns the library's name for a function. libc++ sorts plain and wide characters as the integers that they are on
/// the host.
std::string library_name(StringRef symbol, const Triple& host) {
  const bool are_signed = host.isX86() || host.isOSDarwin() || host.isWasm();
  // Emscripten has the second version of libc++'s ABI, which differs here only in having Apple's strings.
  std::string name = host.isOSEmscripten() ? join(split(symbol, "NSt3__2"), "NSt3__1") : symbol.str();
  if (host.isOSEmscripten()) name = join(split(name, "NKSt3__2"), "NKSt3__1");
  if (!name.starts_with("_ZNSt3__16__sortI")) return name;
  name = join(split(name, "IccEEPc"), are_signed ? "IaaEEPa" : "IhhEEPh");
  return join(split(name, "IwwEEPw"), are_signed ? "IiiEEPi" : "IjjEEPj");
}

/// Removes the callback bundles from the calls of `declared`, and returns their dispatcher, if they have one.
Function* take_dispatcher(Function& declared) {
  Function* dispatcher = nullptr;
  for (User* user : to_vector(declared.users())) {
    auto* const call = dyn_cast<CallInst>(user);
    const std::optional<OperandBundleUse> bundle =
        call != nullptr ? call->getOperandBundle(callback_bundle) : std::nullopt;
    if (!bundle) continue;
    dispatcher = cast<Function>(bundle->Inputs.front());
    replace(*call, CallBase::removeOperandBundle(call, bundle->getTagID(), call->getIterator()));
  }
  return dispatcher;
}

/// Rewrites the indirect calls that have the dispatcher's type.
void call_through(Function& dispatcher, Function& caller) {
  for (CallInst* call : all<CallInst>(caller))
    if (call->isIndirectCall() &&
        call->getFunctionType()->params() == dispatcher.getFunctionType()->params().drop_front())
      replace(*call, IRBuilder<>(call).CreateCall(&dispatcher, with_selector(call->getCalledOperand(), *call)));
}

void import_variables(Module& module, function_ref<Module&()> library) {
  for (GlobalVariable& declared : make_early_inc_range(module.globals())) {
    if (!declared.isDeclaration() || !is_library_variable(declared.getName())) continue;
    GlobalVariable& source = *library().getNamedGlobal((prefix + declared.getName()).str());
    auto* const defined =
        new GlobalVariable(module, source.getValueType(), true, GlobalValue::InternalLinkage, source.getInitializer());
    defined->setAlignment(source.getAlign());
    declared.replaceAllUsesWith(defined);
    declared.eraseFromParent();
  }
}

}  // namespace

void import_library_functions(Module& module, const KernelInfo& info) {
  std::unique_ptr<Module> loaded;
  const auto library = [&]() -> Module& {
    if (loaded != nullptr) return *loaded;
    loaded = cantFail(getLazyBitcodeModule(MemoryBufferRef(devicelib_bitcode(), "weft"), module.getContext(), true));
    // On macOS, Clang marks a name that is given by `asm`.
    for (Function& function : *loaded) function.setName(GlobalValue::dropLLVMManglingEscape(function.getName()).str());
    return *loaded;
  };
  import_variables(module, library);
  const Triple host(info.host);
  Importer importer(module, true);
  SetVector<Function*> dispatchers;
  for (Function* declared : to_vector(make_pointer_range(module))) {
    StringRef name = declared->getName();
    if (!declared->isDeclaration() || declared->use_empty() || declared->isIntrinsic() || name.starts_with("weft.") ||
        declared->hasExternalWeakLinkage() || declared->doesNotReturn() || find_math_function(name))
      continue;
    // _FORTIFY_SOURCE adds the destination's size as a last argument.
    const bool is_fortified = name.ends_with("_chk") && name.consume_front("__") && name.consume_back("_chk");
    const std::string known_as = library_name(name, host);
    const bool has_apple_strings = (host.isOSDarwin() && host.isAArch64()) || host.isOSEmscripten();
    Function* source = has_apple_strings ? library().getFunction((apple_arm_prefix + known_as).str()) : nullptr;
    if (source == nullptr) source = library().getFunction((prefix + known_as).str());
    if (source == nullptr) continue;
    const ArrayRef<Type*> parameters =
        declared->getFunctionType()->params().drop_front(skipped_result(*declared, *source));
    if (source->getFunctionType()->params() != parameters.drop_back(is_fortified ? 1 : 0)) continue;
    if (Function* given = take_dispatcher(*declared)) dispatchers.insert(given);
    Function& defined = importer.declare(*source);
    if (defined.getFunctionType() != declared->getFunctionType()) redirect_calls(*declared, defined);
    declared->replaceAllUsesWith(&defined);
    if (!is_fortified) defined.takeName(declared);
    declared->eraseFromParent();
  }
  // Defining a function appends those that it calls.
  for (Function& function : module) {
    if (!importer.can_define(function)) continue;
    importer.define(function);
    strip_host_ir(function);
    recognise_c_library(function);
    for (Function* dispatcher : dispatchers) call_through(*dispatcher, function);
  }
}

}  // namespace weft::compiler
