// NEON's loads and stores of several registers, and AArch64's fences and hints.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

/// Visits each lane that is loaded or stored, with its register and its address.
void for_each_element(Operation& o, const Value* like,
                      function_ref<void(unsigned member, unsigned lane, Value* address)> visit) {
  const bool is_interleaved = !o.has("1x");
  const unsigned members = (is_interleaved ? o.name[2] : o.name.back()) - '0', lanes = count(like);
  const bool is_one_structure = o.has("lane") || o.name.ends_with("r");
  for (const unsigned position : seq(members * lanes)) {
    const unsigned member = is_interleaved ? position % members : position / lanes;
    const unsigned lane = is_interleaved ? position / members : position % lanes;
    if (!o.has("lane") || lane == o.immediate(members))
      visit(member, lane, o.element_at(o.last(), like, is_one_structure ? member : position));
  }
}

Value* load(Operation& o) {
  SmallVector<Value*> members;
  for (const auto [index, type] : enumerate(o.type->subtypes()))
    members.push_back(o.has("lane") ? o[index] : PoisonValue::get(type));
  for_each_element(o, members.front(), [&](unsigned member, unsigned lane, Value* address) {
    Value*& vector = members[member];
    vector = o.CreateInsertElement(vector, o.CreateLoad(vector->getType()->getScalarType(), address), lane);
  });
  Value* result = PoisonValue::get(o.type);
  for (const auto [index, member] : enumerate(members)) result = o.CreateInsertValue(result, member, index);
  return result;
}

Value* store(Operation& o) {
  for_each_element(o, o[0], [&](unsigned member, unsigned lane, Value* address) {
    o.CreateStore(o.lane(o[member], lane), address);
  });
  return o.done();
}

constexpr Rule rules[] = {
    {"ld1x[2-4]|ld[2-4](r|lane)?", load},
    {"st1x[2-4]|st[2-4](lane)?", store},
    {"dmb|dsb", [](Operation& o) -> Value* { return o.CreateFence(AtomicOrdering::SequentiallyConsistent); }},
    {"hint|isb|prefetch", [](Operation& o) { return o.done(); }},
};

}  // namespace

Rules neon_memory_rules() { return rules; }

}  // namespace weft::compiler::simd
