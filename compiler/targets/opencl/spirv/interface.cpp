#include "compiler/targets/opencl/spirv/interface.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/targets/opencl/spirv/calls.hpp"
#include "compiler/targets/opencl/workarounds/source.hpp"
#include "compiler/targets/opencl/workarounds/spirv.hpp"
#include "contract/dispatch.hpp"

namespace weft::compiler {
namespace {

using Kind = KernelParameter::Kind;

Type* image_type(LLVMContext& context, spv::Dim dimensions, bool has_layers) {
  return TargetExtType::get(context, "spirv.Image", Type::getVoidTy(context),
                            {static_cast<unsigned>(dimensions), 0, has_layers ? 1U : 0U, 0, 0, 0,
                             static_cast<unsigned>(spv::AccessQualifierReadOnly)});
}

Type* type_of(const KernelParameter& parameter, LLVMContext& context) {
  switch (parameter.kind) {
    case Kind::arguments:
    case Kind::context: return PointerType::getUnqual(context);
    case Kind::dynamic_shared:
    case Kind::subgroup_arrays: return PointerType::get(context, shared_space);
    case Kind::image: return image_type(context, spv::Dim2D, false);
    case Kind::layers: return image_type(context, spv::Dim2D, true);
    case Kind::volume: return image_type(context, spv::Dim3D, false);
    case Kind::sampler: return TargetExtType::get(context, "spirv.Sampler");
    default: return PointerType::get(context, global_space);
  }
}

/// Moves a function's code into a new function, which has none of its attributes.
Function& move_body(Function& old, ArrayRef<Type*> parameters) {
  Function& moved = *Function::Create(FunctionType::get(old.getReturnType(), parameters, false), old.getLinkage(), "",
                                      old.getParent());
  moved.takeName(&old);
  moved.splice(moved.end(), &old);
  return moved;
}

class InterfaceBuilder {
 public:
  InterfaceBuilder(Module& module, ArrayRef<KernelParameter> parameters)
      : module_(module), context_(module.getContext()), parameters_(parameters) {
    for (const KernelParameter& parameter : parameters)
      if (parameter.kind == Kind::constants) constants_ = parameter.object;
  }

  void convert_helper(Function& old) {
    SmallVector<Type*> types(old.getFunctionType()->params());
    if (constants_ != nullptr) types.push_back(PointerType::get(context_, global_space));
    Function& helper = move_body(old, types);
    helper.setCallingConv(CallingConv::SPIR_FUNC);
    if (is_long_double_software(old)) helper.addFnAttr(Attribute::NoInline);
    for (auto [before, after] : zip(old.args(), helper.args())) before.replaceAllUsesWith(&after);
    if (constants_ != nullptr) starts_[constants_] = helper.getArg(types.size() - 1);
    helpers_[&old] = &helper;
    convert_body(helper);
  }

  Function& convert_entry(Function& old) {
    Function& kernel = move_body(
        old, map_to_vector(parameters_, [&](const KernelParameter& each) { return type_of(each, context_); }));
    kernel.setCallingConv(CallingConv::SPIR_KERNEL);
    for (auto [parameter, argument] : zip(parameters_, kernel.args())) receive(parameter, argument);
    convert_body(kernel);
    return kernel;
  }

 private:
  void receive(const KernelParameter& parameter, Argument& argument) {
    if (!argument.getType()->isPointerTy()) return;
    starts_[parameter.object] = &argument;
    if (parameter.is_restricted) argument.addAttr(Attribute::NoAlias);
    if (parameter.kind == Kind::arguments || parameter.kind == Kind::context) {
      Type* const words = ArrayType::get(Type::getInt64Ty(context_), parameter.bytes / 8);
      argument.addAttr(Attribute::getWithByValType(context_, StructType::get(words)));
      argument.addAttr(Attribute::getWithAlignment(context_, Align(8)));
    } else if (argument.getType()->getPointerAddressSpace() == shared_space) {
      argument.addAttr(Attribute::getWithAlignment(context_, Align(16)));
    }
  }

