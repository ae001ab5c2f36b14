// What the algorithms on sorted ranges share: a comparison that agrees with the radix sort about zeros and NaNs, and
// outputs of any type.
#pragma once

#include <weft/algorithms/radix_keys.hpp>
#include <weft/algorithms/ranges.hpp>

namespace weft::detail::algorithms {

/// Whether `Less` is the rising or falling order of a type of number, which its digits can sort.
template <class Less, class Key>
concept orders_digits = number<Key> && sizeof(Key) <= 8 && (ascends<Less, Key> || descends<Less, Key>);

template <class Key, bool Descends> struct digit_order {
  using order = decltype(order_of<Key>(Descends));

  /// Returns an unsigned number that is smaller for a key that comes earlier.
  static order::word place_of(const Key& key) {
    const order all = order_of<Key>(Descends);
    return all.rank(std::bit_cast<typename order::bits>(key)) ^ (any_float<Key> ? 0 : all.flip);
  }
  order::word operator()(const Key& key) const { return place_of(key); }

  template <class A, class B> bool operator()(const A& a, const B& b) const {
    WEFT_PRECISE_MATH
    return place_of(static_cast<const Key&>(a)) < place_of(static_cast<const Key&>(b));
  }
};

/// Returns the comparison to use between items of types `A` and `B`.
template <class A, class B = A, class Less> auto sort_order(const Less& less) {
  if constexpr (requires {
                  requires any_float<A> || any_float<B>;
                  requires orders_digits<Less, std::common_type_t<A, B>>;
                }) {
    return digit_order<std::common_type_t<A, B>, descends<Less, std::common_type_t<A, B>>>{};
  } else {
    return callable<Less>{less};
  }
}

/// Keeps the compiler from putting off a choice until it is used, which would hold both alternatives in registers.
template <class T> T computed_now(const T& value) {
  if (!on(target::cuda)) return value;
  return map_words(value, [](uint32_t word) {
    assembly<target::cuda>("", "+r", word);
    return word;
  });
}

template <class To, class Index, class Item> void store_as(const To& to, Index index, const Item& item) {
  store_item(to, index, static_cast<item_of<To>>(item));
}

/// Requires the elements of `positions` to be integers that can hold `largest`.
template <class Positions>
void require_countable(const argument_checker& checker, const Positions& positions, size_t largest) {
  using index = item_in<Positions>;
  static_assert(std::is_integral_v<index> && !std::is_same_v<index, bool>, "weft: indices are integers");
  if (largest > static_cast<size_t>(std::numeric_limits<index>::max()))
    checker.refuse("the elements of " + (positions.role + (" cannot hold the index " + decimal(largest))));
}

}  // namespace weft::detail::algorithms
