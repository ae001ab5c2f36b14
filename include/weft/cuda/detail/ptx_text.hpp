// Writes the PTX instruction behind an intrinsic while the program is compiled.
#pragma once
#pragma GCC system_header

#include <weft/kernel/assembly.hpp>
#include <weft/kernel/reflection.hpp>

#include <initializer_list>
#include <type_traits>

/// On an NVIDIA card, intrinsics, barriers and warp functions are the card's own instructions.
#define WEFT_CUDA_IS_NATIVE ::weft::on(::weft::target::cuda)

namespace weft::detail::cuda {

struct ptx_text {
  constexpr ptx_text(std::initializer_list<const char*> pieces) {
    char* end = letters;
    for (const char* piece : pieces)
      while (*piece != '\0') *end++ = *piece++;
  }

  char letters[96] = {};
};

template <class... Operands> void ptx(const char* text, const char* constraints, Operands&&... operands) {
  assembly<target::cuda>(text, constraints, static_cast<Operands&&>(operands)...);
}

/// What a register holds of a value: a number as it is, and anything else as its bits.
template <class T>
using in_register = std::conditional_t<std::is_arithmetic_v<T> || std::is_pointer_v<T>, T,
                                       std::conditional_t<sizeof(T) == 2, unsigned short, unsigned>>;

template <class T>
constexpr const char* register_letter = std::is_floating_point_v<T> ? (sizeof(T) == 4 ? "f," : "d,")
                                        : sizeof(T) == 2            ? "h,"
                                        : sizeof(T) == 4            ? "r,"
                                                                    : "l,";

template <bool IsPure, class... T>
constexpr ptx_text constraints_of{"=", register_letter<T>..., IsPure ? "pure" : "memory"};

/// Runs an instruction whose result is %0. It is pure unless an operand is an address.
template <class Result, class... T> Result instruction(const char* text, T... operands) {
  in_register<Result> result;
  ptx(text, constraints_of<(!std::is_pointer_v<T> && ...), Result, T...>.letters, result,
      __builtin_bit_cast(in_register<T>, operands)...);
  return __builtin_bit_cast(Result, result);
}

}  // namespace weft::detail::cuda

/// Returns the instruction's result from the calling function, on cards from `version` on.
#define WEFT_CUDA_INSTRUCTION(version, Result, ...) \
  if (::weft::on(::weft::target::cuda, version)) return ::weft::detail::cuda::instruction<Result>(__VA_ARGS__)
