// The types and functions that a kernel's Metal code may use.
#pragma once

#include "compiler/emit/c_family/prelude.hpp"
#include "contract/dispatch.hpp"
#include "contract/programs/metal.hpp"

namespace weft::compiler {

static_assert(image::virtual_range_bits == 40 && image::range_index_bits == 16 &&
                  image::MetalProgram::subgroup_size_index == 0,
              "the texts below spell these out");

inline constexpr Definition same_range_definition{
    R"(static bool weft_same_range(constant uchar* arguments, uint a, uint b) {
  return *(constant const any_ulong*)(arguments + a) >> 40 == *(constant const any_ulong*)(arguments + b) >> 40;
}
)",
    nullptr, "ulong"};

inline constexpr Definition range_definition{"struct Range { device uchar* start; };\n"};

inline constexpr Definition range_start_definition{
    R"(static device uchar* weft_range_start(constant Range* ranges, ulong address) {
  return ranges[(uint)(address >> 40) & 0xffffu].start;
}
)",
    &range_definition};

inline constexpr Definition locate_definition{
    R"(static device uchar* weft_locate(constant Range* ranges, ulong address) {
  return weft_range_start(ranges, address) + (address & 0xfffffffffful);
}
)",
    &range_start_definition};

/// A subgroup is an aligned part of a SIMD-group, whose width may differ between pipelines.
inline constexpr Definition subgroup_size_definition{"constant uint weft_subgroup_size [[function_constant(0)]];\n"};

inline constexpr Definition shuffle_definition{R"(static uint weft_shuffle(uint word, uint from, uint simd_lane) {
  return simd_shuffle(word, (ushort)((simd_lane & ~(weft_subgroup_size - 1u)) | from));
}
)",
                                               &subgroup_size_definition};

inline constexpr Definition ballot_definition{R"(static ulong weft_ballot(bool flag, uint simd_lane) {
  const ulong votes = (simd_vote::vote_t)simd_ballot(flag);
  return (votes >> (simd_lane & ~(weft_subgroup_size - 1u))) & (~0ul >> (64u - weft_subgroup_size));
}
)",
                                              &subgroup_size_definition};

inline constexpr Definition multiply_definition{R"(static float2 weft_multiply(uint2 left, uint2 right, uint2 sum) {
  simdgroup_float8x8 a, b, c, d;
  reinterpret_cast<thread float2&>(a.thread_elements()) = as_type<float2>(left);
  reinterpret_cast<thread float2&>(b.thread_elements()) = as_type<float2>(right);
  reinterpret_cast<thread float2&>(c.thread_elements()) = as_type<float2>(sum);
  simdgroup_multiply_accumulate(d, a, b, c);
  return reinterpret_cast<thread float2&>(d.thread_elements());
}
)"};

inline constexpr Definition compare_exchange_definition{
    R"(template <class Pointer> static uint weft_compare_exchange(Pointer word, uint expected, uint desired) {
  uint seen = expected;
  while (!atomic_compare_exchange_weak_explicit(word, &seen, desired, memory_order_relaxed, memory_order_relaxed))
    if (seen != expected) break;
  return seen;
}
)"};

inline constexpr Definition sample_definition{
    R"(template <class Texture> struct TextureEntry { Texture texture; sampler how; };
template <class Texture, class... Position>
static uint4 weft_sample(const device uchar* textures, ulong handle, Position... position) {
  const TextureEntry<Texture> entry = ((const device TextureEntry<Texture>*)textures)[handle];
  return as_type<uint4>(entry.texture.sample(entry.how, position...));
}
)"};

/// All the definitions, in an order in which each uses only earlier ones.
inline constexpr const Definition* metal_definitions[] = {
    &same_range_definition,       &range_definition,   &range_start_definition, &locate_definition,
    &subgroup_size_definition,    &shuffle_definition, &ballot_definition,      &multiply_definition,
    &compare_exchange_definition, &sample_definition};

}  // namespace weft::compiler
