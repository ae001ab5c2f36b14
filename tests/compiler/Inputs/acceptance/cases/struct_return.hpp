// Small and large structs returned by value inside std::optional and std::tuple.
#pragma once
#include <cstdint>
#include <optional>
#include <tuple>
namespace cases::struct_return {
struct Span {
  std::uint32_t edge[5];
  std::int16_t tilt;
};
inline std::optional<Span> read(const std::uint32_t* in, std::uint32_t at) {
  if (in[at & 1023] % 3 == 0) return std::nullopt;
  Span span{};
  for (std::uint32_t k = 0; k < 5; ++k) span.edge[k] = in[(at + k) & 1023];
  span.tilt = static_cast<std::int16_t>(span.edge[0] >> 9);
  return span;
}
inline std::tuple<bool, std::uint8_t, float> describe(Span span) {
  span.edge[span.edge[1] % 5] ^= 0x5au;
  return {span.tilt < 0, static_cast<std::uint8_t>(span.edge[2]), static_cast<float>(span.tilt)};
}
inline std::uint32_t run(const std::uint32_t* in, std::uint32_t i) {
  Span kept{{1, 2, 3, 4, i}, -5};
  std::uint32_t hash = 0;
  for (std::uint32_t k = 0; k <= (in[i] & 3); ++k) {
    const std::optional<Span> next = read(in, i + k * 101);
    const auto [negative, tag, tilt] = describe(next.value_or(kept));
    if (next && !negative) kept = *next;
    hash = hash * 41 + tag + static_cast<std::uint32_t>(static_cast<std::int32_t>(tilt));
  }
  return hash ^ kept.edge[hash % 5];
}
}  // namespace cases::struct_return
