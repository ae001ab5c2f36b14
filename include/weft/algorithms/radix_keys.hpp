// What the CPU's and the GPU's radix sorts share: the order of keys, and the plan of passes that the device makes from
// their digits.
#pragma once

#include <weft/algorithms/histogram.hpp>

namespace weft::detail::algorithms {

inline constexpr uint32_t digit_values = 256;

/// Where a pass finds its digit in a key, and which of its bits to invert.
struct digit_field {
  uint32_t shift, flip;
};

/// Maps a key's bits to an unsigned number in the order wanted. Types of one size share their kernels.
template <class Bits, bool IsFloat> struct key_order {
  using bits = Bits;
  using word = unsigned_of<std::max<size_t>(sizeof(Bits), 4)>;
  /// The number of passes, which is even so that the keys end in the array where they began.
  static constexpr uint32_t passes = std::max<uint32_t>(sizeof(Bits), 2);
  static constexpr word ones = std::numeric_limits<Bits>::max(), sign = ones / 2 + 1;

  /// Maps a float's bits to a number in sort order. An integer is unchanged, since `digit` inverts its bits at no cost.
  word rank(word key) const {
    if constexpr (!IsFloat) return key;
    const word magnitude = key & (sign - 1);
    if (magnitude > largest) return ones;
    return ((key ^ flip) & sign) != 0 ? sign - magnitude : sign + magnitude;
  }
  digit_field field(uint32_t pass) const { return {8 * pass, IsFloat ? 0 : static_cast<uint32_t>(flip >> 8 * pass)}; }
  uint32_t digit(word key, digit_field at) const {
    return (static_cast<uint32_t>(rank(key) >> at.shift) ^ (IsFloat ? 0 : at.flip)) % digit_values;
  }
  word last_key() const { return IsFloat ? ones : ones ^ flip; }

  /// Acts as a histogram's binner that counts the key's digit for every pass.
  template <class Add> void operator()(word key, const Add& add) const {
#pragma unroll
    for (uint32_t pass = 0; pass < passes; ++pass) add(pass * digit_values + digit(key, field(pass)));
  }

  word flip;
  word largest = 0;  ///< The largest magnitude that is not NaN.
};

template <class Key> auto order_of(bool descending) {
  using order = key_order<unsigned_of<sizeof(Key)>, any_float<Key>>;
  if constexpr (any_float<Key>) {
    return order{descending ? order::sign : 0, float_bits<Key>::max_number};
  } else {
    return order{(std::is_signed_v<Key> ? order::sign : 0) ^ (descending ? order::ones : 0)};
  }
}

/// An array and its scratch copy. Each pass reads one and writes the other.
template <class T> struct double_buffer {
  T* side(bool is_scratch) const { return is_scratch ? scratch : primary; }

  T* primary = nullptr;
  T* scratch = nullptr;
};

/// Stands for the type of the values in a sort of keys alone.
struct no_value {};

template <class Value> inline constexpr bool has_values = !std::is_same_v<Value, no_value>;

/// What the device has worked out for one pass from the histogram of digits.
struct pass_plan {
  digit_field field;
  uint32_t is_skipped;  ///< Whether the pass is skipped, because all keys have the same digit.
  uint32_t reads_scratch;
  uint32_t has_common_digit;  ///< Whether more than an eighth of the keys have the same digit.
  /// Where each digit's keys go. A launch reads one of the two sets, and writes the other for the next portion.
  size_t starts[2][digit_values];
};

template <tile_config S, class Order>
void plan_passes(Order order, const size_t* counts, size_t size, pass_plan* plans) {
  declare_kernel<S>();
  constexpr uint32_t share = digit_values / S.threads, passes = Order::passes;
  // Group `p` plans pass `p`. It must know which of all the passes move any key.
  const uint32_t pass = group_id().x, first = local_id().x * share;
  uint32_t constant_digits = 0, common = 0;
  size_t sum = 0;
  for (uint32_t digit = first; digit < first + share; ++digit) {
    for (uint32_t other = 0; other < passes; ++other)
      if (counts[other * digit_values + digit] == size) constant_digits |= 1U << other;
    if (counts[pass * digit_values + digit] > size / 8) common = 1U << passes;
    sum += counts[pass * digit_values + digit];
  }
  size_t start = 0;
  uint32_t flags = constant_digits | common;
  if constexpr (S.threads > 1) {
    start = group::exclusive_scan(sum, 0, std::plus{});
    flags = group::reduce(flags, std::bit_or{});
  }
  for (uint32_t digit = first; digit < first + share; ++digit) {
    plans[pass].starts[0][digit] = start;
    start += counts[pass * digit_values + digit];
  }
  if (first != 0) return;
  uint32_t skipped = flags % (1U << passes);
  // Run one of the skipped passes after all, so that the keys end in the primary array.
  if (std::popcount(skipped) % 2 != 0) skipped &= skipped - 1;
  plans[pass].field = order.field(pass);
  plans[pass].is_skipped = skipped >> pass & 1;
  plans[pass].reads_scratch = std::popcount(~skipped % (1U << pass)) % 2;
  plans[pass].has_common_digit = flags >> passes;
}

/// Counts the keys' digits and plans every pass. `counts` must be zeroed, with room for the digits of every pass.
template <tier Tier, class Order>
buffer<pass_plan> make_plans(const dispatch_config& config, std::span<const typename Order::bits> keys,
                             const Order& order, size_t* counts) {
  constexpr tile_config counting = histogram_config(Tier, sizeof keys[0]);
  constexpr tile_config planning{.tier = Tier, .threads = counting.threads == 1 ? 1 : digit_values};
  count_in<counting>(config, keys, order, {reinterpret_cast<uint32_t*>(counts), Order::passes * digit_values, true});
  buffer<pass_plan> plans(config.q, Order::passes);
  config.q.launch<plan_passes<planning, Order>>(grid_of<planning>(Order::passes), order, counts, keys.size(), plans);
  return plans;
}

template <class Order, class Value> struct radix_job {
  double_buffer<typename Order::bits> keys;
  double_buffer<Value> values;
  size_t size;
  Order order;
  bool needs_keys = true;  ///< If not, the last pass may write only the values.
};

}  // namespace weft::detail::algorithms
