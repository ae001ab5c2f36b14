// The shuffles that Clang leaves as intrinsics, mostly because their pattern is not a constant.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

/// Looks each index up in its own block of lanes.
Value* permute_blocks(Operation& o, Value* table, Value* indices, unsigned block) {
  indices = o.CreateAnd(indices, block - 1);
  SmallVector<Value*> result;
  for (unsigned start = 0; start < count(indices); start += block) {
    const auto own = [&](Value* all) { return o.pick(all, all, block, [&](unsigned i) { return start + i; }); };
    Value* const part = own(table);
    append_range(result, o.lanes(o.look_up(part, own(indices))));
  }
  return o.vector_of(result.size(), [&](unsigned i) { return result[i]; });
}

Value* shuffle_bytes(Operation& o) {
  Value* const found = permute_blocks(o, o[0], o[1], 16);
  return o.CreateSelect(o.signs(o[1]), zero_like(found), found);
}

Value* permute_in_blocks(Operation& o) {
  return permute_blocks(o, o[0], width(o[0]) == 64 ? o.CreateLShr(o[1], 1) : o[1], lanes_per_block(o[0]));
}

Value* permute(Operation& o) {
  Value* const table = o.call.arg_size() == 3 ? o.join(o[0], o[2]) : o[0];
  return o.look_up(table, o.CreateAnd(o[1], count(table) - 1));
}

Value* insert(Operation& o) {
  const unsigned control = o.immediate(2);
  Value* const both =
      o.pick(o[0], o[1], 4, [&](unsigned i) { return i == (control >> 4 & 3) ? 4 + (control >> 6 & 3) : i; });
  return o.pick(both, zero_like(both), 4, [&](unsigned i) { return (control >> i & 1) != 0 ? 4 : i; });
}

/// Moves the selected lanes to the low end, or the low lanes to the selected ones.
Value* move_selected(Operation& o) {
  Value *result = o[1], *packed = o.getInt32(0);
  for (const auto [index, flag] : enumerate(o.lanes(o[2]))) {
    Value *const spread = o.getInt32(index), *const value =
                                                 o.CreateExtractElement(o[0], o.has("expand") ? packed : spread);
    result = o.CreateSelect(flag, o.CreateInsertElement(result, value, o.has("expand") ? spread : packed), result);
    packed = o.CreateAdd(packed, o.CreateZExt(flag, packed->getType()));
  }
  return result;
}

constexpr Rule rules[] = {
    {R"(blendv\.?p[sd]|pblendvb)", [](Operation& o) { return o.CreateSelect(o.signs(o[2]), o[1], o[0]); }},
    {R"(pshuf\.b)", shuffle_bytes},
    {R"(vpermilvar\.p[sd])", permute_in_blocks},
    {R"(permd|permps|permvar\..*|vpermi2var\..*)", permute},
    {"insertps", insert},
    {"compress|expand", move_selected},
};

}  // namespace

Rules x86_shuffle_rules() { return rules; }

}  // namespace weft::compiler::simd
