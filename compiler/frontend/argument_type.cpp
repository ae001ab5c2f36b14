#include "compiler/frontend/argument_type.hpp"

namespace weft::compiler {
namespace {

StringRef name_of(const StructType& type) { return type.hasName() ? type.getName() : ""; }

bool is_view(const StructType& type) {
  StringRef name = name_of(type);
  if (!name.consume_front("class.std::")) return false;
  for (const StringRef inline_namespace : {"__1::", "__2::"}) name.consume_front(inline_namespace);
  return is_contained({"span", "basic_string_view"}, name.split('.').first);
}

void walk(Type* type, std::int64_t offset, const DataLayout& data, ArgumentLayout& layout) {
  const std::int64_t size = data.getTypeAllocSize(type);
  if (type->isPointerTy()) {
    layout.pointers.push_back({offset});
  } else if (auto* array = dyn_cast<ArrayType>(type)) {
    Type* const element = array->getElementType();
    layout.arrays.push_back({offset, offset + size});
    if (element->isIntegerTy() || element->isFloatingPointTy()) return;
    const std::size_t arrays = layout.arrays.size();
    for (std::uint64_t i = 0; i < array->getNumElements(); ++i)
      walk(element, offset + i * data.getTypeAllocSize(element), data, layout);
    layout.arrays.resize(arrays);
  } else if (auto* structure = dyn_cast<StructType>(type)) {
    if (name_of(*structure).starts_with("union.")) layout.unions.push_back({offset, offset + size});
    const std::size_t before = layout.pointers.size();
    for (const auto [index, member] : enumerate(structure->elements()))
      walk(member, offset + data.getStructLayout(structure)->getElementOffset(index), data, layout);
    if (!is_view(*structure) || size != 16) return;
    for (ArgumentLayout::Pointer& pointer : drop_begin(layout.pointers, before))
      pointer.length_offset = pointer.offset == offset ? offset + 8 : offset;
  }
}

}  // namespace

ArgumentLayout argument_layout_of(Function& host_entry) {
  ArgumentLayout layout;
  layout.has_partial_arrays = host_entry.getName().contains("15global_function");
  for (const AllocaInst* variable : all<AllocaInst>(host_entry)) {
    if (!variable->getAllocatedType()->isStructTy()) continue;
    walk(variable->getAllocatedType(), 0, host_entry.getDataLayout(), layout);
    break;
  }
  return layout;
}

}  // namespace weft::compiler
