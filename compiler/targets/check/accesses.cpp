#include "compiler/targets/check/accesses.hpp"

#include "compiler/ir/math_functions.hpp"
#include "contract/programs/check.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace weft::compiler {
namespace {

using Kind = image::CheckSite::Kind;

constexpr std::uint64_t red_zone_bytes = 32;

struct Access {
  Use* pointer;
  Value* bytes;
  Align alignment;
  Kind kind;
};

/// Whether the load is only part of a bit-field store. It reads the neighbouring fields, which may be uninitialised.
bool is_bit_field_update(const LoadInst& load) {
  using namespace PatternMatch;
  if (!load.hasOneUse() || !match(load.user_back(), m_OneUse(m_And(m_Value(), m_Constant())))) return false;
  const User* next = load.user_back()->user_back();
  if (match(next, m_OneUse(m_Or(m_Value(), m_Value())))) next = next->user_back();
  return isa<StoreInst>(next) && getLoadStorePointerOperand(next) == load.getPointerOperand();
}

/// Whether the instruction loads a 64-bit word only to store it again with some bits set or cleared.
bool updates_bits(const Instruction& load) {
  if (!isa<LoadInst>(load) || !load.getType()->isIntegerTy(64) || !load.hasOneUse()) return false;
  const Instruction& update = *load.user_back();
  return is_contained({Instruction::And, Instruction::Or}, update.getOpcode()) && update.hasOneUse() &&
         isa<StoreInst>(update.user_back()) && getLoadStorePointerOperand(update.user_back()) == load.getOperand(0);
}

/// Returns the instruction's memory accesses, reads first.
SmallVector<Access, 2> accesses_of(Instruction& instruction) {
  const auto of_type = [&](unsigned operand, Type* type, Align alignment, Kind kind) {
    const std::uint64_t bytes = instruction.getDataLayout().getTypeStoreSize(type);
    return Access{&instruction.getOperandUse(operand), ConstantInt::get(Type::getInt64Ty(type->getContext()), bytes),
                  alignment, kind};
  };
  const bool atomic = instruction.isAtomic();
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    if (load->hasMetadata(LLVMContext::MD_invariant_load)) return {};  // Weft's own reads of runtime data.
    const Kind plain = is_bit_field_update(*load) ? Kind::write : Kind::read;
    return {of_type(0, load->getType(), load->getAlign(), atomic ? Kind::atomic_read : plain)};
  }
  if (auto* store = dyn_cast<StoreInst>(&instruction))
    return {of_type(1, getLoadStoreType(store), store->getAlign(), atomic ? Kind::atomic_write : Kind::write)};
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    const bool only_stores = update->getOperation() == AtomicRMWInst::Xchg && update->use_empty();
    return {of_type(0, update->getType(), update->getAlign(), only_stores ? Kind::atomic_write : Kind::atomic_update)};
  }
  if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return {of_type(0, exchange->getNewValOperand()->getType(), exchange->getAlign(), Kind::atomic_update)};

  SmallVector<Access, 2> found;
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
    found.push_back({&copy->getRawSourceUse(), copy->getLength(), copy->getSourceAlign().valueOrOne(), Kind::read});
  if (auto* block = dyn_cast<MemIntrinsic>(&instruction))
    found.push_back({&block->getRawDestUse(), block->getLength(), block->getDestAlign().valueOrOne(), Kind::write});
  if (auto* call = dyn_cast<CallInst>(&instruction)) {
    for (const unsigned index : seq(call->arg_size()))
      if (call->isByValArgument(index))
        found.push_back(of_type(index, call->getParamByValType(index), Align(1), Kind::read));
    if (const auto math = find_math_function(callee_name(*call)); math && math->parameters.contains('*')) {
      Type* const output = math->parameters.ends_with('i') ? Type::getInt32Ty(call->getContext()) : call->getType();
      found.push_back(of_type(call->arg_size() - 1, output, Align(1), Kind::write));
    }
  }
  return found;
}

/// Returns the last offset at which the access fits, if the object is a variable, or a constant that the access only
/// reads.
std::optional<std::uint64_t> last_offset(const Access& access, const Value& object, const DataLayout& data) {
  std::optional<std::uint64_t> size;
  if (const auto* variable = dyn_cast<AllocaInst>(&object)) size = variable->getAllocationSize(data);
  if (const auto* constant = dyn_cast<GlobalVariable>(&object); constant != nullptr && constant->isConstant())
    if (access.kind == Kind::read) size = data.getTypeAllocSize(constant->getValueType());
  const auto* const bytes = dyn_cast<ConstantInt>(access.bytes);
  if (!size || bytes == nullptr || bytes->getZExtValue() > *size) return std::nullopt;
  return *size - bytes->getZExtValue();
}

