// Bins of equal width. An item's bin is `(item - lower) * bins / (upper - lower)` rounded down, in exact arithmetic.
#pragma once

#include <weft/algorithms/dyadic.hpp>

#include <cmath>

namespace weft::detail::algorithms {

/// Finds the bin of an integer item between integer bounds that are more than 2^32 apart. It multiplies by a
/// fixed-point reciprocal, so that the kernel does not divide.
template <class Level> struct wide_integer_bins {
  wide_integer_bins(Level from, uint64_t distance, size_t count)
      : lower(from), width(distance), bins(count), fraction(static_cast<uint64_t>((uint128{count} << 64) / width)) {}

  template <class T, class Add> void operator()(const T& item, const Add& add) const {
    const uint64_t offset = static_cast<uint64_t>(static_cast<Level>(item)) - static_cast<uint64_t>(lower);
    if (offset >= width) return;
    const auto estimate = static_cast<uint64_t>(uint128{offset} * fraction >> 64);
    add(estimate + (uint128{estimate + 1} * width <= uint128{offset} * bins ? 1 : 0));
  }

  Level lower;
  uint64_t width, bins, fraction;
};

/// The same for bounds that are at most 2^32 apart. A fraction of 64 bits that is rounded up then gives the exact bin.
template <class Level> struct integer_bins {
  integer_bins(Level from, uint64_t distance, size_t count)
      : lower(from),
        last(static_cast<uint32_t>(distance - 1)),
        whole(static_cast<uint32_t>(count / distance)),
        fraction(static_cast<uint64_t>((uint128{count % distance} << 64) / distance) + 1) {}

  template <class T, class Add> void operator()(const T& item, const Add& add) const {
    const uint64_t offset = static_cast<uint64_t>(static_cast<Level>(item)) - static_cast<uint64_t>(lower);
    if (offset > last) return;
    const auto low = static_cast<uint32_t>(offset);
    add(low * whole + static_cast<uint32_t>((low * (fraction >> 32) + (low * (fraction & 0xffffffff) >> 32)) >> 32));
  }

  Level lower;
  uint32_t last, whole;
  uint64_t fraction;
};

/// Numbers the values of `T` in order. An integer is its own ordinal, and a float's is its sign and magnitude.
template <class T> struct ordinals {
  using limits = std::numeric_limits<T>;
  /// Holds an ordinal's low bits, which are enough for the distance between two ordinals.
  using word = unsigned_of<std::max<size_t>(sizeof(T), 4)>;

  static word of(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<word>(value);
    } else {
      const word magnitude = float_bits<T>::magnitude(value);
      return has_sign_bit(value) ? 0 - magnitude : magnitude;
    }
  }

  static T value(int128 ordinal) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(ordinal);
    } else {
      return std::bit_cast<T>(
          static_cast<unsigned_of<sizeof(T)>>(ordinal < 0 ? float_bits<T>::sign - ordinal : ordinal));
    }
  }

  /// Returns the ordinal of the smallest finite value that is at least `bound`. If there is none, returns one more than
  /// the ordinal of the largest value.
  static int128 ceiling(const dyadic& bound) {
    if (bound.mantissa == 0) return 0;
    if constexpr (std::is_integral_v<T>) {
      const dyadic limited = bound.top() > 65 ? dyadic{bound.mantissa < 0 ? -1 : 1, 65} : bound;
      return clamp_ordinal(limited.ceiling(0), limits::min(), limits::max());
    } else {
      // A significand that rounds up to the next power of two carries into the exponent's field.
      const int top = std::max(bound.top(), limits::min_exponent);
      const int128 significand = bound.ceiling(top - limits::digits);
      const int128 field = int128{top - limits::min_exponent} << (limits::digits - 1);
      const int128 max_ordinal = float_bits<T>::max_finite;
      return clamp_ordinal(significand + (bound.mantissa < 0 ? -field : field), -max_ordinal, max_ordinal);
    }
  }

 private:
  static int128 clamp_ordinal(int128 ordinal, int128 min_ordinal, int128 max_ordinal) {
    return ordinal < min_ordinal ? min_ordinal : min_of(ordinal, max_ordinal + 1);
  }
};

/// The exact bounds of a histogram, and its number of bins.
struct real_range {
  /// Returns the ordinal of the first `T` that is in this bin or a later one.
  template <class T> int128 edge(uint32_t bin) const {
    return ordinals<T>::ceiling((lower * (bins - bin) + upper * bin) / bins);
  }

  /// Returns the bin of the `T` that has this ordinal, which must lie in the range.
  template <class T> uint32_t bin_of(int128 ordinal) const {
    if (edge<T>(bins - 1) <= ordinal) return bins - 1;
    uint32_t low = 0;
    for (uint32_t stride = std::bit_floor(bins); stride != 0; stride /= 2)
      if (low + stride < bins && edge<T>(low + stride) <= ordinal) low += stride;
    return low;
  }

