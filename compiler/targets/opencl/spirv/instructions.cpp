#include "compiler/targets/opencl/spirv/instructions.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/math_functions.hpp"
#include "compiler/ir/native_calls.hpp"
#include "compiler/ir/textures.hpp"
#include "compiler/targets/opencl/spirv/atomics.hpp"
#include "compiler/targets/opencl/spirv/calls.hpp"
#include "compiler/targets/opencl/workarounds/spirv.hpp"

#include <llvm/IR/NoFolder.h>

namespace weft::compiler {
namespace {

using image::OpenClSetting;

Value* barrier(IRBuilderBase& builder, spv::Scope threads) {
  Value* const scope = spirv_operand(builder, threads);
  return call_spirv(builder, "ControlBarrier", builder.getVoidTy(),
                    {scope, scope, order_all_memory(builder, spv::MemorySemanticsAcquireReleaseMask)});
}

/// Returns what `together` builds, or `alone` if a subgroup is one thread. The driver then removes the operation, which
/// might otherwise involve threads that it counts as one subgroup and Weft does not.
Value* unless_alone(CallInst& call, Value* alone, function_ref<Value*(IRBuilderBase&)> together) {
  IRBuilder<> builder(&call);
  BasicBlock* const before = call.getParent();
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(setting_is_not(builder, OpenClSetting::subgroup_size, 1), call.getIterator(), false));
  Value* const result = together(builder);
  if (alone == nullptr) return result;
  PHINode* const merge = IRBuilder<>(&call).CreatePHI(alone->getType(), 2);
  merge->addIncoming(alone, before);
  merge->addIncoming(result, builder.GetInsertBlock());
  return merge;
}

Value* subgroup_operation(IRBuilderBase& builder, Builtin builtin, CallInst& call) {
  Value* const subgroup = spirv_operand(builder, spv::ScopeSubgroup);
  Type* const word = builder.getInt32Ty();
  switch (builtin) {
    case Builtin::subgroup_lane:
      return unless_alone(call, builder.getInt32(0), [&](IRBuilderBase& inside) {
        return call_spirv(inside, "BuiltInSubgroupLocalInvocationId", word, {});
      });
    case Builtin::subgroup_barrier:
      return unless_alone(call, nullptr, [](IRBuilderBase& inside) { return barrier(inside, spv::ScopeSubgroup); });
    case Builtin::shuffle:
      return unless_alone(call, call.getArgOperand(0), [&](IRBuilderBase& inside) {
        return call_spirv(inside, "GroupNonUniformShuffle", word,
                          {subgroup, call.getArgOperand(0), call.getArgOperand(1)});
      });
    case Builtin::ballot:
      return unless_alone(call, builder.CreateZExt(call.getArgOperand(0), call.getType()), [&](IRBuilderBase& inside) {
        Value* const words = call_spirv(inside, "GroupNonUniformBallot", FixedVectorType::get(word, 4),
                                        {subgroup, call.getArgOperand(0)});
        const auto part = [&](unsigned index) {
          return inside.CreateZExt(inside.CreateExtractElement(words, index), call.getType());
        };
        Value* const low = part(0);
        return inside.CreateOr(low, inside.CreateShl(part(1), 32));
      });
    default: unexpected(call);
  }
}

/// A texture with several levels is in software, so the level is ignored.
Value* read_texture(IRBuilderBase& builder, CallInst& access, ArrayRef<KernelParameter> parameters) {
  const auto argument = [&](const KernelParameter& parameter) {
    return access.getFunction()->getArg(&parameter - parameters.begin());
  };
  const auto [format, shape] = texture_type_of(access);
  SmallVector<Value*> coordinates = {access.getArgOperand(texture_operand::x),
                                     access.getArgOperand(texture_operand::y)};
  if (shape == texture_shape::layers)
    coordinates.push_back(builder.CreateUIToFP(access.getArgOperand(texture_operand::layer), builder.getFloatTy()));
  if (shape == texture_shape::volume) coordinates.push_back(access.getArgOperand(texture_operand::z));
  if (coordinates.size() == 3) coordinates.push_back(ConstantFP::get(builder.getFloatTy(), 0));
  Value* position = PoisonValue::get(FixedVectorType::get(builder.getFloatTy(), coordinates.size()));
  for (const auto [axis, coordinate] : enumerate(coordinates))
    position = builder.CreateInsertElement(position, coordinate, axis);

  Value* const image = argument(image_of(access, parameters));
  auto* const type = cast<TargetExtType>(image->getType());
  Value* const sampled = call_spirv(
      builder, "SampledImage",
      TargetExtType::get(builder.getContext(), "spirv.SampledImage", type->type_params(), type->int_params()),
      {image, argument(sampler_of(access, parameters))});
  Type* const channel = format.is_integer() ? builder.getInt32Ty() : builder.getFloatTy();
  Value* const texel = call_spirv(
      builder, Twine("ImageSampleExplicitLod_R") + (format.is_integer() ? "uint4" : "float4"),
      FixedVectorType::get(channel, 4),
      {sampled, position, spirv_operand(builder, spv::ImageOperandsLodMask), ConstantFP::get(builder.getFloatTy(), 0)});
  return builder.CreateBitCast(texel, access.getType());
}

Value* lower_builtin(IRBuilderBase& builder, Builtin builtin, CallInst& call, ArrayRef<KernelParameter> parameters) {
  switch (builtin) {
    case Builtin::local_id: return read_axis(builder, "LocalInvocationId", call.getArgOperand(0));
    case Builtin::group_id: return read_axis(builder, "WorkgroupId", call.getArgOperand(0));
    case Builtin::group_size: return read_axis(builder, "WorkgroupSize", call.getArgOperand(0));
    case Builtin::has_software_textures: return builder.getTrue();
    case Builtin::opaque_zero: return spirv_opaque_zero(builder);
    case Builtin::subgroup_size: return read_setting(*call.getFunction(), OpenClSetting::subgroup_size);
    case Builtin::barrier: return barrier(builder, spv::ScopeWorkgroup);
    case Builtin::sample_texture: return read_texture(builder, call, parameters);
    default: return subgroup_operation(builder, builtin, call);
  }
}

/// Returns the name of a call's instruction in OpenCL's extended set, or nothing if the back end needs no help with it.
std::string extended_instruction(const CallInst& call) {
  if (const std::optional<MathFunction> math = find_math_function(callee_name(call)))
    return math->name == "scalbn" ? "ldexp" : math->name.str();
  switch (const Intrinsic::ID id = call.getIntrinsicID()) {
    case Intrinsic::not_intrinsic: return native_name(call).str();
    case Intrinsic::ctpop: return "popcount";
    case Intrinsic::ctlz: return "clz";
    case Intrinsic::abs: return "s_abs";
    case Intrinsic::smin: return "s_min";
    case Intrinsic::smax: return "s_max";
    case Intrinsic::umin: return "u_min";
    case Intrinsic::umax: return "u_max";
    case Intrinsic::minnum: return "fmin";
    case Intrinsic::maxnum: return "fmax";
    case Intrinsic::roundeven: return "rint";
    default: return Intrinsic::getBaseName(id).split('.').second.str();
  }
}

void lower_mathematics(CallInst& call) {
  const std::string name = extended_instruction(call);
  if (name.empty()) return;
  IRBuilder<> builder(&call);
  SmallVector<Value*> operands(call.args());
  erase_if(operands, [](const Value* operand) { return operand->getType()->isIntegerTy(1); });
  if (call.getIntrinsicID() != Intrinsic::fmuladd)
    return replace(call, call_spirv(builder, "ocl_" + name, call.getType(), operands));
  Value* const is_fast = setting_is_not(builder, OpenClSetting::fast_fma, 0);
  Value* const fused = call_spirv(builder, "ocl_fma", call.getType(), operands);
  replace(call, builder.CreateSelect(is_fast, fused,
                                     builder.CreateFAdd(builder.CreateFMul(operands[0], operands[1]), operands[2])));
}

Constant* without_undef(Constant& constant) {
  return Constant::replaceUndefsWith(&constant, Constant::getNullValue(constant.getType()->getScalarType()));
}

/// The back end mistakes a vector of zeros for a scalar if a lane is inserted in it.
void build_zeros_by_lane(InsertElementInst& insertion) {
  auto* const zeros = dyn_cast<ConstantAggregateZero>(insertion.getOperand(0));
  if (zeros == nullptr) return;
  IRBuilder<NoFolder> builder(&insertion);
  Value* built = PoisonValue::get(zeros->getType());
  for (unsigned lane = 0; lane < zeros->getElementCount().getFixedValue(); ++lane)
    built = builder.CreateInsertElement(built, zeros->getElementValue(lane), lane);
  insertion.setOperand(0, built);
}

}  // namespace