bool is_plainly_valid(const Access& access, const DataLayout& data) {
  std::int64_t offset = 0;
  const Value* const object = GetPointerBaseWithConstantOffset(access.pointer->get(), offset, data);
  const std::optional<std::uint64_t> last = last_offset(access, *object, data);
  return last && offset >= 0 && std::cmp_less_equal(offset, *last) &&
         access.alignment <= commonAlignment(object->getPointerAlignment(data), offset);
}

/// Emits an inline bounds test, so that only invalid accesses call the runtime. Indexing a local array is very common.
void skip_if_valid(IRBuilderBase& builder, const Access& access, Value* origin) {
  const DataLayout& data = builder.GetInsertBlock()->getDataLayout();
  const std::optional<std::uint64_t> last = last_offset(access, *origin, data);
  if (!last || origin->getPointerAlignment(data) < access.alignment) return;
  Value* const offset = builder.CreateSub(builder.CreatePtrToInt(*access.pointer, builder.getInt64Ty()),
                                          builder.CreatePtrToInt(origin, builder.getInt64Ty()));
  Value* const is_wrong =
      builder.CreateOr(builder.CreateICmpUGT(offset, builder.getInt64(*last)),
                       builder.CreateIsNotNull(builder.CreateAnd(offset, access.alignment.value() - 1)));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_wrong, builder.GetInsertPoint(), false));
}

/// Finds what each pointer was computed from, through the variables that hold pointers too.
class Origins {
 public:
  explicit Origins(Function& function) {
    for (AllocaInst* variable : all<AllocaInst>(function))
      if (variable->getAllocatedType()->isPointerTy() && isAllocaPromotable(variable)) shadows_[variable] = nullptr;
  }

  /// Returns the pointer's origin. It adds a parallel phi, select or shadow variable where the origin is known only at
  /// run time.
  Value* of(Value* pointer) {
    if (auto* step = dyn_cast<GEPOperator>(pointer)) return of(step->getPointerOperand());
    if (Value* known = known_.lookup(pointer)) return known;
    if (auto* merge = dyn_cast<PHINode>(pointer)) {
      PHINode* const origin =
          PHINode::Create(merge->getType(), merge->getNumIncomingValues(), "", merge->getIterator());
      known_[pointer] = origin;
      for (const Use& incoming : merge->incoming_values())
        origin->addIncoming(of(incoming), merge->getIncomingBlock(incoming));
      return origin;
    }
    if (auto* choice = dyn_cast<SelectInst>(pointer)) {
      auto* const origin = cast<SelectInst>(IRBuilder<>(choice).Insert(choice->clone()));
      known_[pointer] = origin;
      for (const unsigned side : {1, 2}) origin->setOperand(side, of(choice->getOperand(side)));
      return origin;
    }
    auto* const load = dyn_cast<LoadInst>(pointer);
    auto* const variable = load != nullptr ? dyn_cast<AllocaInst>(load->getPointerOperand()) : nullptr;
    if (!shadows_.contains(variable)) return pointer;
    const bool is_new = shadows_[variable] == nullptr;
    if (is_new) shadows_[variable] = IRBuilder<>(variable).CreateAlloca(variable->getAllocatedType());
    AllocaInst* const shadow = shadows_[variable];
    Value* const origin = known_[pointer] = IRBuilder<>(load).CreateLoad(load->getType(), shadow);
    if (is_new)
      for (User* user : variable->users())
        if (auto* store = dyn_cast<StoreInst>(user))
          IRBuilder<>(store).CreateStore(of(store->getValueOperand()), shadow);
    return origin;
  }

 private:
  DenseMap<AllocaInst*, AllocaInst*> shadows_;  ///< for each pointer variable, a shadow with the pointer's origin
  DenseMap<Value*, Value*> known_;
};

/// Copies each `byval` parameter to a local variable, since the caller's copy has no red zone.
void copy_parameters_in_memory(Function& function) {
  IRBuilder<> builder(&function.front(), function.front().begin());
  for (Argument& parameter : function.args()) {
    if (!parameter.hasByValAttr()) continue;
    AllocaInst* const copy = builder.CreateAlloca(parameter.getParamByValType());
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    parameter.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, {}, &parameter, {}, *copy->getAllocationSize(function.getDataLayout()));
  }
}

bool is_only_used_plainly(const Value& address, const SmallPtrSetImpl<const Use*>& plain) {
  return all_of(address.uses(), [&](const Use& use) {
    return plain.contains(&use) ||
           (isa<GetElementPtrInst>(use.getUser()) && is_only_used_plainly(*use.getUser(), plain));
  });
}

