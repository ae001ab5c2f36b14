// The string comparisons of SSE4.2.
#include "compiler/lower/simd/rules.hpp"

namespace weft::compiler::simd {
namespace {

// The bits of the control byte.
constexpr unsigned of_words = 1, of_signed = 2, negated = 16, only_where_valid = 32, other_output = 64;
enum class Aggregation : std::uint8_t { any, ranges, each, substring };

struct String {
  Value* characters;
  Value* valid;  ///< a flag for each lane before the string's end
};

/// Reads a string that has a length, or if that is null, ends at a zero.
String read_string(Operation& o, Value* bytes, Value* length, unsigned control) {
  Value* const characters =
      (control & of_words) != 0 ? o.CreateBitCast(bytes, FixedVectorType::get(o.getInt16Ty(), 8)) : bytes;
  if (length != nullptr) length = o.absolute(length);
  Value* goes_on = o.getTrue();
  const auto is_valid = [&](unsigned i) {
    if (length != nullptr) return o.CreateICmpUGT(length, o.getInt32(i));
    return goes_on = o.CreateAnd(o.CreateIsNotNull(o.lane(characters, i)), goes_on);
  };
  return {characters, o.vector_of(count(characters), is_valid)};
}

/// Returns a flag for each position in `text`.
Value* aggregate(Operation& o, const String& pattern, const String& text, unsigned control) {
  const auto kind = static_cast<Aggregation>(control >> 2 & 3);
  if (kind == Aggregation::each) {
    Value* const equal = o.CreateAnd(o.CreateICmpEQ(pattern.characters, text.characters), text.valid);
    return o.CreateSelect(pattern.valid, equal, o.CreateNot(text.valid));
  }
  const unsigned lanes = count(text.valid);
  Value *const all = integer_like(text.valid, -1), *found = kind == Aggregation::substring ? all : zero_like(all);
  const auto compare = [&](CmpInst::Predicate predicate, unsigned position) {
    if ((control & of_signed) != 0) predicate = ICmpInst::getSignedPredicate(predicate);
    Value* const character = o.CreateVectorSplat(lanes, o.lane(pattern.characters, position));
    return o.CreateAnd(o.CreateICmp(predicate, text.characters, character), text.valid);
  };
  for (const unsigned position : seq(lanes)) {
    if (kind == Aggregation::ranges && position % 2 == 0) continue;
    Value* matches = compare(kind == Aggregation::ranges ? CmpInst::ICMP_ULE : CmpInst::ICMP_EQ, position);
    if (kind == Aggregation::ranges) matches = o.CreateAnd(matches, compare(CmpInst::ICMP_UGE, position - 1));
    // A substring may run past the end of the register.
    Value* const next = kind == Aggregation::substring
                            ? o.CreateAnd(found, o.pick(matches, all, lanes, [&](unsigned i) { return i + position; }))
                            : o.CreateOr(found, matches);
    found = o.CreateSelect(o.lane(pattern.valid, position), next, found);
  }
  return found;
}

Value* index_of(Operation& o, Value* found, bool wants_last) {
  const unsigned lanes = count(found);
  Value* index = o.getInt32(lanes);
  for (const unsigned step : seq(lanes)) {
    const unsigned i = wants_last ? step : lanes - 1 - step;
    index = o.CreateSelect(o.lane(found, i), o.getInt32(i), index);
  }
  return index;
}

Value* compare_strings(Operation& o) {
  const bool has_lengths = o.has("pcmpe");
  const unsigned control = o.immediate(o.call.arg_size() - 1);
  const String pattern = read_string(o, o[0], has_lengths ? o[1] : nullptr, control);
  const String text = read_string(o, o[has_lengths ? 2 : 1], has_lengths ? o[3] : nullptr, control);
  Value* found = aggregate(o, pattern, text, control);
  if ((control & negated) != 0)
    found = (control & only_where_valid) != 0 ? o.CreateXor(found, text.valid) : o.CreateNot(found);

  Value* const bits = o.pack_bits(found, o.getInt32Ty());
  const auto is_full = [&](const String& string) { return o.lane(string.valid, count(found) - 1); };
  switch (o.name.rtrim("128").back()) {
    case 'i': return index_of(o, found, (control & other_output) != 0);
    case 'm':
      return o.CreateBitCast((control & other_output) != 0 ? o.CreateSExt(found, text.characters->getType())
                                                           : o.with_count(o.CreateVectorSplat(1, bits), 4),
                             o.type);
    case 'a': return o.CreateSelect(is_full(text), o.CreateZExt(o.CreateIsNull(bits), o.type), o.getInt32(0));
    case 'c': return o.CreateZExt(o.CreateIsNotNull(bits), o.type);
    case 'o': return o.CreateAnd(bits, 1);
    case 's': return o.CreateZExt(o.CreateNot(is_full(pattern)), o.type);
    default: return o.CreateZExt(o.CreateNot(is_full(text)), o.type);
  }
}

constexpr Rule rules[] = {
    {"pcmp[ei]str(m|i[acosz]?)128", compare_strings},
};

}  // namespace

Rules x86_string_rules() { return rules; }

}  // namespace weft::compiler::simd
