#include "tests/rocm/interpreter/lane_step.hpp"

#include <numeric>

namespace weft_test::amd {
namespace {

using Words = std::array<Row, 2>;

u32 indexed(const Wave& wave, const Operand& operand, u32 index) {
  if (u64{operand.first} + index >= wave.v.size()) throw Fault("the index leads past the last vector register");
  return operand.first + index;
}

void spread(const Wave& wave, const Source& source, Words& words) {
  if (source.type.kind == Type::lane_number) return std::iota(words[0].begin(), words[0].end(), 0);
  const bool is_mask = source.type.kind == Type::mask;
  const u64 value = wave.read(source.operand, is_mask ? Type{static_cast<u8>(wave.size)} : source.type);
  if (is_mask) {
    for (u32 lane = 0; lane < max_lanes; ++lane) words[0][lane] = value >> lane & 1;
    return;
  }
  words[0].fill(value);
  if (source.type.bits == 64) words[1].fill(value >> 32);
}

template <class Change> void change(const Row*& row, Row& scratch, const Change& changed) {
  const Row before = *row;
  for (u32 lane = 0; lane < max_lanes; ++lane) scratch[lane] = changed(before[lane]);
  row = &scratch;
}

Input fetch(const Wave& wave, const Source& source, u32 index, Words& scratch) {
  const Operand& operand = source.operand;
  Input input = {&scratch[0], &scratch[1]};
  if (operand.kind == Operand::vector) {
    input[0] = &wave.v[indexed(wave, operand, index)];
    input[1] = input[0] + 1;
  } else {
    spread(wave, source, scratch);
  }
  if (const auto [shift, width] = source.field; width != 32)
    change(input[0], scratch[0], [&](u32 word) -> u32 {
      const u32 at_top = word << (32 - width - shift);
      return operand.is_sign_extended ? static_cast<i32>(at_top) >> (32 - width) : at_top >> (32 - width);
    });
  if (source.widens_half)
    change(input[0], scratch[0], [](u32 word) { return bits_of(static_cast<float>(from_bits<f16>(word))); });
  if (operand.is_absolute || operand.is_negated) {
    const u32 top = source.type.bits / 64, sign = source.type.bits == 16 ? 0x8000 : 0x8000'0000;
    const u32 cleared = operand.is_absolute ? sign : 0, flipped = operand.is_negated ? sign : 0;
    change(input[top], scratch[top], [&](u32 word) { return (word & ~cleared) ^ flipped; });
  }
  return input;
}

template <class Real> void clamp_lanes(Words& words) {
  for (u32 lane = 0; lane < max_lanes; ++lane) {
    const auto value = from_bits<Real>(words[0][lane] | u64{words[1][lane]} << 32);
    const u64 clamped = bits_of<Real>(value > 1 ? 1 : value > 0 ? value : 0);
    words[0][lane] = clamped;
    words[1][lane] = clamped >> 32;
  }
}

void store_row(Row& __restrict to, const Row& __restrict from, const Destination& how, u64 active, u32 lanes) {
  const auto [shift, width] = how.field;
  if (width == 32 && active == low_bits(~u64{0}, lanes)) {
    to = from;
    return;
  }
  const u32 field = low_bits(~u64{0}, width) << shift, kept = how.rest == Destination::Rest::kept ? ~field : 0;
  const u32 above = how.rest == Destination::Rest::sign_extended ? ~low_bits(~u64{0}, shift + width) : 0;
  for (u32 lane = 0; lane < max_lanes; ++lane) {
    const u32 word =
        (from[lane] << shift & field) | (to[lane] & kept) | ((from[lane] >> (width - 1) & 1) != 0 ? above : 0);
    to[lane] = (active >> lane & 1) != 0 ? word : to[lane];
  }
}

}  // namespace

void LaneStep::compute(const Wave& wave, Output& output) const {
  std::array<Words, max_sources> scratch;
  std::array<Input, max_sources> inputs;
  for (std::size_t i = 0; i < sources.size(); ++i)
    inputs[i] = fetch(wave, sources[i], i == 0 ? wave.source_index : 0, scratch[i]);
  const u64 active = wave.active();
  operation->apply(inputs.data(), output, std::countr_zero(active), std::bit_width(active));
  if (!clamps) return;
  const u32 bits = operation->result.value_or(Type()).bits;
  (bits == 16 ? clamp_lanes<f16> : bits == 32 ? clamp_lanes<float> : clamp_lanes<double>)(output.words);
}

void LaneStep::store(Wave& wave, const Output& output) const {
  const u64 active = wave.active();
  for (u32 word = 0; word < destination.operand.count; ++word)
    store_row(wave.v[indexed(wave, destination.operand, wave.destination_index) + word], output.words[word],
              destination, active, wave.size);
  for (const Operand& flags : flag_destinations) wave.set_mask(flags.first, output.flags & active);
}

}  // namespace weft_test::amd
