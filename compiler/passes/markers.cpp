#include "compiler/passes/markers.hpp"

#include <llvm/IR/ConstantRange.h>

namespace weft::compiler {
namespace {

enum class Effect : std::uint8_t { none, exchanges, any, ends_thread };

struct Description {
  StringLiteral name;
  /// The result and then the parameters: void, bool, int (32), long (64), pointer, or a dot for more.
  StringLiteral signature;
  Effect effect;
  std::uint32_t least = 0, limit = 0;  ///< the result's range, if `limit` is not 0
};

constexpr Description descriptions[] = {
    {"local_id", "ii", Effect::none, 0, 1024},
    {"group_id", "ii", Effect::none, 0, 0x7fffffff},
    {"group_size", "ii", Effect::none, 1, 1025},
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
    {"dynamic_shared_bytes", "i", Effect::none},
    {"in_space", "ppi", Effect::none},
    {"context", "p", Effect::none},
    {"leave", "v", Effect::ends_thread},
    {"yield", "v", Effect::any},
    {"hidden_zero", "i", Effect::none},
    {"subgroup_is_whole", "b", Effect::exchanges},
    {"barrier_is_whole", "bp", Effect::any},
    {"subgroup_uniform", "ii", Effect::none, 0, 1024},
    {"independent_threads", "v", Effect::exchanges},
    {"on", "bii", Effect::none},
    {"target_version", "i", Effect::none},
    {"fixed_group_size", "viii", Effect::exchanges},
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
static_assert(std::size(descriptions) == static_cast<std::size_t>(Marker::refuse) + 1);

FunctionType* type_of(StringRef signature, LLVMContext& context) {
  const bool variadic = signature.consume_back(".");
  SmallVector<Type*> types;
  for (const char code : signature) {
    if (code == 'v') {
      types.push_back(Type::getVoidTy(context));
    } else if (code == 'p') {
      types.push_back(PointerType::getUnqual(context));
    } else {
      types.push_back(Type::getIntNTy(context, code == 'b' ? 1 : code == 'i' ? 32 : 64));
    }
  }
  return FunctionType::get(types.front(), ArrayRef(types).drop_front(), variadic);
}

}  // namespace

std::optional<Marker> marker_named(StringRef name) {
  const auto* found = find_if(descriptions, [&](const Description& entry) { return entry.name == name; });
  if (found == std::end(descriptions)) return std::nullopt;
  return static_cast<Marker>(found - descriptions);
}

std::optional<Marker> marker_of(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  StringRef name = call == nullptr ? "" : callee_name(*call);
  return name.consume_front("weft.") ? marker_named(name) : std::nullopt;
}

Function& declare(Module& module, Marker marker) {
  const Description& description = descriptions[static_cast<int>(marker)];
  const std::string name = ("weft." + description.name).str();
  if (Function* existing = module.getFunction(name)) return *existing;

  Function& function = *Function::Create(type_of(description.signature, module.getContext()),
                                         GlobalValue::ExternalLinkage, name, module);
  function.setDoesNotThrow();
  // Merging two calls would turn constant operands into variables, and lose their source lines.
  function.addFnAttr(Attribute::NoMerge);
  if (description.effect == Effect::ends_thread) {
    function.setDoesNotReturn();
    function.addFnAttr(Attribute::Cold);
    return function;
  }
  function.setWillReturn();
  if (description.effect == Effect::none) {
    function.setDoesNotAccessMemory();
    function.setSpeculatable();
  } else {
    function.setConvergent();
  }
  if (description.effect == Effect::exchanges) function.setOnlyAccessesInaccessibleMemory();
  if (description.limit != 0) {
    function.addRangeRetAttr(ConstantRange(APInt(32, description.least), APInt(32, description.limit)));
    function.addRetAttr(Attribute::NoUndef);
  }
  return function;
}

CallInst* emit(IRBuilderBase& builder, Marker marker, ArrayRef<Value*> arguments) {
  return builder.CreateCall(&declare(*builder.GetInsertBlock()->getModule(), marker), arguments);
}

SmallVector<CallInst*> calls_of(Function& function, Marker marker) {
  SmallVector<CallInst*> calls = all<CallInst>(function);
  erase_if(calls, [&](const CallInst* call) { return marker_of(*call) != marker; });
  return calls;
}

void lower_markers(Function& function, function_ref<Value*(IRBuilderBase&, Marker, CallInst&)> lower) {
  for (CallInst* call : all<CallInst>(function)) {
    if (const std::optional<Marker> marker = marker_of(*call)) {
      IRBuilder<> builder(call);
      replace(*call, lower(builder, *marker, *call));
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

Value* load_field(IRBuilderBase& builder, Value* structure, std::size_t offset, Type* type) {
  Value* const address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), structure, offset);
  LoadInst* const load = builder.CreateLoad(type == nullptr ? builder.getInt32Ty() : type, address);
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

void refuse(Instruction& instruction, const Twine& why) {
  IRBuilder<> builder(&instruction);
  emit(builder, Marker::refuse, {builder.CreateGlobalString(why.str())});
  replace(instruction, instruction.getType()->isVoidTy() ? nullptr : PoisonValue::get(instruction.getType()));
}

}  // namespace weft::compiler