void register_variable(AllocaInst& variable, Hooks& hooks) {
  const auto records = findDVRDeclares(&variable);
  const StringRef name = records.empty() ? "" : records.front()->getVariable()->getName();
  IRBuilder<> builder(variable.getNextNode());
  builder.SetCurrentDebugLocation({});
  const std::uint64_t each = variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType());
  Value* const bytes = builder.CreateMul(builder.CreateZExtOrTrunc(variable.getArraySize(), builder.getInt64Ty()),
                                         builder.getInt64(each));
  if (variable.isArrayAllocation()) {
    IRBuilder<> before(&variable);
    Value* const count = before.CreateZExtOrTrunc(variable.getArraySize(), before.getInt64Ty());
    variable.setOperand(
        0, before.CreateAdd(count, before.getInt64(divideCeil(red_zone_bytes, std::max<std::uint64_t>(each, 1)))));
  } else {
    variable.setAllocatedType(ArrayType::get(builder.getInt8Ty(), each + red_zone_bytes));
  }
  const std::uint32_t words = hooks.text(name.empty() ? "a thread's variable" : "the variable '" + name.str() + "'");
  call_hook(builder, "variable", {&variable, bytes, builder.getInt32(words)});
}

/// Whether the type has no padding. Clang represents padding and raw storage as `i8`, so that type counts as padding.
bool is_dense(Type* type, const DataLayout& data) {
  if (type->isArrayTy()) return is_dense(type->getArrayElementType(), data);
  auto* const structure = dyn_cast<StructType>(type);
  if (structure == nullptr) return !type->isIntegerTy(8) && data.getTypeStoreSize(type) == data.getTypeAllocSize(type);
  return !(structure->hasName() && structure->getName().starts_with("union.")) &&
         !data.getStructLayout(structure)->hasPadding() &&
         all_of(structure->elements(), [&](Type* member) { return is_dense(member, data); });
}

bool copies_dense_variable(const Instruction& instruction) {
  const auto* const copy = dyn_cast<MemTransferInst>(&instruction);
  const auto* const variable = copy != nullptr ? dyn_cast<AllocaInst>(copy->getDest()) : nullptr;
  return variable != nullptr && is_dense(variable->getAllocatedType(), instruction.getDataLayout());
}

void call_checks(Instruction& instruction, ArrayRef<Access> accesses, Origins& origins, Hooks& hooks) {
  IRBuilder<> builder(&instruction);
  const auto site_of = [&](const Access& access) {
    const bool polls = (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
    const image::CheckSite site{.alignment = static_cast<std::uint32_t>(access.alignment.value()),
                                .kind = access.kind,
                                .polls = polls,
                                .has_no_padding = copies_dense_variable(instruction),
                                .updates_bits = updates_bits(instruction)};
    return instruction.isAtomic() ? hooks.atomic_site(instruction, site) : hooks.site(instruction, site);
  };
  const auto bytes_of = [&](const Access& access) {
    return builder.CreateZExtOrTrunc(access.bytes, builder.getInt64Ty());
  };
  if (isa<MemTransferInst>(instruction)) {
    Value *const site = site_of(accesses[0]), *const from = *accesses[0].pointer, *const to = *accesses[1].pointer;
    site_of(accesses[1]);
    call_hook(builder, "copy", {site, origins.of(from), from, origins.of(to), to, bytes_of(accesses[0])});
    return;
  }
  for (const Access& access : accesses) {
    Value *const site = site_of(access), *const address = *access.pointer, *const origin = origins.of(address);
    const bool is_parameter = isa<CallInst>(instruction) && access.kind == Kind::read;
    builder.SetInsertPoint(&instruction);
    skip_if_valid(builder, access, origin);
    call_hook(builder, is_parameter ? "pass" : "access", {site, origin, address, bytes_of(access)});
  }
}

}  // namespace

void check_accesses(Function& function, Hooks& hooks) {
  const DataLayout& data = function.getDataLayout();
  copy_parameters_in_memory(function);
  SmallPtrSet<const Use*, 32> plain;
  SmallVector<std::pair<Instruction*, SmallVector<Access, 2>>> checked;
  for (Instruction& instruction : instructions(function)) {
    SmallVector<Access, 2> accesses = accesses_of(instruction);
    if (all_of(accesses, [&](const Access& access) {
          const auto* const parameter = dyn_cast<Argument>(access.pointer->get());
          return is_plainly_valid(access, data) || (parameter != nullptr && parameter->hasByValAttr());
        })) {
      for (const Access& access : accesses) plain.insert(access.pointer);
    } else {
      checked.emplace_back(&instruction, std::move(accesses));
    }
  }
  const auto reachable = filter_to_vector(
      all<AllocaInst>(function), [&](const AllocaInst* variable) { return !is_only_used_plainly(*variable, plain); });
  Origins origins(function);
  for (const auto& [instruction, accesses] : checked) call_checks(*instruction, accesses, origins, hooks);
  for (AllocaInst* variable : reachable) register_variable(*variable, hooks);
}

}  // namespace weft::compiler
