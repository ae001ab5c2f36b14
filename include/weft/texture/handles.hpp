// What a kernel holds of a texture: a handle that samples it, or one that loads and stores its texels.
#pragma once

#include <weft/host/access.hpp>
#include <weft/host/integers.hpp>
#include <weft/texture/builtins.hpp>
#include <weft/texture/software_sampler.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace weft {

/// Whether a texture is a stack of layers, which have one size and are never blended.
enum class layered : bool {
  no,   ///< The texture is one image.
  yes,  ///< The texture has layers.
};

/// The position of a texel, such as `{x, y}`. A layer comes last.
template <std::size_t Count> class texel_index {
 public:
  /// Takes one integer of any type for each axis. A negative one is outside every texture.
  template <integer_like... Indices>
    requires(sizeof...(Indices) == Count)
  texel_index(Indices... indices) : values_{narrowed(indices)...} {}

  /// Returns the index along one axis.
  std::uint32_t operator[](std::size_t axis) const { return values_[axis]; }

 private:
  template <class Index> static std::uint32_t narrowed(Index index) {
    if (sizeof(Index) > 4 && static_cast<std::uint64_t>(index) > UINT32_MAX) return UINT32_MAX;
    return static_cast<std::uint32_t>(index);
  }

  std::uint32_t values_[Count];
};

/// The size of a texture's level. It is the base of `texture`, `texture_view` and `sampled_texture`.
template <std::size_t Rank, layered Layered> class texture_extents {
  static_assert(Rank >= 1 && Rank <= 3, "weft: a texture has one to three dimensions");
  static_assert(Rank < 3 || Layered == layered::no, "weft: a texture of three dimensions cannot have layers");

 public:
  /// The number of indices of a texel, including the layer.
  static constexpr std::size_t index_count = Rank + (Layered == layered::yes ? 1 : 0);

  /// Returns the number of texels along x.
  std::uint32_t width() const { return handle_.size.along[0]; }
  /// Returns the number of texels along y, which is 1 in one dimension.
  std::uint32_t height() const { return Rank >= 2 ? handle_.size.along[1] : 1; }
  /// Returns the number of texels along z, which is 1 in fewer than three dimensions.
  std::uint32_t depth() const { return Rank == 3 ? handle_.size.along[2] : 1; }
  /// Returns the number of layers, which is 1 without layers.
  std::uint32_t layers() const { return Layered == layered::yes ? handle_.size.along[2] : 1; }

  /// Returns the sizes as `for_each` and `view` take them, with the width last: `{height, width}` in two dimensions.
  std::array<std::size_t, index_count> extents() const {
    std::array<std::size_t, index_count> sizes{};
    for (std::size_t i = 0; i < index_count; ++i) sizes[index_count - 1 - i] = handle_.size.along[i < Rank ? i : 2];
    return sizes;
  }

 private:
  template <class, std::size_t, layered> friend class texture;
  template <class, std::size_t, layered> friend class texture_view;
  template <class, std::size_t, layered> friend class sampled_texture;

  static constexpr detail::texture_shape shape = Rank == 3                 ? detail::texture_shape::volume
                                                 : Layered == layered::yes ? detail::texture_shape::layers
                                                                           : detail::texture_shape::plane;
  template <class Texel>
  static constexpr auto type_word =
      std::bit_cast<std::uint32_t>(detail::texture_type{detail::texel_codec<Texel>::format, shape});

  template <bool ToStore> bool is_in_units() const {
    if (on(target::check)) {
      if (handle_.memory == nullptr) detail::builtin::fail("the kernel uses a texture handle that is empty", nullptr);
      return false;
    }
    return detail::builtin::has_texture_units(ToStore) &&
           (!detail::builtin::has_software_textures() || handle_.native != 0);
  }

  template <class Texel, bool HasLevel> auto sample_in_units(vec<float, 3> at, std::uint32_t layer, float level) const {
    detail::texel_words words;
    detail::builtin::sample_texture(handle_.memory, handle_.native, type_word<Texel>, at[0], Rank >= 2 ? at[1] : 0.5F,
                                    at[2], layer, HasLevel, level, words.elements);
    return detail::texel_codec<Texel>::from_units(words);
  }

  template <class T, std::size_t N> static auto unwrapped(vec<T, N> channels) {
    if constexpr (N == 1) {
      return channels[0];
    } else {
      return channels;
    }
  }

  detail::abi::texture_handle handle_ = {};
};

/// One level of a texture, whose texels a kernel loads by their indices. It also stores them, unless `Texel` is const.
/// `texture::view` and `texture::writable` return one.
///
/// A load outside the level gives zeros, and a store there does nothing. The `check` device reports both.
template <class Texel, std::size_t Rank, layered Layered = layered::no>
class texture_view : public texture_extents<Rank, Layered> {
  using base = texture_extents<Rank, Layered>;
  using texel = std::remove_const_t<Texel>;
  using codec = detail::texel_codec<texel>;

 public:
  /// The type that `load` returns and `store` takes.
  using value_type = texel_value<texel>;
  /// The position of a texel.
  using index_type = texel_index<base::index_count>;

  /// Creates an empty view, which a kernel must not use.
  texture_view() = default;