void remove_undefined_values(Function& function) {
  for (Instruction* instruction : all<Instruction>(function)) {
    instruction->dropPoisonGeneratingAnnotations();
    instruction->dropUnknownNonDebugMetadata();
    if (isa<FPMathOperator>(instruction)) instruction->copyFastMathFlags(FastMathFlags());
    // A chain of insertions may start from an undefined vector, since it replaces every lane that is read.
    for (Use& operand : drop_begin(instruction->operands(), isa<InsertElementInst>(instruction) ? 1 : 0))
      if (isa<ConstantData, ConstantVector>(operand)) operand = without_undef(*cast<Constant>(operand));
    if (instruction->isShift()) {
      Use& count = instruction->getOperandUse(1);
      count = IRBuilder<>(instruction).CreateAnd(count, count->getType()->getIntegerBitWidth() - 1);
    }
    if (isa<FreezeInst>(instruction)) {
      replace(*instruction, instruction->getOperand(0));
    } else if (isa<UnreachableInst>(instruction)) {
      Type* const result = function.getReturnType();
      IRBuilder<>(instruction).CreateRet(result->isVoidTy() ? nullptr : Constant::getNullValue(result));
      instruction->eraseFromParent();
    }
  }
}

void select_spirv_instructions(Function& function, ArrayRef<KernelParameter> parameters) {
  for (Instruction* access : filter_to_vector(all<Instruction>(function), std::mem_fn(&Instruction::isAtomic)))
    lower_spirv_atomic(*access);
  for (Instruction* instruction : all<Instruction>(function)) {
    auto* const call = dyn_cast<CallInst>(instruction);
    if (const std::optional<Builtin> builtin = builtin_of(*instruction)) {
      IRBuilder<> builder(call);
      replace(*call, lower_builtin(builder, *builtin, *call, parameters));
    } else if (call != nullptr) {
      lower_mathematics(*call);
    } else if (auto* insertion = dyn_cast<InsertElementInst>(instruction)) {
      build_zeros_by_lane(*insertion);
    }
  }
}

}  // namespace weft::compiler
