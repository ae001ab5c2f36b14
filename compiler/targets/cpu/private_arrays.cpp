#include "compiler/targets/cpu/private_arrays.hpp"

#include "compiler/ir/builtins.hpp"

namespace weft::compiler {
namespace {

/// An access of more words than this is better done by a gather.
constexpr std::uint64_t max_words = 4;

std::uint64_t bytes_of(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

/// Returns the variable's loads and stores, or nothing if its address may escape or merge with another.
std::optional<SmallVector<Instruction*>> accesses_of(AllocaInst& variable) {
  SetVector<Value*> pointers;
  pointers.insert(&variable);
  SmallVector<Instruction*> accesses, derived;
  for (std::size_t i = 0; i < pointers.size(); ++i) {
    for (const Use& use : pointers[i]->uses()) {
      auto* const user = cast<Instruction>(use.getUser());
      if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
        accesses.push_back(user);
      } else if (isa<PHINode, SelectInst, GetElementPtrInst>(user)) {
        pointers.insert(user);
        derived.push_back(user);
      } else if (!isa<ICmpInst>(user)) {
        return std::nullopt;
      }
    }
  }
  for (const Instruction* pointer : derived)
    for (const Value* operand : pointer->operand_values())
      if (operand->getType()->isPointerTy() && !pointers.contains(operand)) return std::nullopt;
  return accesses;
}

/// Returns the largest word size that no access splits or straddles, or 0 if that is too small to be useful.
std::uint64_t word_bytes(const AllocaInst& variable, ArrayRef<Instruction*> accesses) {
  std::uint64_t word = std::min<std::uint64_t>(variable.getAlign().value(), 8), max_access_bytes = 0;
  for (const Instruction* access : accesses) {
    const std::uint64_t bytes = bytes_of(*access);
    if (access->isAtomic() || access->getDataLayout().getTypeSizeInBits(getLoadStoreType(access)) != bytes * 8)
      return 0;
    word = MinAlign(MinAlign(word, bytes), getLoadStoreAlignment(access).value());
    max_access_bytes = std::max(max_access_bytes, bytes);
  }
  return max_access_bytes > word * max_words ? 0 : word;
}

/// Rewrites an access for the interleaved layout. Pointers keep their old values, and only the accessed address
/// changes.
void interleave(Instruction& access, AllocaInst& variable, std::uint64_t word, unsigned width) {
  IRBuilder<> builder(&access);
  Type *const i64 = builder.getInt64Ty(), *const type = getLoadStoreType(&access);
  Value* const offset = builder.CreatePtrDiff(builder.getInt8Ty(), getLoadStorePointerOperand(&access), &variable);
  Value* const lane = builder.CreateZExt(emit(builder, Builtin::subgroup_lane), i64);
  Value* const first = builder.CreateGEP(builder.getInt8Ty(), &variable,
                                         builder.CreateAdd(builder.CreateMul(offset, builder.getInt64(width)),
                                                           builder.CreateMul(lane, builder.getInt64(word))));

  const std::uint64_t words = bytes_of(access) / word;
  Type *const whole = builder.getIntNTy(words * word * 8), *const part =
                                                               words == 1 ? type : builder.getIntNTy(word * 8);
  Value* const stored = isa<StoreInst>(access) ? access.getOperand(0) : nullptr;
  Value* loaded = nullptr;
  for (const std::uint64_t index : seq(words)) {
    Value* const address = builder.CreateConstGEP1_64(builder.getInt8Ty(), first, index * word * width);
    const std::uint64_t shift = index * word * 8;
    if (stored != nullptr) {
      builder.CreateAlignedStore(
          words == 1
              ? stored
              : builder.CreateTrunc(builder.CreateLShr(builder.CreateBitOrPointerCast(stored, whole), shift), part),
          address, Align(word));
    } else if (Value* const piece = builder.CreateAlignedLoad(part, address, Align(word)); words == 1) {
      loaded = piece;
    } else {
      Value* const placed = builder.CreateShl(builder.CreateZExt(builder.CreateFreeze(piece), whole), shift);
      loaded = loaded == nullptr ? placed : builder.CreateOr(loaded, placed);
    }
  }
  replace(access, loaded == nullptr ? nullptr : builder.CreateBitOrPointerCast(loaded, type));
}

}  // namespace

void replicate_variables_per_lane(Function& function, unsigned width) {
  for (AllocaInst* variable : all<AllocaInst>(function)) {
    const std::uint64_t bytes = alignTo(*variable->getAllocationSize(function.getDataLayout()), variable->getAlign());
    const std::optional<SmallVector<Instruction*>> accesses = accesses_of(*variable);
    IRBuilder<> builder(variable->getNextNode());
    if (const std::uint64_t word = accesses ? word_bytes(*variable, *accesses) : 0; word != 0) {
      for (Instruction* access : *accesses) interleave(*access, *variable, word, width);
    } else {
      Value* const lane = builder.CreateZExt(emit(builder, Builtin::subgroup_lane), builder.getInt64Ty());
      Value* const own = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), bytes), variable, lane);
      variable->replaceUsesWithIf(own, [&](const Use& use) { return use.getUser() != own; });
    }
    variable->setAllocatedType(ArrayType::get(builder.getInt8Ty(), bytes * width));
    variable->setOperand(0, builder.getInt32(1));
    variable->setAlignment(std::max(variable->getAlign(), Align(64)));
  }
}

}  // namespace weft::compiler
