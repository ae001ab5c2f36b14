// Loads and stores with a hint for the caches. A hint changes no result, except where it keeps a load from seeing a
// stale value.
#pragma once
#pragma GCC system_header

#include <weft/kernel/cache.hpp>

#include <type_traits>

namespace weft::detail::cuda {

template <class T> struct exactly {
  using type = T;
};

template <class T> T load_afresh(const T* address) {
  using word = std::conditional_t<alignof(T) >= 4, unsigned, unsigned char>;
  struct {
    word each[sizeof(T) / sizeof(word)];
  } words;
  for (std::size_t i = 0; i < sizeof(T) / sizeof(word); ++i) words.each[i] = ((const volatile word*)address)[i];
  return __builtin_bit_cast(T, words);
}

}  // namespace weft::detail::cuda

template <class T> T __ldg(const T* address) { return *address; }
template <class T> T __ldca(const T* address) { return *address; }
template <class T> T __ldcs(const T* address) { return weft::load_streaming(*address); }
template <class T> T __ldlu(const T* address) { return weft::load_streaming(*address); }
template <class T> T __ldcg(const T* address) { return weft::detail::cuda::load_afresh(address); }
template <class T> T __ldcv(const T* address) { return weft::detail::cuda::load_afresh(address); }
template <class T> void __stwb(T* address, typename weft::detail::cuda::exactly<T>::type value) { *address = value; }
template <class T> void __stcg(T* address, typename weft::detail::cuda::exactly<T>::type value) { *address = value; }
template <class T> void __stcs(T* address, typename weft::detail::cuda::exactly<T>::type value) {
  weft::store_streaming(*address, value);
}
template <class T> void __stwt(T* address, typename weft::detail::cuda::exactly<T>::type value) { *address = value; }
