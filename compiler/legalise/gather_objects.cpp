#include "compiler/legalise/gather_objects.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/shared_memory.hpp"
#include "contract/dispatch.hpp"

#include <weft/contract/operands.hpp>

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

using image::DispatchContext;

class ConstantWriter {
 public:
  explicit ConstantWriter(const DataLayout& layout) : layout_(layout) {}

  void write(const Constant& value, std::uint64_t at) {
    if (isa<UndefValue>(value) || value.isNullValue()) return;
    if (const auto* data = dyn_cast<ConstantDataSequential>(&value)) {
      copy(data->getRawDataValues(), bytes.begin() + at);
    } else if (isa<ConstantAggregate>(value)) {
      auto* const structure = dyn_cast<StructType>(value.getType());
      for (const auto [i, member] : enumerate(value.operands()))
        write(*cast<Constant>(member),
              at + (structure != nullptr ? layout_.getStructLayout(structure)->getElementOffset(i)
                                         : i * layout_.getTypeAllocSize(member->getType()).getFixedValue()));
    } else {
      StoreIntToMemory(bits_of(value), reinterpret_cast<std::uint8_t*>(&bytes[at]),
                       layout_.getTypeStoreSize(value.getType()));
    }
  }

  std::string bytes;
  MapVector<GlobalVariable*, std::uint64_t> offsets;

 private:
  APInt bits_of(const Constant& value) const {
    if (const auto* integer = dyn_cast<ConstantInt>(&value)) return integer->getValue();
    if (const auto* real = dyn_cast<ConstantFP>(&value)) return real->getValue().bitcastToAPInt();
    if (isa<PtrToIntOperator>(value) || Operator::getOpcode(&value) == Instruction::IntToPtr)
      return bits_of(*cast<Constant>(value.getOperand(0)));
    std::int64_t within = 0;
    const Value* const base = GetPointerBaseWithConstantOffset(&value, within, layout_);
    const auto table = offsets.find(dyn_cast<GlobalVariable>(const_cast<Value*>(base)));
    if (table == offsets.end()) unexpected(value);
    return {64, image::first_object_address + table->second + within};
  }

  const DataLayout& layout_;
};

/// Joins the constant tables into the `constants` object, and returns its bytes.
std::string gather_constants(Module& module) {
  ConstantWriter writer(module.getDataLayout());
  for (GlobalVariable& table : module.globals()) {
    if (!table.isConstant()) continue;
    const std::uint64_t offset = alignTo(writer.bytes.size(), module.getDataLayout().getPreferredAlign(&table));
    writer.offsets[&table] = offset;
    writer.bytes.resize(alignTo(offset + size_of_object(table), 4));
  }
  for (const auto& [table, offset] : writer.offsets) writer.write(*table->getInitializer(), offset);
  IRBuilder<> folder(module.getContext());
  for (const auto& [table, offset] : writer.offsets) {
    table->replaceAllUsesWith(
        folder.CreateConstGEP1_64(folder.getInt8Ty(), &object_of(module, ObjectKind::constants), offset));
    table->eraseFromParent();
  }
  return std::move(writer.bytes);
}

/// Joins the per-subgroup arrays into one object, and returns the bytes that each subgroup adds to it.
std::uint32_t gather_subgroup_arrays(Function& entry) {
  Module& module = *entry.getParent();
  SmallVector<GlobalVariable*> arrays;
  for (GlobalVariable& variable : module.globals())
    if (bytes_per_subgroup(variable) != 0) arrays.push_back(&variable);
  if (arrays.empty()) return 0;
  // An element's size is a multiple of its alignment, so in this order every array is aligned.
  std::ranges::sort(arrays,
                    [](const GlobalVariable* a, const GlobalVariable* b) { return *a->getAlign() > *b->getAlign(); });

  for (GlobalVariable* array : arrays) convertUsersOfConstantsToInstructions({array});
  IRBuilder<> builder(&entry.front(), entry.front().begin());
  Value* threads = builder.getInt32(1);
  for (const unsigned axis : {0, 1, 2})
    threads = builder.CreateMul(emit(builder, Builtin::group_size, {builder.getInt32(axis)}), threads);
  Value* const width = emit(builder, Builtin::subgroup_size);
  Value* const count =
      builder.CreateUDiv(builder.CreateSub(builder.CreateAdd(threads, width), builder.getInt32(1)), width);
  std::uint32_t before = 0;
  for (GlobalVariable* array : arrays) {
    array->replaceAllUsesWith(builder.CreateGEP(builder.getInt8Ty(), &object_of(module, ObjectKind::subgroup_arrays),
                                                builder.CreateMul(count, builder.getInt32(before))));
    before += bytes_per_subgroup(*array);
    array->eraseFromParent();
  }
  return before;
}

Value* shuffled_lane(IRBuilderBase& builder, const CallInst& call) {
  using weft::detail::shuffle_mode;
  const auto mode = static_cast<shuffle_mode>(constant_argument(call, 2));
  Value* lane = call.getArgOperand(1);
  if (mode != shuffle_mode::index) {
    const auto operation = mode == shuffle_mode::up     ? Instruction::Sub
                           : mode == shuffle_mode::down ? Instruction::Add
                                                        : Instruction::Xor;
    lane = builder.CreateBinOp(operation, emit(builder, Builtin::subgroup_lane), lane);
  }
  return builder.CreateAnd(lane, builder.CreateSub(emit(builder, Builtin::subgroup_size), builder.getInt32(1)));
}

/// Reads from the `DispatchContext` what the API does not know.
void read_context(Function& entry) {
  Value* const context = &object_of(*entry.getParent(), ObjectKind::context);
  for (CallInst* call : all<CallInst>(entry)) {
    IRBuilder<> builder(call);
    const auto along = [&](std::size_t offset) {
      return select_axis(builder, *call,
                         [&](unsigned axis) { return load_field(builder, context, offset + axis * 4); });
    };
    const std::optional<Builtin> builtin = builtin_of(*call);
    if (builtin == Builtin::context) {
      replace(*call, context);
    } else if (builtin == Builtin::dynamic_shared_bytes) {
      replace(*call, load_field(builder, context, offsetof(DispatchContext, launch.dynamic_shared_bytes)));
    } else if (builtin == Builtin::group_count) {
      replace(*call, along(offsetof(DispatchContext, group_count)));
    } else if (builtin == Builtin::group_id) {
      Value* const first = along(offsetof(DispatchContext, first_group));
      replace(*call, builder.CreateAdd(builder.Insert(call->clone()), first));
    } else if (builtin == Builtin::shuffle) {
      call->setArgOperand(1, shuffled_lane(builder, *call));
      call->setArgOperand(2, builder.getInt32(0));
    }
  }
}

}  // namespace

void gather_objects(Function& entry, image::Variant& variant, ConstantBlock& constants) {
  Module& module = *entry.getParent();
  variant.private_bytes = private_bytes(module);
  variant.shared_bytes_per_subgroup = gather_subgroup_arrays(entry);
  variant.shared_bytes = static_shared_bytes(module);
  read_context(entry);
  entry.getArg(0)->replaceAllUsesWith(&object_of(module, ObjectKind::arguments));
  constants.bytes = gather_constants(module);
}

}  // namespace weft::compiler
