// The copy behind every `memcpy_async`. It has finished when it returns.
#pragma once
#pragma GCC system_header

#include "standard_library.hpp"

#include <type_traits>

namespace cuda {

/// A size that promises an alignment, for itself and for both addresses of a copy.
template <size_t Alignment> struct aligned_size_t {
  static constexpr size_t align = Alignment;
  constexpr explicit aligned_size_t(size_t bytes) : value(bytes) {}
  constexpr operator size_t() const { return value; }
  size_t value;
};

}  // namespace cuda

namespace weft::detail::cuda {

template <class T> inline constexpr size_t alignment_of = alignof(std::conditional_t<std::is_void_v<T>, char, T>);
template <class Size> inline constexpr size_t promised_alignment = 1;
template <size_t Bytes> inline constexpr size_t promised_alignment<::cuda::aligned_size_t<Bytes>> = Bytes;

/// Copies the share of the thread with this rank among `threads`.
template <class To, class From, class Size>
void copy_share(To* to, const From* from, Size size, size_t rank = 0, size_t threads = 1) {
  constexpr size_t by_type = alignment_of<To> < alignment_of<From> ? alignment_of<To> : alignment_of<From>;
  constexpr size_t known = by_type < promised_alignment<Size> ? promised_alignment<Size> : by_type;
  constexpr size_t piece = known < 16 ? known : 16;
  const size_t bytes = size, whole = bytes / piece * piece;
  for (size_t at = rank * piece; at < whole; at += threads * piece)
    __builtin_memcpy(__builtin_assume_aligned((char*)to + at, piece),
                     __builtin_assume_aligned((const char*)from + at, piece), piece);
  for (size_t at = whole + rank; at < bytes; at += threads) ((char*)to)[at] = ((const char*)from)[at];
}

}  // namespace weft::detail::cuda
