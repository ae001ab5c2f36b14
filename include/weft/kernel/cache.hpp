// Loads and stores with a hint that the data is used only once. A hint changes no result.
#pragma once

#include <weft/kernel/assembly.hpp>
#include <weft/kernel/reflection.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

/// The words of an object that one instruction can move, or 0.
template <class T>
inline constexpr std::size_t streamed_words =
    alignof(T) == sizeof(T) && (sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16) ? sizeof(T) / 4 : 0;

template <std::size_t Count> struct stream_of {
  using words [[gnu::vector_size(4 * Count), gnu::may_alias]] = std::uint32_t;
};

}  // namespace detail

/// Reads `object`, and tells the caches that they need not keep it. The hint acts on `cuda` and `rocm`, for an object
/// of 4, 8 or 16 bytes that is aligned to its size.
template <class T> T load_streaming(const T& object) {
#ifdef __clang__
  constexpr std::size_t count = detail::streamed_words<T>;
  if constexpr (count != 0 && std::is_trivially_copyable_v<T>) {
    using words = typename detail::stream_of<count>::words;  // NOLINT(readability-redundant-typename): for C++17
    if (on(target::rocm))
      return __builtin_bit_cast(T, __builtin_nontemporal_load(reinterpret_cast<const words*>(&object)));
    if (on(target::cuda)) {
      std::uint32_t found[4] = {};
      assembly<target::cuda>(count == 1   ? "ld.cs.b32 %0, [%4];"
                             : count == 2 ? "ld.cs.v2.b32 {%0,%1}, [%4];"
                                          : "ld.cs.v4.b32 {%0,%1,%2,%3}, [%4];",
                             "=r,=r,=r,=r,l,memory", found[0], found[1], found[2], found[3], &object);
      words value;
      __builtin_memcpy(&value, found, sizeof(T));
      return __builtin_bit_cast(T, value);
    }
  }
#endif
  return object;
}

/// Writes `value` to `object`, with the hint of `load_streaming`.
template <class T> void store_streaming(T& object, const std::remove_cv_t<T>& value) {
#ifdef __clang__
  constexpr std::size_t count = detail::streamed_words<T>;
  if constexpr (count != 0 && std::is_trivially_copyable_v<T>) {
    using words = typename detail::stream_of<count>::words;  // NOLINT(readability-redundant-typename): for C++17
    if (on(target::rocm))
      return __builtin_nontemporal_store(__builtin_bit_cast(words, value), reinterpret_cast<words*>(&object));
    if (on(target::cuda)) {
      std::uint32_t given[4] = {};
      __builtin_memcpy(given, &value, sizeof(T));
      return assembly<target::cuda>(count == 1   ? "st.cs.b32 [%4], %0;"
                                    : count == 2 ? "st.cs.v2.b32 [%4], {%0,%1};"
                                                 : "st.cs.v4.b32 [%4], {%0,%1,%2,%3};",
                                    "r,r,r,r,l,memory", given[0], given[1], given[2], given[3], &object);
    }
  }
#endif
  object = value;
}

}  // namespace weft