  void convert_body(Function& function) {
    for (AllocaInst* variable : all<AllocaInst>(function)) {
      variable->setAllocatedType(bytes(std::max<std::uint64_t>(size_of_object(*variable), 1)));
      variable->setOperand(0, ConstantInt::get(Type::getInt32Ty(context_), 1));
    }
    for (Instruction* instruction : all<Instruction>(function))
      if (address_of(*instruction) != nullptr) relocate(*instruction);
    for (CallInst* call : all<CallInst>(function))
      if (Function* helper = helpers_.lookup(callee_of(*call))) redirect(*call, *helper);
  }

  void relocate(Instruction& access) {
    const auto [object, offset] = location_of(access);
    IRBuilder<> builder(&access);
    Use& address = *address_of(access);
    Value* const old = address.get();
    address = object == nullptr ? locate(builder, offset)
                                : builder.Insert(GetElementPtrInst::Create(
                                      builder.getInt8Ty(), start_of(*object, *access.getFunction()), {offset}));
    if (isa<Instruction>(old) && old->use_empty()) cast<Instruction>(old)->eraseFromParent();
  }

  /// Returns the pointer for a virtual address, by way of the table of ranges.
  Value* locate(IRBuilderBase& builder, Value* address) {
    Value* const index = builder.CreateAnd(builder.CreateLShr(address, image::virtual_range_bits),
                                           maskTrailingOnes<std::uint64_t>(image::range_index_bits));
    Value* const start = builder.CreateAlignedLoad(
        builder.getInt64Ty(), builder.CreateGEP(builder.getInt64Ty(), starts_.at(nullptr), index), Align(8));
    Value* const offset = builder.CreateAnd(address, maskTrailingOnes<std::uint64_t>(image::virtual_range_bits));
    return builder.CreateIntToPtr(builder.CreateAdd(start, offset), builder.getPtrTy(global_space));
  }

  Value* start_of(Value& object, Function& function) {
    if (isa<AllocaInst>(object)) return &object;
    Value*& start = starts_[&object];
    if (start != nullptr) return start;
    Type* const type = bytes(alignTo(std::max<std::uint64_t>(size_of_object(object), 1), 4));
    auto* const variable = new GlobalVariable(module_, type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                                              "", nullptr, GlobalValue::NotThreadLocal, shared_space);
    variable->setAlignment(std::max(*cast<GlobalVariable>(object).getAlign(), Align(4)));
    return start = hide_shared_address(*variable, function);
  }

  void redirect(CallInst& call, Function& helper) {
    SmallVector<Value*> arguments(call.args());
    if (constants_ != nullptr) arguments.push_back(starts_.at(constants_));
    CallInst* const redirected = IRBuilder<>(&call).CreateCall(&helper, arguments);
    redirected->setCallingConv(helper.getCallingConv());
    replace(call, redirected);
  }

  Type* bytes(std::uint64_t count) const { return ArrayType::get(Type::getInt8Ty(context_), count); }

  Module& module_;
  LLVMContext& context_;
  ArrayRef<KernelParameter> parameters_;
  Value* constants_ = nullptr;
  /// Where each object starts, in the function that is being converted. Null stands for the table of ranges.
  DenseMap<const Value*, Value*> starts_;
  DenseMap<const Function*, Function*> helpers_;
};

}  // namespace

void make_spirv_kernel(Module& module, const image::Variant& variant, ArrayRef<KernelParameter> parameters) {
  const SmallVector<Function*> functions = definitions_of(module);
  const auto objects = map_to_vector(module.globals(), [](GlobalVariable& object) { return &object; });
  InterfaceBuilder builder(module, parameters);
  for (Function* helper : drop_end(functions)) builder.convert_helper(*helper);
  Function& kernel = builder.convert_entry(*functions.back());
  for (Function* old : functions) old->eraseFromParent();
  for (GlobalVariable* object : objects) {
    object->removeDeadConstantUsers();
    object->eraseFromParent();
  }

  LLVMContext& context = module.getContext();
  if (const auto& size = variant.fixed_group_size; size[0] != 0)
    kernel.setMetadata("reqd_work_group_size",
                       MDNode::get(context, map_to_vector(size, [&](unsigned side) -> Metadata* {
                                     return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), side));
                                   })));
}

}  // namespace weft::compiler
