// PTX's `wmma` instructions, whose text is put together from a fragment's type.
#pragma once
#pragma GCC system_header

#include "threads.hpp"

#include <type_traits>

namespace weft::detail::cuda::wmma {

struct text {
  constexpr text operator+(const char* more) const {
    text longer = *this;
    while (*more != 0) longer.letters[longer.size++] = *more++;
    return longer;
  }
  constexpr text operator+(int number) const {
    const char digits[] = {char('0' + number / 10), char('0' + number % 10), 0};
    return *this + (number < 10 ? digits + 1 : digits);
  }
  /// Appends the list of a fragment's registers, which start at the operand `first`.
  template <class Fragment> constexpr text registers(int first) const {
    text longer = *this;
    for (int i = 0; i < int(sizeof(Fragment) / sizeof(typename Fragment::weft_word)); ++i)
      longer = longer + (i == 0 ? " {%" : ", %") + (first + i);
    return longer + "}";
  }
  template <class Fragment> constexpr text shape() const {
    return *this + ".m" + Fragment::weft_m + "n" + Fragment::weft_n + "k" + Fragment::weft_k;
  }

  char letters[256] = {};
  int size = 0;
};

constexpr const char* order(bool by_rows) { return by_rows ? ".row" : ".col"; }

/// Every instruction gets eight operands for each fragment, and its text names those that the fragment fills.
template <class Fragment> struct registers {
  registers() = default;
  explicit registers(const Fragment& from) { __builtin_memcpy(at, &from, sizeof from); }
  void copy_to(Fragment& to) const { __builtin_memcpy((void*)&to, at, sizeof to); }

  static constexpr bool are_wide = sizeof(typename Fragment::weft_word) == 8;
  typename Fragment::weft_word at[8] = {};
};

#define WEFT_WORDS(r) r.at[0], r.at[1], r.at[2], r.at[3], r.at[4], r.at[5], r.at[6], r.at[7]
#define WEFT_EIGHT(kind) kind "," kind "," kind "," kind "," kind "," kind "," kind "," kind

template <class F, bool ByRows>
inline constexpr text load_text =
    ((text() + "wmma.load." + F::weft_letter + ".sync.aligned" + order(ByRows)).template shape<F>() + F::weft_type)
        .template registers<F>(0) +
    ", [%8], %9;";

template <bool ByRows, class F> void load(F& fragment, const void* matrix, unsigned stride) {
  registers<F> r;
  ptx(load_text<F, ByRows>.letters, r.are_wide ? WEFT_EIGHT("=l") ",l,r,memory" : WEFT_EIGHT("=r") ",l,r,memory",
      WEFT_WORDS(r), matrix, stride);
  r.copy_to(fragment);
}

template <class F, bool ByRows>
inline constexpr text store_text =
    ((text() + "wmma.store.d.sync.aligned" + order(ByRows)).template shape<F>() + F::weft_type + " [%8],")
        .template registers<F>(0) +
    ", %9;";

template <bool ByRows, class F> void store(void* matrix, const F& fragment, unsigned stride) {
  const registers<F> r(fragment);
  ptx(store_text<F, ByRows>.letters, r.are_wide ? WEFT_EIGHT("l") ",l,r,memory" : WEFT_EIGHT("r") ",l,r,memory",
      WEFT_WORDS(r), matrix, stride);
}

template <class D, class A, class B, class C, bool Saturates> constexpr text spell_multiply() {
  text all = (text() + "wmma.mma.sync.aligned" + order(A::weft_by_rows) + order(B::weft_by_rows)).template shape<D>();
  all = all + D::weft_type;
  if (!A::weft_is_half) all = all + A::weft_type + B::weft_type;
  all = all + C::weft_type + (Saturates ? ".satfinite" : "");
  all = all.registers<D>(0) + ",";
  all = all.registers<A>(8) + ",";
  all = all.registers<B>(16) + ",";
  return all.registers<C>(24) + ";";
}
template <class D, class A, class B, class C, bool Saturates>
inline constexpr text multiply_text = spell_multiply<D, A, B, C, Saturates>();

template <bool Saturates, class D, class A, class B, class C> void multiply(D& d, const A& a, const B& b, const C& c) {
  registers<D> result;
  const registers<A> left(a);
  const registers<B> right(b);
  const registers<C> sum(c);
  ptx(multiply_text<D, A, B, C, Saturates>.letters,
      result.are_wide ? WEFT_EIGHT("=l") "," WEFT_EIGHT("l,l,l") : WEFT_EIGHT("=r") "," WEFT_EIGHT("r,r,r"),
      WEFT_WORDS(result), WEFT_WORDS(left), WEFT_WORDS(right), WEFT_WORDS(sum));
  result.copy_to(d);
}

#undef WEFT_EIGHT
#undef WEFT_WORDS

}  // namespace weft::detail::cuda::wmma
