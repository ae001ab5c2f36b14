#include "runtime/backends/cuda/folding.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>
#include <cstring>

namespace weft::runtime::cuda {
namespace {

std::uint64_t value_of(const image::Foldable& foldable, const backend::Launch& launch) {
  using Kind = image::Foldable::Kind;
  if (foldable.kind != Kind::argument)
    return (foldable.kind == Kind::group_size ? launch.group_size : launch.groups)[foldable.offset];
  std::uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const std::byte*>(launch.arguments) + foldable.offset, foldable.bytes);
  return bits;
}

}  // namespace

Folding Folding::of(const image::Variant& variant, const backend::Launch& launch) {
  Folding all;
  for (std::uint32_t index = 0; index < variant.foldables.size(); ++index)
    all.values.push_back({index, value_of(variant.foldables[index], launch)});
  return all;
}

bool Folding::holds_in(const image::Variant& variant, const backend::Launch& launch) const {
  return std::ranges::all_of(
      values, [&](const Value& each) { return value_of(variant.foldables[each.index], launch) == each.bits; });
}

void Folding::narrow_to(const image::Variant& variant, const backend::Launch& launch) {
  std::erase_if(values,
                [&](const Value& each) { return value_of(variant.foldables[each.index], launch) != each.bits; });
}

void Folding::narrow_to(const Folding& other) {
  std::erase_if(values, [&](const Value& each) { return std::ranges::count(other.values, each) == 0; });
}

std::string Folding::applied_to(std::string_view ptx) const {
  std::string text(ptx);
  for (const auto [index, bits] : values) {
    const std::string marker = concat(image::foldable_marker, index, "*/");
    for (std::size_t at = 0; (at = text.find(marker, at)) != std::string::npos;)
      text.replace(at, text.find(';', at) - at, concat(bits, "U"));
  }
  return text;
}

}  // namespace weft::runtime::cuda
