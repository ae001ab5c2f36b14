// What all of CUB's headers share.
#pragma once
#pragma GCC system_header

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

/// Room for a `T` that no constructor fills.
template <class T> struct Uninitialized {
  T& Alias() { return *reinterpret_cast<T*>(bytes); }
  alignas(T) unsigned char bytes[sizeof(T)];
};

}  // namespace cub
