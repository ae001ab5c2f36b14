// Inline assembly for one target.
#pragma once

#include <weft/contract/target.hpp>
#include <weft/kernel/builtins.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <class T> constexpr operand_kind kind_of_operand() {
  static_assert((std::is_arithmetic_v<T> || std::is_pointer_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8,
                "weft: an assembly operand is a number or a pointer of at most 8 bytes");
  if (std::is_pointer_v<T>) return operand_kind::pointer;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? operand_kind::float32 : operand_kind::float64;
  if (sizeof(T) <= 2) return sizeof(T) == 1 ? operand_kind::int8 : operand_kind::int16;
  return sizeof(T) == 4 ? operand_kind::int32 : operand_kind::int64;
}

/// Encodes an operand's kind, and whether it may be an output, as one constant.
template <class Operand>
inline constexpr std::uint32_t operand_code =
    static_cast<std::uint32_t>(kind_of_operand<std::remove_cv_t<std::remove_reference_t<Operand>>>()) * 2 +
    (std::is_lvalue_reference_v<Operand> && !std::is_const_v<std::remove_reference_t<Operand>> ? 1 : 0);

}  // namespace detail

/// Emits the instructions in `text` on `Target`. The text names its operands `%0`, `%1` and so on, and each operand has
/// one GCC-style constraint:
///
///     if (weft::on(weft::target::cuda))
///       weft::assembly<weft::target::cuda>("tanh.approx.f32 %0, %1;", "=f,f", y, x);
///
/// On `cuda`, the constraint "s" passes a pointer as a 32-bit address in shared memory. A last constraint of "memory"
/// says that the assembly reads or writes memory. The compiler never moves or removes the assembly, unless a last
/// constraint of "pure" says that its outputs follow from its inputs alone.
template <target Target, class... Operands>
void assembly(const char* text, const char* constraints, Operands&&... operands) {
  detail::builtin::assembly(static_cast<std::uint32_t>(Target), text, constraints, detail::operand_code<Operands>...,
                            &operands...);
}

}  // namespace weft
