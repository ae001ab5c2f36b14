// The numbers of SPV_KHR_cooperative_matrix and SPV_KHR_bfloat16, which older headers lack.
#pragma once

#include <cstdint>

namespace weft::image::cooperative {

inline constexpr const char *extension = "SPV_KHR_cooperative_matrix", *bfloat16_extension = "SPV_KHR_bfloat16";
inline constexpr std::uint32_t capability = 6022, bfloat16_capability = 5116, bfloat16_matrix_capability = 5118;
inline constexpr std::uint32_t op_type = 4456, op_load = 4457, op_multiply_add = 4459, op_length = 4460;
inline constexpr std::uint32_t bfloat16_encoding = 0;
/// The operand of a product whose four matrices all hold signed integers.
inline constexpr std::uint32_t all_signed = 15;

}  // namespace weft::image::cooperative
