// The types of texel, and how their bits stand for numbers.
#pragma once

#include <weft/contract/texture.hpp>
#include <weft/kernel/small_float.hpp>
#include <weft/kernel/vec.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft {

/// A channel whose integer stands for a fraction: from 0 to 1 if `Bits` is unsigned, and otherwise from -1 to 1.
template <class Bits> struct normalised {
  Bits bits;  ///< The fraction, times the largest value of `Bits`.
};

/// A channel from 0 to 1 in 8 bits, as most pictures have.
using unorm8 = normalised<std::uint8_t>;
/// A channel from 0 to 1 in 16 bits.
using unorm16 = normalised<std::uint16_t>;
/// A channel from -1 to 1 in 8 bits.
using snorm8 = normalised<std::int8_t>;
/// A channel from -1 to 1 in 16 bits.
using snorm16 = normalised<std::int16_t>;

/// A channel of an sRGB colour, which kernels see as linear light. It is used only in `vec<srgb8, 4>`, whose last
/// channel is a plain `unorm8` for alpha.
struct srgb8 {
  std::uint8_t bits;  ///< The encoded value.
};

namespace detail {

template <channel_kind Kind, class Raw, class Value> struct channel_of {
  static constexpr channel_kind kind = Kind;
  using raw = Raw;
  using value = Value;
};

template <class T, class... Types>
concept one_of = (std::is_same_v<T, Types> || ...);

template <class Channel> struct channel_traits {
  static_assert(sizeof(Channel) == 0,
                "weft: a texel's channels are unorm8, unorm16, snorm8, snorm16, srgb8, half, float, or integers of 8, "
                "16 or 32 bits");
};
template <one_of<std::uint8_t, std::uint16_t> T>
struct channel_traits<normalised<T>> : channel_of<channel_kind::unorm, T, float> {};
template <one_of<std::int8_t, std::int16_t> T>
struct channel_traits<normalised<T>> : channel_of<channel_kind::snorm, T, float> {};
template <one_of<std::uint8_t, std::uint16_t, std::uint32_t> T>
struct channel_traits<T> : channel_of<channel_kind::unsigned_integer, T, T> {};
template <one_of<std::int8_t, std::int16_t, std::int32_t> T>
struct channel_traits<T> : channel_of<channel_kind::signed_integer, T, T> {};
template <one_of<half, float> T> struct channel_traits<T> : channel_of<channel_kind::floating, T, float> {};
template <> struct channel_traits<srgb8> : channel_of<channel_kind::srgb, std::uint8_t, float> {};

template <class Texel> struct texel_traits : channel_traits<Texel> {
  static constexpr std::size_t channels = 1;
  static channel_traits<Texel>::value of_values();
  static channel_traits<Texel>::raw of_raw();
};
template <class Channel, std::size_t N> struct texel_traits<vec<Channel, N>> : channel_traits<Channel> {
  static_assert(N == 2 || N == 4, "weft: a texel is one channel, or a vec of two or four; add a fourth to three");
  static constexpr std::size_t channels = N;
  static vec<typename channel_traits<Channel>::value, N> of_values();
  static vec<typename channel_traits<Channel>::raw, N> of_raw();
};

}  // namespace detail

/// What a kernel loads, samples and stores: the texel itself if it has integers, and otherwise a `float` for each
/// channel.
template <class Texel> using texel_value = decltype(detail::texel_traits<Texel>::of_values());

/// What a copy takes and gives: the texel itself, with the plain integer in place of a normalised or sRGB channel.
template <class Texel> using texel_storage = decltype(detail::texel_traits<Texel>::of_raw());