  /// Returns a texel.
  value_type load(index_type index) const {
    const auto [x, y, z] = position_of(index);
    if (!contains(x, y, z)) {
      if (detail::checks_arguments()) detail::builtin::fail("out of bounds: a load is outside its texture", nullptr);
      return {};
    }
    const detail::abi::texture_handle& handle = this->handle_;
    if (!this->template is_in_units<!std::is_const_v<Texel>>())
      return base::unwrapped(codec::decode(codec::read(handle.memory, detail::texel_offset(handle.size, x, y, z))));
    if constexpr (std::is_const_v<Texel>) {
      const auto centre = (vec<std::uint32_t, 3>{x, y, z}.template cast<float>() + 0.5F) * texel_sides_;
      return base::unwrapped(this->template sample_in_units<texel, false>(centre, z, 0));
    } else {
      detail::texel_words words;
      detail::builtin::load_texel(handle.memory, handle.native, base::template type_word<texel>, x, y, z,
                                  words.elements);
      return base::unwrapped(codec::decode(words));
    }
  }

  /// Stores a texel. A normalised or sRGB channel is clamped to its range, and rounded to the nearest value.
  void store(index_type index, value_type value) const {
    static_assert(!std::is_const_v<Texel>, "weft: this view is read-only; take one from the texture's writable()");
    const auto [x, y, z] = position_of(index);
    if (!contains(x, y, z)) {
      if (detail::checks_arguments()) detail::builtin::fail("out of bounds: a store is outside its texture", nullptr);
      return;
    }
    const detail::abi::texture_handle& handle = this->handle_;
    const detail::texel_words words = codec::encode(typename codec::channels{value});
    if (!this->template is_in_units<true>())
      return codec::write(handle.memory, detail::texel_offset(handle.size, x, y, z), words);
    detail::builtin::store_texel(handle.memory, handle.native, base::template type_word<texel>, x, y, z, words[0],
                                 words[1], words[2], words[3]);
  }

 private:
  friend struct detail::access;

  explicit texture_view(const detail::abi::texture_handle& handle)
      : texel_sides_(vec<float, 3>::generate([&](std::size_t axis) { return 1.0 / handle.size.along[axis]; })) {
    this->handle_ = handle;
  }

  static vec<std::uint32_t, 3> position_of(index_type index) {
    return {index[0], Rank >= 2 ? index[1] : 0,
            base::shape != detail::texture_shape::plane ? index[base::index_count - 1] : 0};
  }

  bool contains(std::uint32_t x, std::uint32_t y, std::uint32_t z) const {
    return x < this->width() && y < this->height() && z < this->depth() * this->layers();
  }

  vec<float, 3> texel_sides_ = {};
};

/// A texture with a `sampler`, which a kernel samples at any position. `texture::sampled` returns one.
///
/// A position has x first, and runs from 0 to 1 across the texture. So the centre of texel `i` is at `(i + 0.5) /
/// width`.
template <class Texel, std::size_t Rank, layered Layered = layered::no>
class sampled_texture : public texture_extents<Rank, Layered> {
  using base = texture_extents<Rank, Layered>;

 public:
  /// The type of a sample.
  using value_type = texel_value<Texel>;
  /// A `float` in one dimension, and otherwise a `vec` of them.
  using position_type = std::conditional_t<Rank == 1, float, vec<float, Rank>>;

  /// Creates an empty handle, which a kernel must not use.
  sampled_texture() = default;

  /// Returns the number of levels that `sample_level` chooses from.
  std::uint32_t levels() const { return this->handle_.use.levels; }

  /// Samples the first level.
  value_type sample(position_type position) const
    requires(Layered == layered::no)
  {
    return sample_at<false>(position, 0, 0);
  }
  /// Samples the first level of a layer.
  template <integer_like Layer>
    requires(Layered == layered::yes)
  value_type sample(position_type position, Layer layer) const {
    return sample_at<false>(position, texel_index<1>(layer)[0], 0);
  }

  /// Samples at a level of detail, where 0 is the first level. It may lie between two levels, or beyond those there
  /// are.
  value_type sample_level(position_type position, float level) const
    requires(Layered == layered::no)
  {
    return sample_at<true>(position, 0, level);
  }
  /// Samples a layer at a level of detail.
  template <integer_like Layer>
    requires(Layered == layered::yes)
  value_type sample_level(position_type position, Layer layer, float level) const {
    return sample_at<true>(position, texel_index<1>(layer)[0], level);
  }

 private:
  friend struct detail::access;

  explicit sampled_texture(const detail::abi::texture_handle& handle) { this->handle_ = handle; }

  template <bool HasLevel> value_type sample_at(position_type position, std::uint32_t layer, float level) const {
    if (layer >= this->layers()) {
      if (detail::checks_arguments()) detail::builtin::fail("out of bounds: a texture has no such layer", nullptr);
      layer = this->layers() - 1;
    }
    const vec<float, Rank> given{position};
    const auto at = vec<float, 3>::generate([&](std::size_t axis) { return axis < Rank ? given[axis] : 0; });
    if (this->template is_in_units<false>())
      return base::unwrapped(this->template sample_in_units<Texel, HasLevel>(at, layer, level));
    using software = detail::software_sampler<Texel, Rank, base::shape>;
    if constexpr (HasLevel) {
      return base::unwrapped(software::sample(this->handle_, at, layer, level));
    } else {
      return base::unwrapped(software::sample(this->handle_, at, layer));
    }
  }
};

}  // namespace weft
