// The format of an array whose elements have a given type.
#pragma once
#pragma GCC system_header

#include "cuda_runtime_api.h"

#ifdef __cplusplus
extern "C++" {

namespace weft::detail::cuda {

/// A number, or one of CUDA's vectors, as the channels of a texel.
template <class T, bool = __is_class(T)> struct channels_of {
  using type = T;
  static constexpr unsigned count = 1;
};
template <class T> struct channels_of<T, true> {
  using type = decltype(T::x);
  static constexpr unsigned count = sizeof(T) / sizeof(type);
};

}  // namespace weft::detail::cuda

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
  using channels = weft::detail::cuda::channels_of<T>;
  using channel = typename channels::type;
  const auto bits = [](unsigned index) { return index < channels::count ? int{sizeof(channel) * 8} : 0; };
  return {bits(0), bits(1), bits(2), bits(3),
          channel(0.5) != 0 ? cudaChannelFormatKindFloat
          : channel(-1) < 0 ? cudaChannelFormatKindSigned
                            : cudaChannelFormatKindUnsigned};
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return {16, 0, 0, 0, cudaChannelFormatKindFloat}; }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return {16, 16, 0, 0, cudaChannelFormatKindFloat}; }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return {16, 16, 16, 16, cudaChannelFormatKindFloat}; }

}  // extern "C++"
#endif
