#include "compiler/structure/objects.hpp"

#include "compiler/passes/markers.hpp"
#include "compiler/passes/shared_memory.hpp"
#include "compiler/structure/retyper.hpp"

#include <llvm/IR/ReplaceConstant.h>

namespace weft::compiler {
namespace {

constexpr StringLiteral binding_prefix = "weft.binding.";
constexpr std::pair<ObjectKind, StringLiteral> names[] = {{ObjectKind::dynamic_shared, dynamic_shared_name},
                                                          {ObjectKind::subgroup_arrays, "weft.subgroup_arrays"},
                                                          {ObjectKind::constants, "weft.constants"},
                                                          {ObjectKind::arguments, "weft.arguments"},
                                                          {ObjectKind::context, "weft.dispatch"}};

GlobalVariable& declare_object(Module& module, StringRef name, bool shared) {
  if (GlobalVariable* existing = module.getNamedGlobal(name)) return *existing;
  return *new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                             GlobalValue::ExternalLinkage, nullptr, name, nullptr, GlobalValue::NotThreadLocal,
                             shared ? shared_space : generic_space);
}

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
    return {64, address_of_constants + table->second + within};
  }

  const DataLayout& layout_;
};

}  // namespace

ObjectKind kind_of(const Value& object) {
  if (isa<AllocaInst>(object)) return ObjectKind::variable;
  if (object.getName().starts_with(binding_prefix)) return ObjectKind::binding;
  const auto* const named = find_if(names, [&](const auto& entry) { return entry.second == object.getName(); });
  return named == std::end(names) ? ObjectKind::shared : named->first;
}

GlobalVariable& object_of(Module& module, ObjectKind kind) {
  return declare_object(module, find_if(names, [&](const auto& entry) { return entry.first == kind; })->second,
                        is_shared(kind));
}

GlobalVariable& binding_for(Module& module, BindingSource source) {
  return declare_object(
      module, (binding_prefix + (source.holder == ObjectKind::arguments ? "a" : "c") + Twine(source.offset)).str(),
      false);
}

BindingSource source_of(const Value& binding) {
  const StringRef name = binding.getName().drop_front(binding_prefix.size());
  BindingSource source{name[0] == 'a' ? ObjectKind::arguments : ObjectKind::context, 0};
  to_integer(name.drop_front(), source.offset, 10);
  return source;
}

std::uint64_t size_of_object(const Value& object) {
  if (const auto* variable = dyn_cast<AllocaInst>(&object))
    return *variable->getAllocationSize(variable->getDataLayout());
  const auto& variable = cast<GlobalVariable>(object);
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

bool loads_matrix(const Instruction& access) { return marker_of(access) == Marker::load_matrix; }

Use* address_of(Instruction& access) {
  if (isa<StoreInst>(access)) return &access.getOperandUse(1);
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(access) || loads_matrix(access) ? &access.getOperandUse(0)
                                                                                         : nullptr;
}

Type* accessed_type(const Instruction& access) {
  if (loads_matrix(access)) return FixedVectorType::get(Type::getInt32Ty(access.getContext()), 4);
  return isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access) : access.getOperand(1)->getType();
}

Align alignment_of(const Instruction& access) {
  return isa<LoadInst, StoreInst>(access) ? getLoadStoreAlignment(&access)
                                          : Align(accessed_type(access)->getPrimitiveSizeInBits() / 8);
}

Location location_of(const Instruction& access) {
  Value* const address = address_of(const_cast<Instruction&>(access))->get();
  if (auto* step = dyn_cast<GEPOperator>(address)) return {step->getPointerOperand(), step->getOperand(1)};
  if (Operator::getOpcode(address) == Instruction::IntToPtr) return {nullptr, cast<User>(address)->getOperand(0)};
  return {isa<AllocaInst, GlobalVariable>(address) ? address : nullptr,
          ConstantInt::get(Type::getInt64Ty(access.getContext()), 0)};
}

Value* create_address(IRBuilderBase& builder, Location location) {
  const bool is_large = location.object == nullptr || kind_of(*location.object) == ObjectKind::binding;
  Value* const offset = builder.CreateZExtOrTrunc(location.offset, builder.getIntNTy(is_large ? 64 : 32));
  if (location.object == nullptr) return builder.Insert(new IntToPtrInst(offset, builder.getPtrTy()));
  return builder.Insert(GetElementPtrInst::Create(builder.getInt8Ty(), location.object, {offset}));
}

void restore_addresses(Function& function) {
  for (Instruction* access : all<Instruction>(function)) {
    Use* const address = address_of(*access);
    if (address == nullptr) continue;
    auto* const old = dyn_cast<Instruction>(address->get());
    IRBuilder<> builder(access);
    address->set(create_address(builder, location_of(*access)));
    if (old != nullptr && old->use_empty()) old->eraseFromParent();
  }
}

void expand_constant_expressions(Function& function) {
  SmallVector<Constant*> expressions;
  for (const Instruction& instruction : instructions(function))
    for (Value* operand : instruction.operands())
      if (auto* expression = dyn_cast<ConstantExpr>(operand)) expressions.push_back(expression);
  SetVector<Constant*> nested(expressions.begin(), expressions.end());
  for (std::size_t i = 0; i < nested.size(); ++i)
    for (Value* operand : nested[i]->operands())
      if (auto* expression = dyn_cast<ConstantExpr>(operand)) nested.insert(expression);
  convertUsersOfConstantsToInstructions(nested.getArrayRef(), &function, false, true);
}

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
    threads = builder.CreateMul(emit(builder, Marker::group_size, {builder.getInt32(axis)}), threads);
  Value* const width = emit(builder, Marker::subgroup_size);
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

}  // namespace weft::compiler
