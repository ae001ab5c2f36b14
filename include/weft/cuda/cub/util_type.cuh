// What all of CUB's headers share.
#pragma once
#pragma GCC system_header

#include "../cuda/functional"
#include "../cuda_runtime.h"

#include <cstdint>
#include <iterator>
#include <limits>
#include <type_traits>

#define CUB_VERSION 200800
#define CubDebug(status) (status)
#define CubDebugExit(status) ::cub::exit_on_error((status), __FILE__, __LINE__)

namespace cub {

inline void exit_on_error(cudaError_t status, const char* file, int line) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(status));
  exit(1);
}

struct Sum {
  template <class T, class U> auto operator()(const T& x, const U& y) const { return x + y; }
};
struct Difference {
  template <class T, class U> auto operator()(const T& x, const U& y) const { return x - y; }
};
struct Equality {
  template <class T, class U> bool operator()(const T& x, const U& y) const { return x == y; }
};
struct Inequality {
  template <class T, class U> bool operator()(const T& x, const U& y) const { return x != y; }
};
struct Min {
  template <class T, class U> std::common_type_t<T, U> operator()(const T& x, const U& y) const {
    return y < x ? y : x;
  }
};
struct Max {
  template <class T, class U> std::common_type_t<T, U> operator()(const T& x, const U& y) const {
    return x < y ? y : x;
  }
};

template <class Key, class Value> struct KeyValuePair {
  KeyValuePair() = default;
  KeyValuePair(const Key& first, const Value& second) : key(first), value(second) {}
  Key key;
  Value value;
};
struct ArgMin {
  template <class Pair> Pair operator()(const Pair& x, const Pair& y) const {
    return y.value < x.value || (y.value == x.value && y.key < x.key) ? y : x;
  }
};
struct ArgMax {
  template <class Pair> Pair operator()(const Pair& x, const Pair& y) const {
    return x.value < y.value || (y.value == x.value && y.key < x.key) ? y : x;
  }
};

/// Stands for the values of a sort that has none.
struct NullType {};

template <class T> struct DoubleBuffer {
  DoubleBuffer(T* current = nullptr, T* alternate = nullptr) : d_buffers{current, alternate} {}
  T* Current() const { return d_buffers[selector]; }
  T* Alternate() const { return d_buffers[selector ^ 1]; }

  T* d_buffers[2];
  int selector = 0;
};

/// Room for a `T` that no constructor fills.
template <class T> struct Uninitialized {
  T& Alias() { return *reinterpret_cast<T*>(bytes); }
  alignas(T) unsigned char bytes[sizeof(T)];
};

}  // namespace cub

namespace weft::detail::cuda {

/// Returns some bits of an unsigned number that is in the order of the keys. The two zeros are equal.
template <class Key> auto sort_digits(Key key, int first_bit, int end_bit) {
  using Bits =
      std::conditional_t<sizeof(Key) == 1, std::uint8_t,
                         std::conditional_t<sizeof(Key) == 2, std::uint16_t,
                                            std::conditional_t<sizeof(Key) == 4, std::uint32_t, std::uint64_t>>>;
  constexpr Bits ones = ~Bits{}, sign = ones / 2 + 1;
  Bits bits = __builtin_bit_cast(Bits, key);
  if constexpr (std::is_integral_v<Key>) {
    if (std::is_signed_v<Key>) bits ^= sign;
  } else {
    bits = bits > sign ? ~bits : bits | sign;
  }
  return Bits(end_bit <= first_bit ? 0 : (bits & ones >> (8 * sizeof(Key) - end_bit)) >> first_bit);
}

}  // namespace weft::detail::cuda
