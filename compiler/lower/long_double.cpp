#include "compiler/lower/long_double.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/long_double.hpp"
#include "compiler/legalise/narrowing.hpp"
#include "compiler/legalise/soft_floats.hpp"
#include "compiler/lower/long_double_polynomials.hpp"

namespace weft::compiler {
namespace {

/// Turns `nexttoward` into `nextafter`, towards an infinity unless the two numbers are equal or unordered.
void step_towards(CallInst& call) {
  IRBuilder<> builder(&call);
  Type* const type = call.getType();
  Value *const x = call.getArgOperand(0), *const goal = call.getArgOperand(1);
  Value *const wide = builder.CreateFPExt(x, goal->getType()), *direction = builder.CreateFPTrunc(goal, type);
  for (const bool down : {false, true})
    direction = builder.CreateSelect(builder.CreateFCmp(down ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, goal, wide),
                                     ConstantFP::getInfinity(type, down), direction);
  const std::string name = ("nextafter" + callee_name(call).drop_front(std::strlen("nexttoward"))).str();
  replace(call, builder.CreateCall(call.getModule()->getOrInsertFunction(name, type, type, type), {x, direction}));
}

/// Points a call of a function such as `cexpl` at the library's version for the format, and returns whether there is
/// one. A host that passes the complex numbers in memory has them loaded.
bool name_complex_call(CallInst& call, Library& library) {
  const Function* const callee = callee_of(call);
  if (callee == nullptr || !callee->isDeclaration() || call.arg_empty() ||
      !contains_type(call.getType(), is_long_double))
    return false;
  const Type* const format = call.getType()->isStructTy() ? call.getType()->getStructElementType(0) : call.getType();
  const std::string name = (callee_name(call) + "_" + format_name(format)).str();
  if (!library.provides(name)) return false;
  IRBuilder<> builder(&call);
  SmallVector<Value*> arguments;
  for (Use& argument : call.args()) {
    Type* const in_memory = call.getParamByValType(argument.getOperandNo());
    arguments.push_back(in_memory != nullptr ? builder.CreateLoad(in_memory, argument) : argument.get());
  }
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  replace(call,
          builder.CreateCall(
              call.getModule()->getOrInsertFunction(name, FunctionType::get(call.getType(), types, false)), arguments));
  return true;
}

void soften_call(CallInst& call, Library& library) {
  const StringRef name = long_double_function(call);
  if (name.empty()) return;
  const Type* const format = call.getArgOperand(0)->getType();
  if (!is_long_double(format) || !library.provides((format_name(format) + "_" + name).str())) return;
  IRBuilder<> builder(&call);
  replace(call, call_software(builder, format, name, call.getType(), SmallVector<Value*>(call.args())));
}

/// Refuses what would silently go wrong once its long doubles are integers.
void refuse_leftovers(Function& function) {
  for (Instruction* instruction : all<Instruction>(function)) {
    const auto is_long = [](const Value* value) { return is_long_double(value->getType()->getScalarType()); };
    if (!is_long(instruction) && none_of(instruction->operand_values(), is_long)) continue;
    if (builtin_of(*instruction) == Builtin::print) {
      refuse(*instruction, "a kernel cannot print a long double; convert it to double");
    } else if (isa<CastInst>(instruction) && !isa<BitCastInst>(instruction)) {
      refuse(*instruction, "a kernel converts long double only to and from integers of at most 128 bits");
    } else if (isa<IntrinsicInst>(instruction) && !isa<ConstrainedFPIntrinsic>(instruction)) {
      refuse(*instruction, "'" + callee_name(*cast<CallInst>(instruction)) + "' is not available in a kernel");
    }
  }
}

/// Returns whether there are calls of complex functions, whose own arithmetic is still to come.
bool soften(Module& module, Library& library) {
  bool calls_complex_functions = false;
  for (Function* function : definitions_of(module)) {
    recognise_long_double_calls(*function);
    narrow_operations(*function, is_long_double, Type::getDoubleTy(module.getContext()));
    for (CallInst* call : all<CallInst>(*function))
      if (is_contained({"nexttoward", "nexttowardf", "nexttowardl"}, callee_name(*call))) step_towards(*call);
    name_math_calls(*function);
    for (CallInst* call : all<CallInst>(*function)) {
      if (name_complex_call(*call, library)) {
        calls_complex_functions = true;
      } else {
        soften_call(*call, library);
      }
    }
    soften_arithmetic(*function, is_long_double);
    refuse_leftovers(*function);
  }
  return calls_complex_functions;
}

}  // namespace

void lower_long_double(Module& module, Library& library, Optimiser& optimiser, Diagnostics& diagnostics) {
  if (computes_with(module, is_long_double)) {
    // The functions of float and double are each target's own concern.
    const auto link = [&] {
      library.link_c_library(module, optimiser, [](const MathFunction& /*left*/) { return true; });
    };
    roll_long_double_polynomials(module);
    const bool calls_complex_functions = soften(module, library);
    remark_on_software(module, is_long_double, "this computes with long double, which runs in software", diagnostics);
    if (calls_complex_functions) {
      link();
      soften(module, library);
    }
    link();
    keep_as_bits(module, is_long_double);
    optimiser.run(module, "function(sroa,early-cse," + combine + ",adce),globaldce");
  } else if (any_of(module.globals(),
                    [](const GlobalVariable& table) { return contains_type(table.getValueType(), is_long_double); })) {
    keep_as_bits(module, is_long_double);
  }
}

}  // namespace weft::compiler
