#include "compiler/frontend/recognise.hpp"

#include "compiler/ir/atomic_orders.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/shared_memory.hpp"
#include "compiler/optimise/approximations.hpp"

#include <weft/contract/target.hpp>

namespace weft::compiler {
namespace {

/// Returns a builtin's name, such as "barrier" for weft::detail::builtin::barrier(), or an empty string for any other
/// function.
StringRef builtin_name(StringRef mangled) {
  std::size_t length = 0;
  if (!mangled.consume_front("_ZN4weft6detail7builtin") || mangled.consumeInteger(10, length)) return "";
  return mangled.take_front(length);
}

/// If `callee` is `weft::shared<T>` or the like, the builtin call in it that gives the object's layout.
const CallBase* shared_layout(StringRef callee, Module& host) {
  if (!callee.starts_with("_ZN4weft6sharedI") && !callee.starts_with("_ZN4weft6detail19shared_per_subgroupI"))
    return nullptr;
  for (const CallBase* call : all<CallBase>(*host.getFunction(callee)))
    if (builtin_name(callee_name(*call)) == "shared") return call;
  return nullptr;
}

Value* reflection(IRBuilderBase& builder, CallInst& call) {
  Value* const where = builder.CreateZExt(call.getArgOperand(0), builder.getInt32Ty());
  // Folded now, so that host-only code is never imported.
  if (where == builder.getInt32(static_cast<unsigned>(target::host))) return builder.getFalse();
  return emit(builder, Builtin::on, {where, call.getArgOperand(1)});
}

Value* convert_half(IRBuilderBase& builder, Value* value) {
  if (value->getType()->isFloatTy())
    return builder.CreateZExt(
        builder.CreateBitCast(builder.CreateFPTrunc(value, builder.getHalfTy()), builder.getInt16Ty()),
        builder.getInt32Ty());
  return builder.CreateFPExt(
      builder.CreateBitCast(builder.CreateTrunc(value, builder.getInt16Ty()), builder.getHalfTy()),
      builder.getFloatTy());
}

/// A builtin's function in the headers takes only scalars, so it has a last parameter that points to a result of words.
Value* emit_in_place_of(IRBuilderBase& builder, Builtin builtin, CallInst& call) {
  SmallVector<Value*> arguments(call.args());
  if (!type_of(builtin, call.getContext())->getReturnType()->isVectorTy()) return emit(builder, builtin, arguments);
  Value* const result = arguments.pop_back_val();
  return builder.CreateAlignedStore(emit(builder, builtin, arguments), result, Align(4));
}

}  // namespace

void recognise_kernel_library(Function& function, Module& host) {
  Module& module = *function.getParent();
  for (CallInst* call : all<CallInst>(function)) {
    const StringRef callee = callee_name(*call);
    if (!callee.starts_with("_ZN4weft")) continue;
    IRBuilder<> builder(call);
    const StringRef name = builtin_name(callee);
    if (callee == "_ZN4weft2onENS_6targetEj") {
      replace(*call, reflection(builder, *call));
    } else if (const CallBase* layout = shared_layout(callee, host)) {
      replace(*call, create_shared(module, constant_argument(*layout, 0), Align(constant_argument(*layout, 1)),
                                   constant_argument(*layout, 2) != 0));
    } else if (name == "dynamic_shared") {
      replace(*call, dynamic_shared(module));
    } else if (name == "float_to_half" || name == "half_to_float") {
      replace(*call, convert_half(builder, call->getArgOperand(0)));
    } else if (name == "scope_of_atomics") {
      for (Instruction& instruction : instructions(function))
        if (instruction.isAtomic()) set_scope(instruction, static_cast<scope>(constant_argument(*call, 0)));
      call->eraseFromParent();
    } else if (name == "approximate") {
      allow_approximation(function);
      call->eraseFromParent();
    } else if (name == "kernel") {
      refuse(*call, "a kernel cannot launch another kernel");
    } else if (name == "shared") {
      refuse(*call, "weft::shared must be called directly, not through a pointer");
    } else if (const std::optional<Builtin> builtin = builtin_named(name)) {
      replace(*call, emit_in_place_of(builder, *builtin, *call));
    }
  }
}

}  // namespace weft::compiler