  dyadic lower, upper;
  uint32_t bins;
};

/// Finds the bin of an item when the items or the bounds are not integers. Floating-point arithmetic places most items.
/// Near an edge, where its errors could matter, a table of the exact edges decides.
template <class T> class real_bins {
  using real = std::conditional_t<std::is_floating_point_v<T>, T, float>;
  using limits = std::numeric_limits<real>;
  using real_word = unsigned_of<sizeof(real)>;

  /// Bounds the error of a position, in units of `epsilon` times the number of bins.
  static constexpr int max_error = 8;
  /// Bounds the error of a fixed-point position, which is rounded twice more, in units of its last place.
  static constexpr int max_fixed_error = max_error + 2;

 public:
  using word = ordinals<T>::word;

  /// `first` and `last` are the ordinals of the smallest and the largest `T` in the range. `edges` has a word for each
  /// bin.
  real_bins(const real_range& range, int128 first, int128 last, word* edges)
      : first_(static_cast<word>(first)),
        last_offset_(static_cast<word>(last - first)),
        last_bin_(range.bin_of<T>(last)),
        edges_(edges) {
    WEFT_PRECISE_MATH
    const dyadic width = range.upper + -range.lower;
    // Where a distance could overflow or a flushed denormal matter, the table alone decides.
    if (std::abs(width.top()) > limits::max_exponent - 64) return;
    const auto in_bins = [&](const dyadic& length) {
      return std::ldexp(static_cast<double>(length.mantissa) / static_cast<double>(width.mantissa) * range.bins,
                        length.exponent - width.exponent);
    };
    const T min_value = ordinals<T>::value(first);
    const double shift = in_bins(dyadic::of(min_value) + -range.lower),
                 error = max_error * limits::epsilon() * range.bins;
    min_value_ = static_cast<real>(min_value);
    scale_ = static_cast<real>(in_bins({1, 0}));
    low_shift_ = static_cast<real>(shift - error);
    high_shift_ = static_cast<real>(shift + error);

    const uint32_t power = std::bit_ceil(range.bins);
    const int fraction_bits = limits::digits - 1 - std::countr_zero(power);
    if (fraction_bits < 0) return;
    fraction_bits_ = fraction_bits;
    fixed_zero_ = std::bit_cast<real_word>(static_cast<real>(power));
    fixed_end_ = real_word{range.bins} << fraction_bits;
    fixed_shift_ = static_cast<real>(power + (shift + std::ldexp(double{max_fixed_error}, -fraction_bits)));
  }

  /// Stores the exact edge of one bin. A kernel must do so for every bin before any item is placed.
  void write_edge(const real_range& range, size_t bin) const {
    if (bin <= last_bin_) edges_[bin] = static_cast<word>(range.edge<T>(static_cast<uint32_t>(bin))) - first_;
  }

  template <class Item, class Add> void operator()(const Item& given, const Add& add) const {
    WEFT_PRECISE_MATH
    const auto item = static_cast<T>(given);
    const word offset = ordinals<T>::of(item) - first_;
    if (!std::is_floating_point_v<T> && offset > last_offset_) return;
    const real scaled =
        (std::is_integral_v<T> ? static_cast<real>(offset) : static_cast<real>(item) - min_value_) * scale_;
    // Adding a power of two leaves the position in the fraction's bits, too high by at most `2 * max_fixed_error`.
    const real_word fixed = std::bit_cast<real_word>(scaled + fixed_shift_) - fixed_zero_;
    if (fixed < fixed_end_ && (fixed & ((real_word{1} << fraction_bits_) - 1)) >= 2 * max_fixed_error) [[likely]] {
      add(static_cast<uint32_t>(fixed >> fraction_bits_));
    } else if (offset <= last_offset_) {
      const real lowest = scaled + low_shift_;
      add(search(offset, static_cast<uint32_t>(lowest > 0 ? lowest : 0), static_cast<uint32_t>(scaled + high_shift_)));
    }
  }

 private:
  /// The last bin from `low` to `high` that starts at or before `offset`.
  uint32_t search(word offset, uint32_t low, uint32_t high) const {
    for (high = min_of(high, last_bin_); low < high;) {
      const uint32_t middle = high - (high - low) / 2;
      if (offset < edges_[middle]) {
        high = middle - 1;
      } else {
        low = middle;
      }
    }
    return low;
  }

  word first_, last_offset_;  ///< The first ordinal in the range, and the last ordinal's distance from it.
  uint32_t last_bin_, fraction_bits_ = 0;
  real min_value_ = 0, scale_ = 0, low_shift_ = 0, high_shift_ = 0x1p31F, fixed_shift_ = 0;
  real_word fixed_zero_ = 0, fixed_end_ = 0;
  word* edges_;  ///< The offset at which each bin starts.
};

}  // namespace weft::detail::algorithms
