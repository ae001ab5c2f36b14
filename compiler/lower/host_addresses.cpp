#include "compiler/lower/host_addresses.hpp"

#include "compiler/analysis/escaping_constants.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/objects.hpp"

#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/xxhash.h>
#include <numeric>

namespace weft::compiler {
namespace {

/// More addresses than this would crowd the argument block, and a table costs each of them one more load.
constexpr std::size_t max_address_arguments = 16;

void ask_for_address(KernelInfo& info, StringRef symbol) {
  if (info.is_exported || find_implicit_argument(info, ImplicitKind::host_address, symbol) != nullptr ||
      is_contained(info.tabled_addresses, symbol))
    return;
  const std::size_t count = count_if(
      info.implicit_arguments, [](const ImplicitArgument& each) { return each.kind == ImplicitKind::host_address; });
  if (count < max_address_arguments) {
    implicit_argument(info, {ImplicitKind::host_address, symbol.str()});
  } else {
    implicit_argument(info, {ImplicitKind::host_constant, address_table_symbol.str()});
    info.tabled_addresses.push_back(symbol.str());
  }
}

/// Calls `visit` for each part of a constant that is not an aggregate and holds a marker, with its offset.
void for_each_marked_part(Constant& value, std::uint64_t offset, const DataLayout& layout,
                          function_ref<void(Constant&, std::uint64_t)> visit) {
  if (!isa<ConstantAggregate>(value)) return holds_marker(&value) ? visit(value, offset) : void();
  auto* const structure = dyn_cast<StructType>(value.getType());
  for (const auto [i, part] : enumerate(value.operands()))
    for_each_marked_part(*cast<Constant>(part),
                         offset + (structure != nullptr ? layout.getStructLayout(structure)->getElementOffset(i)
                                                        : i * layout.getTypeAllocSize(part->getType()).getFixedValue()),
                         layout, visit);
}

Constant* without_markers(Constant* value) {
  if (!isa<ConstantAggregate>(value)) return holds_marker(value) ? Constant::getNullValue(value->getType()) : value;
  const auto parts =
      map_to_vector(value->operand_values(), [](Value* part) { return without_markers(cast<Constant>(part)); });
  if (auto* structure = dyn_cast<StructType>(value->getType())) return ConstantStruct::get(structure, parts);
  if (auto* array = dyn_cast<ArrayType>(value->getType())) return ConstantArray::get(array, parts);
  return ConstantVector::get(parts);
}

/// Whether the kernel may read the eight bytes at `wanted` through an address at `base` plus any multiple of `stride`.
bool may_read(const Value& address, std::int64_t base, std::int64_t stride, std::int64_t wanted,
              const DataLayout& layout) {
  return any_of(address.users(), [&](const User* user) {
    if (const auto* load = dyn_cast<LoadInst>(user)) {
      const auto bytes = static_cast<std::int64_t>(layout.getTypeStoreSize(load->getType()));
      if (stride == 0) return base < wanted + 8 && wanted < base + bytes;
      const std::int64_t ahead = mod(wanted - base, stride);
      return ahead < bytes || stride - ahead < 8;
    }
    SmallMapVector<Value*, APInt, 4> indices;
    APInt constant(64, 0);
    if (!isa<GEPOperator>(user) || !cast<GEPOperator>(user)->collectOffset(layout, 64, indices, constant)) return true;
    std::int64_t common = stride;
    for (const auto& [index, scale] : indices) common = std::gcd(common, scale.getSExtValue());
    return may_read(*user, base + constant.getSExtValue(), common, wanted, layout);
  });
}

/// Takes the markers out of the module's constants. Those that are read get a copy in the entry that has them.
void take_markers_from_constants(Function& entry) {
  const DataLayout& layout = entry.getDataLayout();
  const auto tables = filter_to_vector(make_pointer_range(entry.getParent()->globals()), [](GlobalVariable* each) {
    return each->hasInitializer() && holds_marker(each->getInitializer());
  });
  struct Copy {
    GlobalVariable* table;
    Constant* contents;
    SmallVector<std::pair<Constant*, std::uint64_t>> parts = {};
  };
  SmallVector<Copy> copies;
  for (GlobalVariable* table : tables) {
    table->removeDeadConstantUsers();
    Copy& copy = copies.emplace_back(table, without_markers(table->getInitializer()));
    for_each_marked_part(*table->getInitializer(), 0, layout, [&](Constant& part, std::uint64_t offset) {
      if (may_read(*table, 0, 0, static_cast<std::int64_t>(offset), layout)) copy.parts.emplace_back(&part, offset);
    });
  }
  const MapVector<GlobalVariable*, Instruction*> escapes =
      copies.empty() ? MapVector<GlobalVariable*, Instruction*>() : find_escaping_constants(entry);
  for (const Copy& copy : copies) copy.table->setInitializer(copy.contents);
  erase_if(copies, [](const Copy& copy) { return copy.parts.empty(); });

  IRBuilder<> builder(&entry.front(), entry.front().getFirstNonPHIOrDbgOrAlloca());
  SmallVector<AllocaInst*> variables;
  for (const Copy& copy : copies) {
    AllocaInst* const variable = IRBuilder<>(&entry.front().front()).CreateAlloca(copy.table->getValueType());
    variable->setAlignment(std::max(layout.getPreferredAlign(copy.table), Align(8)));
    auto* const plain = new GlobalVariable(*entry.getParent(), copy.contents->getType(), true,
                                           GlobalValue::PrivateLinkage, copy.contents);
    plain->setAlignment(variable->getAlign());
    plain->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    builder.CreateMemCpy(variable, variable->getAlign(), plain, variable->getAlign(), size_of_object(*plain));
    for (const auto [part, offset] : copy.parts)
      builder.CreateAlignedStore(part, builder.CreateInBoundsPtrAdd(variable, builder.getInt64(offset)),
                                 commonAlignment(variable->getAlign(), offset));
    variables.push_back(variable);
    if (Instruction* escape = escapes.lookup(copy.table))
      refuse(*IRBuilder<>(escape).CreateFence(AtomicOrdering::Acquire),
             "the address of '" + demangle(copy.table->getName()) +
                 "' cannot be stored for another thread, since each has its own copy of a constant that holds "
                 "functions' addresses; store an index instead");
  }
  for (const auto [copy, variable] : zip(copies, variables)) {
    convertUsersOfConstantsToInstructions({copy.table});
    copy.table->replaceUsesWithIf(variable, [](const Use& use) { return isa<Instruction>(use.getUser()); });
    copy.table->removeDeadConstantUsers();
    if (copy.table->use_empty()) copy.table->eraseFromParent();
  }
}

}  // namespace

void bind_host_addresses(Function& entry, KernelInfo& info) {
  Module& module = *entry.getParent();
  const auto markers = filter_to_vector(make_pointer_range(module.globals()),
                                        [](const GlobalVariable* each) { return marked_address(*each).has_value(); });
  if (markers.empty()) return;
  take_markers_from_constants(entry);
  for (GlobalVariable* marker : markers) {
    convertUsersOfConstantsToInstructions({marker});
    const HostAddress address = *marked_address(*marker);
    // Each use loads for itself, since a GPU can compare with an argument and keep it in no register.
    DenseMap<Instruction*, Value*> loaded;
    for (Use& use : make_early_inc_range(marker->uses())) {
      auto* place = cast<Instruction>(use.getUser());
      if (auto* merge = dyn_cast<PHINode>(place)) place = merge->getIncomingBlock(use)->getTerminator();
      ask_for_address(info, address.symbol);
      IRBuilder<> builder(place);
      Value*& value = loaded[place];
      if (value == nullptr) value = load_host_address(builder, entry.getArg(0), info, address);
      use = value;
    }
    marker->eraseFromParent();
  }
}

Value* load_host_address(IRBuilderBase& builder, Value* arguments, const KernelInfo& info, HostAddress address) {
  Value* start = nullptr;
  if (info.is_exported) {
    // Without the host's addresses, a module's kernels still agree with each other. No host has the top bit set.
    start = builder.getInt64(xxh3_64bits(address.symbol) << 4 | 1ULL << 63);
  } else if (const ImplicitArgument* own = find_implicit_argument(info, ImplicitKind::host_address, address.symbol)) {
    start = load_field(builder, arguments, own->offset, builder.getInt64Ty());
  } else if (const auto row = find(info.tabled_addresses, address.symbol); row != info.tabled_addresses.end()) {
    const ImplicitArgument& table = *find_implicit_argument(info, ImplicitKind::host_constant, address_table_symbol);
    Value* const rows = load_field(builder, arguments, table.offset, builder.getPtrTy());
    start = builder.CreateLoad(
        builder.getInt64Ty(),
        builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), rows, row - info.tabled_addresses.begin()));
  } else {
    return nullptr;
  }
  if (address.offset != 0) start = builder.CreateAdd(start, builder.getInt64(address.offset));
  return builder.CreateIntToPtr(start, builder.getPtrTy());
}

}  // namespace weft::compiler
