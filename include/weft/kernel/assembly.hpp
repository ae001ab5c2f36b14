// The escape to a target's own instructions.
#pragma once

#include <weft/contract/target.hpp>
#include <weft/kernel/builtins.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <class T> consteval operand_kind kind_of_operand() {
  static_assert((std::is_arithmetic_v<T> || std::is_pointer_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8,
                "weft: an assembly operand is a number or a pointer of at most 8 bytes");
  if (std::is_pointer_v<T>) return operand_kind::pointer;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? operand_kind::float32 : operand_kind::float64;
  if (sizeof(T) <= 2) return sizeof(T) == 1 ? operand_kind::int8 : operand_kind::int16;
  return sizeof(T) == 4 ? operand_kind::int32 : operand_kind::int64;
}

/// Whether an operand may be an output, and its kind, as one constant.
template <class Operand>
inline constexpr std::uint32_t operand_code =
    static_cast<std::uint32_t>(kind_of_operand<std::remove_cvref_t<Operand>>()) * 2 +
    (std::is_lvalue_reference_v<Operand> && !std::is_const_v<std::remove_reference_t<Operand>> ? 1 : 0);

}  // namespace detail

/// Emits `text` for `Target`, with operands `%0`, `%1`, ... and one GCC-style constraint for each:
///
///     if (weft::on(weft::target::cuda))
///       weft::assembly<weft::target::cuda>("tanh.approx.f32 %0, %1;", "=f,f", y, x);
///
/// On `cuda`, "s" gives a pointer as a 32-bit address in shared memory.
/// It is never moved or removed. A last constraint of "memory" says that it reads or writes memory.
template <target Target, class... Operands>
void assembly(const char* text, const char* constraints, Operands&&... operands) {
  detail::builtin::assembly(static_cast<std::uint32_t>(Target), text, constraints, detail::operand_code<Operands>...,
                            &operands...);
}

}  // namespace weft
