#include "compiler/passes/argument_layout.hpp"

namespace weft::compiler {
namespace {

StringRef name_of(const StructType& type) { return type.hasName() ? type.getName() : ""; }

bool is_view(const StructType& type) {
  StringRef name = name_of(type);
  if (!name.consume_front("class.std::")) return false;
  name.consume_front("__1::");
  return is_contained({"span", "basic_string_view"}, name.split('.').first);
}

}  // namespace

ArgumentLayout::ArgumentLayout(Type* block, std::int64_t bytes, const DataLayout& data) : size_(bytes) {
  walk(block, 0, data);
}

void ArgumentLayout::walk(Type* type, std::int64_t offset, const DataLayout& data) {
  const std::int64_t size = data.getTypeAllocSize(type);
  if (type->isPointerTy()) {
    pointers_.emplace(offset, Pointer{offset, std::nullopt});
  } else if (auto* array = dyn_cast<ArrayType>(type)) {
    arrays_.push_back({offset, offset + size});
    Type* const element = array->getElementType();
    if (element->isIntegerTy() || element->isFloatingPointTy()) return;
    for (std::uint64_t i = 0; i < array->getNumElements(); ++i)
      walk(element, offset + i * data.getTypeAllocSize(element), data);
  } else if (auto* structure = dyn_cast<StructType>(type)) {
    if (name_of(*structure).starts_with("union.")) unions_.push_back({offset, offset + size});
    const StructLayout& layout = *data.getStructLayout(structure);
    for (const auto [index, member] : enumerate(structure->elements()))
      walk(member, offset + layout.getElementOffset(index), data);
    if (!is_view(*structure) || size != 16) return;
    for (const std::int64_t half : {0, 8})
      if (const auto found = pointers_.find(offset + half); found != pointers_.end())
        found->second.length_offset = offset + 8 - half;
  }
}

bool ArgumentLayout::in_union(std::int64_t offset) const {
  return any_of(unions_, [&](const Range& range) { return range.contains(offset); });
}

ArgumentLayout::Range ArgumentLayout::array_around(std::int64_t offset) const {
  const auto found = find_if(arrays_, [&](const Range& range) { return range.contains(offset); });
  return found == arrays_.end() ? Range{0, size_} : *found;
}

}  // namespace weft::compiler
