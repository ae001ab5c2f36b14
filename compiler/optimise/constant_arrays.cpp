#include "compiler/optimise/constant_arrays.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Transforms/Utils/Local.h>

namespace weft::compiler {
namespace {

constexpr std::uint64_t max_table_bytes = 64 << 10;

struct Uses {
  SmallVector<Instruction*> loads, writes, markers;
};

/// Returns nothing if the array's address has any other use.
std::optional<Uses> uses_of(AllocaInst& array) {
  Uses uses;
  for (SmallVector<Instruction*> addresses{&array}; !addresses.empty();) {
    for (const Use& use : addresses.pop_back_val()->uses()) {
      auto* const user = cast<Instruction>(use.getUser());
      if (user->isVolatile() || user->isAtomic()) return std::nullopt;
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) {
        addresses.push_back(user);
      } else if (isa<LoadInst>(user)) {
        uses.loads.push_back(user);
      } else if (user->isLifetimeStartOrEnd()) {
        uses.markers.push_back(user);
      } else if (isa<StoreInst>(user) ? use.getOperandNo() == 1 : isa<MemIntrinsic>(user) && use.getOperandNo() == 0) {
        uses.writes.push_back(user);
      } else {
        return std::nullopt;
      }
    }
  }
  return uses;
}

/// Does to `table` what the write does to the array. Returns false if its place or its bytes are not constants.
bool apply(Instruction& write, const AllocaInst& array, MutableArrayRef<std::uint8_t> table) {
  const DataLayout& layout = write.getDataLayout();
  auto* const block = dyn_cast<MemIntrinsic>(&write);
  std::int64_t start = 0, from = 0;
  if (GetPointerBaseWithConstantOffset(write.getOperand(block != nullptr ? 0 : 1), start, layout) != &array)
    return false;
  Value* source = write.getOperand(block != nullptr ? 1 : 0);
  const std::uint64_t bytes = block == nullptr
                                  ? layout.getTypeStoreSize(source->getType()).getFixedValue()
                                  : block->getLengthInBytes().value_or(APInt::getAllOnes(64)).getLimitedValue();
  if (start < 0 || bytes > table.size() || start + bytes > table.size()) return false;
  if (isa<MemTransferInst>(write)) {
    auto* const constant = dyn_cast<GlobalVariable>(GetPointerBaseWithConstantOffset(source, from, layout));
    if (constant == nullptr || !constant->isConstant() || !constant->hasDefinitiveInitializer()) return false;
    source = constant->getInitializer();
  } else if (!isa<ConstantInt, ConstantFP>(source) || !layout.typeSizeEqualsStoreSize(source->getType())) {
    return false;
  }
  for (std::uint64_t i = 0; i < bytes; ++i) {
    const APInt offset(64, isa<MemSetInst>(write) ? 0 : from + i);
    const auto* const byte = dyn_cast_if_present<ConstantInt>(
        ConstantFoldLoadFromConst(cast<Constant>(source), Type::getInt8Ty(write.getContext()), offset, layout));
    if (byte == nullptr) return false;
    table[start + i] = byte->getZExtValue();
  }
  return true;
}

/// Returns the address in `table` that corresponds to one in the array, whose address space may differ.
Value* in_table(IRBuilderBase& builder, Value* address, GlobalVariable& table) {
  if (isa<AllocaInst>(address)) return &table;
  Value* const base = in_table(builder, cast<Instruction>(address)->getOperand(0), table);
  auto* const step = dyn_cast<GetElementPtrInst>(address);
  return step != nullptr ? builder.CreateGEP(step->getSourceElementType(), base, SmallVector<Value*>(step->indices()))
                         : base;
}

void tabulate(AllocaInst& array) {
  const std::optional<TypeSize> bytes = array.getAllocationSize(array.getDataLayout());
  std::optional<Uses> uses = bytes && *bytes <= max_table_bytes ? uses_of(array) : std::nullopt;
  if (!uses || uses->writes.empty() || uses->loads.empty()) return;
  // With all writes in one run, a load sees either all of them or a value that is undefined anyway.
  const BasicBlock* const block = uses->writes.front()->getParent();
  const auto is_in_block = [&](const Instruction* each) { return each->getParent() == block; };
  if (!all_of(uses->writes, is_in_block)) return;
  sort(uses->writes, [](const Instruction* a, const Instruction* b) { return a->comesBefore(b); });
  if (any_of(uses->loads,
             [&](Instruction* load) { return is_in_block(load) && load->comesBefore(uses->writes.back()); }))
    return;
  std::vector<std::uint8_t> table(*bytes);
  if (!all_of(uses->writes, [&](Instruction* write) { return apply(*write, array, table); })) return;

  for (Instruction* done : concat<Instruction*>(uses->writes, uses->markers)) {
    Value* const address = done->getOperand(isa<StoreInst>(done) ? 1 : 0);
    done->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructions(address);
  }
  Constant* const contents = ConstantDataArray::get(array.getContext(), table);
  auto* const global =
      new GlobalVariable(*array.getModule(), contents->getType(), true, GlobalValue::PrivateLinkage, contents, "table");
  global->setAlignment(array.getAlign());
  for (Instruction* load : uses->loads) {
    IRBuilder<> builder(load);
    Value* const address = load->getOperand(0);
    load->setOperand(0, in_table(builder, address, *global));
    RecursivelyDeleteTriviallyDeadInstructions(address);
  }
}

}  // namespace

void tabulate_constant_arrays(Function& function) {
  for (AllocaInst* array : all<AllocaInst>(function)) tabulate(*array);
}

}  // namespace weft::compiler
