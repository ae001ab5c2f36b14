#include "compiler/ir/builtins.hpp"

#include "contract/dispatch.hpp"

#include <llvm/IR/ConstantRange.h>

namespace weft::compiler {
namespace {

enum class Effect : std::uint8_t { none, exchanges, reads_texels, writes_texels, any, ends_thread };

struct Description {
  StringLiteral name;
  /// One letter for the result and each parameter: void, bool, int (32 bits), long (64 bits), float, pointer, or words
  /// (four ints). A final dot makes the builtin variadic.
  StringLiteral signature;
  Effect effect;
  std::uint32_t min = 0, limit = 0;  ///< the result's range, if `limit` is not 0
};

constexpr Description descriptions[] = {
    {"local_id", "ii", Effect::none, 0, image::max_group_threads},
    {"group_id", "ii", Effect::none, 0, 0x7fffffff},
    {"group_size", "ii", Effect::none, 1, image::max_group_threads + 1},
    {"group_count", "ii", Effect::none, 1, 0x80000000},
    {"subgroup_size", "i", Effect::none, 1, 65},
    {"subgroup_lane", "i", Effect::none, 0, 64},
    {"barrier", "v", Effect::any},
    {"barrier_any", "bb", Effect::any},
    {"subgroup_barrier", "v", Effect::any},
    {"shuffle", "iiii", Effect::exchanges},
    {"ballot", "lb", Effect::exchanges},
    {"multiply_matrices", "vii.", Effect::exchanges},
    {"load_matrix", "vpiiiii", Effect::any},
    {"matrix_word", "ii", Effect::exchanges},
    {"has_texture_units", "bb", Effect::none},
    {"has_software_textures", "b", Effect::none},
    {"sample_texture", "wplifffibf", Effect::reads_texels},
    {"load_texel", "wpliiii", Effect::reads_texels},
    {"store_texel", "vpliiiiiiii", Effect::writes_texels},
    {"dynamic_shared_bytes", "i", Effect::none},
    {"in_space", "ppi", Effect::none},
    {"context", "p", Effect::none},
    {"thread_exit", "v", Effect::ends_thread},
    {"yield", "v", Effect::any},
    {"has_large_push_constants", "b", Effect::none},
    {"opaque_zero", "i", Effect::none},
    {"subgroup_is_whole", "b", Effect::exchanges},
    {"barrier_is_whole", "bp", Effect::any},
    {"masked_barrier", "vl", Effect::any},
    {"masked_shuffle", "iiiil", Effect::exchanges},
    {"masked_ballot", "lbl", Effect::exchanges},
    {"subgroup_uniform", "ii", Effect::none, 0, image::max_group_threads},
    {"independent_threads", "v", Effect::exchanges},
    {"lockstep_warps", "v", Effect::exchanges},
    {"approximate_kernel", "v", Effect::exchanges},
    {"loop_over_groups", "v", Effect::exchanges},
    {"on", "bii", Effect::none},
    {"target_version", "i", Effect::none},
    {"fixed_group_size", "viii", Effect::exchanges},
    {"fixed_subgroup_size", "vi", Effect::exchanges},
    {"max_group_threads", "vi", Effect::exchanges},
    {"resident_groups", "vi", Effect::exchanges},
    {"cluster_size", "viii", Effect::exchanges},
    {"only_for", "vi", Effect::exchanges},
    {"unavailable", "vp", Effect::exchanges},
    {"matrix_lanes", "i", Effect::none},
    {"tensor_map", "pp", Effect::none},
    {"variable", "ppllli", Effect::none},
    {"assembly", "vipp.", Effect::any},
    {"print", "ip.", Effect::any},
    {"fail", "vpp", Effect::ends_thread},
    {"refuse", "vp", Effect::ends_thread},
};
static_assert(std::size(descriptions) == static_cast<std::size_t>(Builtin::refuse) + 1);

}  // namespace

FunctionType* type_of(Builtin builtin, LLVMContext& context) {
  StringRef signature = descriptions[static_cast<int>(builtin)].signature;
  const bool variadic = signature.consume_back(".");
  SmallVector<Type*> types;
  for (const char code : signature) {
    if (code == 'v') {
      types.push_back(Type::getVoidTy(context));
    } else if (code == 'p') {
      types.push_back(PointerType::getUnqual(context));
    } else if (code == 'f') {
      types.push_back(Type::getFloatTy(context));
    } else if (code == 'w') {
      types.push_back(FixedVectorType::get(Type::getInt32Ty(context), 4));
    } else {
      types.push_back(Type::getIntNTy(context, code == 'b' ? 1 : code == 'i' ? 32 : 64));
    }
  }
  return FunctionType::get(types.front(), ArrayRef(types).drop_front(), variadic);
}

std::optional<Builtin> builtin_named(StringRef name) {
  const auto* found = find_if(descriptions, [&](const Description& entry) { return entry.name == name; });
  if (found == std::end(descriptions)) return std::nullopt;
  return static_cast<Builtin>(found - descriptions);
}

std::optional<Builtin> builtin_of(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  StringRef name = call == nullptr ? "" : callee_name(*call);
  return name.consume_front("weft.") ? builtin_named(name) : std::nullopt;
}

void set_attributes(Function& function, Builtin builtin) {
  const Description& description = descriptions[static_cast<int>(builtin)];
  function.setDoesNotThrow();
  // Merging two calls would turn constant operands into variables, and lose their source lines.
  function.addFnAttr(Attribute::NoMerge);
  if (description.effect == Effect::ends_thread) {
    function.setDoesNotReturn();
    function.addFnAttr(Attribute::Cold);
    return;
  }
  function.setWillReturn();
  if (description.effect == Effect::none) {
    function.setDoesNotAccessMemory();
    function.setSpeculatable();
  } else if (description.effect == Effect::reads_texels) {
    function.setMemoryEffects(MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref));
  } else if (description.effect == Effect::writes_texels) {
    function.setOnlyAccessesInaccessibleMemory();
  } else {
    function.setConvergent();
  }
  if (description.effect == Effect::exchanges) function.setOnlyAccessesInaccessibleMemory();
  if (description.limit != 0) {
    function.addRangeRetAttr(ConstantRange(APInt(32, description.min), APInt(32, description.limit)));
    function.addRetAttr(Attribute::NoUndef);
  }
}