namespace detail {

using texel_words = vec<std::uint32_t, 4>;

constexpr float linear_from_srgb(std::size_t bits) {
  const double encoded = static_cast<double>(bits) / 255, base = (encoded + 0.055) / 1.055;
  if (encoded <= 0.04045) return static_cast<float>(encoded / 12.92);
  // std::pow is not constexpr. The power 2.4 is the square times the square's fifth root, which Newton's method finds.
  double root = 1;
  for (int step = 0; step < 16; ++step) root = (4 * root + base * base / (root * root * root * root)) / 5;
  return static_cast<float>(base * base * root);
}

template <std::size_t Count> inline constexpr auto srgb_table = vec<float, Count>::generate(linear_from_srgb);

/// Converts between a texel's bits and its channels.
template <class Texel> struct texel_codec {
  using traits = texel_traits<Texel>;
  using raw = traits::raw;
  using value = traits::value;
  using channels = vec<value, traits::channels>;

  static constexpr texel_format format{traits::kind, traits::channels, sizeof(raw)};
  static_assert(format.kind != channel_kind::srgb || format.channels == 4, "weft: an sRGB texel is vec<srgb8, 4>");

  static channels decode(texel_words words) {
    return channels::generate([&](std::size_t i) { return decode_channel(words[i * bits / 32] >> i * bits % 32, i); });
  }

  static texel_words encode(channels values) {
    texel_words words{};
#pragma GCC unroll 4
    for (std::size_t i = 0; i < traits::channels; ++i)
      words[i * bits / 32] |= (encode_channel(values[i], i) & ~0U >> (32 - bits)) << i * bits % 32;
    return words;
  }

  /// Converts the result of `builtin::sample_texture`.
  static channels from_units(texel_words words) {
    return channels::generate([&](std::size_t i) {
      if constexpr (format.is_integer()) {
        return words[i];
      } else {
        return std::bit_cast<float>(words[i]);
      }
    });
  }

  /// Reads a texel in one access, and not channel by channel.
  static texel_words read(const std::byte* level, std::size_t index) {
    const in_memory found = reinterpret_cast<const in_memory*>(level)[index];
    return texel_words::generate([&](std::size_t i) { return i < in_memory::size() ? found[i] : 0U; });
  }

  static void write(std::byte* level, std::size_t index, texel_words words) {
    reinterpret_cast<in_memory*>(level)[index] = in_memory::generate([&](std::size_t i) { return words[i]; });
  }

 private:
  static constexpr std::size_t bits = sizeof(raw) * 8;
  using in_memory = std::conditional_t<
      format.bytes() == 1, vec<std::uint8_t, 1>,
      std::conditional_t<format.bytes() == 2, vec<std::uint16_t, 1>, vec<std::uint32_t, (format.bytes() + 3) / 4>>>;

  static value decode_channel(std::uint32_t low_bits, [[maybe_unused]] std::size_t index) {
    if constexpr (std::is_same_v<raw, float>) {
      return std::bit_cast<float>(low_bits);
    } else if constexpr (std::is_same_v<raw, half>) {
      return half::from_bits(low_bits & 0xffff);
    } else if constexpr (format.is_integer()) {
      return static_cast<raw>(low_bits);
    } else {
      const auto integer = static_cast<raw>(low_bits);
      if constexpr (format.kind == channel_kind::srgb)
        if (index != 3) return srgb_table<std::size_t{1} << bits>[integer];
      constexpr float largest = std::numeric_limits<raw>::max(), step = 1 / largest;
      static_assert(largest * step == 1);
      const float fraction = static_cast<float>(integer) * step;
      return format.kind == channel_kind::snorm && fraction < -1 ? -1 : fraction;
    }
  }

  static std::uint32_t encode_channel(value given, [[maybe_unused]] std::size_t index) {
    if constexpr (std::is_same_v<raw, float>) {
      return std::bit_cast<std::uint32_t>(given);
    } else if constexpr (std::is_same_v<raw, half>) {
      return half(given).bits();
    } else if constexpr (format.is_integer()) {
      return static_cast<std::make_unsigned_t<raw>>(given);
    } else {
      constexpr float lowest = format.kind == channel_kind::snorm ? -1 : 0, largest = std::numeric_limits<raw>::max();
      // NaN fails both comparisons, and becomes zero.
      float fraction = given > lowest ? (given < 1 ? given : 1) : (given <= lowest ? lowest : 0);
      if constexpr (format.kind == channel_kind::srgb)
        if (index != 3)
          fraction = fraction <= 0.0031308F ? 12.92F * fraction : 1.055F * std::pow(fraction, 1 / 2.4F) - 0.055F;
      return static_cast<std::uint32_t>(static_cast<std::int32_t>(std::rint(fraction * largest)));
    }
  }
};

}  // namespace detail
}  // namespace weft
