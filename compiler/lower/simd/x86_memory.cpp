// x86's masked and indexed accesses, none of which needs alignment, and its fences and hints.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

/// All exceptions masked, rounding to nearest, and denormals kept.
constexpr std::uint32_t default_control_register = 0x1f80;

Value* masked_load(Operation& o) {
  Value* const selected = o.signs(o[1]);
  return o.vector_of(count(o.type), [&](unsigned i) {
    Value* const address = o.element_at(o[0], &o.call, i);
    return o.load_if(o.lane(selected, i), address, Align(), Constant::getNullValue(o.type->getScalarType()));
  });
}

Value* masked_store(Operation& o, Value* start, Value* values) {
  o.store_lanes(o.signs(o[1]), start, values);
  return o.done();
}

/// The mask is the lanes' signs in AVX2, and flags in AVX-512.
Value* selected_lanes(Operation& o, Value* mask, unsigned lanes) {
  return o.flags(mask->getType()->isVectorTy() ? o.signs(mask) : mask, lanes);
}

Value* indexed_address(Operation& o, Value* start, unsigned lane) {
  return o.CreatePtrAdd(start, o.CreateMul(o.with_width(o.lane(o[2], lane), 64, true), o.getInt64(o.immediate(4))));
}

Value* gather(Operation& o) {
  const unsigned lanes = std::min(count(o[0]), count(o[2]));
  Value* const selected = selected_lanes(o, o[3], lanes);
  const auto load = [&](unsigned i) {
    Value *const address = indexed_address(o, o[1], i), *const otherwise = o.lane(o[0], i);
    return o.load_if(o.lane(selected, i), address, Align(), otherwise);
  };
  return o.with_count(o.vector_of(lanes, load), count(o.type));
}

Value* scatter(Operation& o) {
  for (const auto [i, flag] : enumerate(o.lanes(selected_lanes(o, o[1], std::min(count(o[2]), count(o[3])))))) {
    Value* const address = indexed_address(o, o[0], i);
    o.store_if(flag, address, Align(), o.lane(o[3], i));
  }
  return o.done();
}

Value* read_control_register(Operation& o) {
  return o.CreateAlignedStore(o.getInt32(default_control_register), o[0], Align(4));
}

constexpr Rule rules[] = {
    {R"(ldu\.dq)", [](Operation& o) -> Value* { return o.CreateAlignedLoad(o.type, o[0], Align()); }},
    {R"(maskload\..*)", masked_load},
    {R"(maskstore\..*)", [](Operation& o) { return masked_store(o, o[0], o[2]); }},
    {R"(maskmov\.dqu)", [](Operation& o) { return masked_store(o, o[2], o[0]); }},
    {"gather.*", gather},
    {"scatter.*", scatter},
    {"[lsm]fence", [](Operation& o) -> Value* { return o.CreateFence(AtomicOrdering::SequentiallyConsistent); }},
    {"stmxcsr", read_control_register},
    {R"(pause|vzeroupper|vzeroall|mmx\.emms|clflush(opt)?|clwb)", [](Operation& o) { return o.done(); }},
};

}  // namespace

Rules x86_memory_rules() { return rules; }

}  // namespace weft::compiler::simd