Function& declare(Module& module, Builtin builtin) {
  const std::string name = ("weft." + descriptions[static_cast<int>(builtin)].name).str();
  if (Function* existing = module.getFunction(name)) return *existing;
  Function& function =
      *Function::Create(type_of(builtin, module.getContext()), GlobalValue::ExternalLinkage, name, module);
  set_attributes(function, builtin);
  return function;
}

CallInst* emit(IRBuilderBase& builder, Builtin builtin, ArrayRef<Value*> arguments) {
  return builder.CreateCall(&declare(*builder.GetInsertBlock()->getModule(), builtin), arguments);
}

SmallVector<CallInst*> calls_of(Function& function, Builtin builtin) {
  SmallVector<CallInst*> calls = all<CallInst>(function);
  erase_if(calls, [&](const CallInst* call) { return builtin_of(*call) != builtin; });
  return calls;
}

void lower_builtins(Function& function, function_ref<Value*(IRBuilderBase&, Builtin, CallInst&)> lower) {
  for (CallInst* call : all<CallInst>(function)) {
    if (const std::optional<Builtin> builtin = builtin_of(*call)) {
      IRBuilder<> builder(call);
      replace(*call, lower(builder, *builtin, *call));
    }
  }
}

Value* select_axis(IRBuilderBase& builder, const CallInst& call, function_ref<Value*(unsigned)> along) {
  Value* const axis = call.getArgOperand(0);
  if (const auto* known = dyn_cast<ConstantInt>(axis)) return along(known->getZExtValue());
  Value* chosen = along(0);
  for (const unsigned other : {1, 2}) {
    Value* const candidate = along(other);
    chosen = builder.CreateSelect(builder.CreateICmpEQ(axis, builder.getInt32(other)), candidate, chosen);
  }
  return chosen;
}

Value* group_rank(IRBuilderBase& builder) {
  Value* rank = builder.getInt32(0);
  for (const unsigned axis : {2, 1, 0}) {
    rank = builder.CreateMul(rank, emit(builder, Builtin::group_size, {builder.getInt32(axis)}));
    rank = builder.CreateAdd(rank, emit(builder, Builtin::local_id, {builder.getInt32(axis)}));
  }
  return rank;
}

Value* load_field(IRBuilderBase& builder, Value* structure, std::size_t offset, Type* type) {
  Value* const address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), structure, offset);
  LoadInst* const load = builder.CreateLoad(type == nullptr ? builder.getInt32Ty() : type, address);
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

void refuse(Instruction& instruction, const Twine& why) {
  IRBuilder<> builder(&instruction);
  emit(builder, Builtin::refuse, {builder.CreateGlobalString(why.str())});
  replace(instruction, instruction.getType()->isVoidTy() ? nullptr : PoisonValue::get(instruction.getType()));
}

std::optional<target> assembly_target(const CallBase& call) {
  unsigned where = 0;
  if (call.getAttributes().getFnAttr(assembly_attribute).getValueAsString().getAsInteger(10, where))
    return std::nullopt;
  return static_cast<target>(where);
}

}  // namespace weft::compiler
