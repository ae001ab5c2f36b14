// Every format of texel, sampled, loaded and stored.
#include "texture_reference.hpp"

namespace weft_test {
namespace {

class TextureFormats : public DeviceTest {
 protected:
  template <class Texel> void expect_format() const {
    SCOPED_TRACE(std::to_string(Format<Texel>::channels) + " channels of " +
                 std::to_string(sizeof(typename Format<Texel>::Channel)) + " bytes");
    texture<Texel, 2> image(q, {.width = 37, .height = 11});
    expect_reference_samples(q, image, fill_randomly(q, image), [](auto handle, const Probe& probe) {
      return handle.sample({probe.position[0], probe.position[1]});
    });
    expect_round_trip<Texel>();
  }

  template <class Channel> void expect_formats() const {
    expect_format<Channel>();
    expect_format<vec<Channel, 2>>();
    expect_format<vec<Channel, 4>>();
  }

 private:
  /// Loads each texel, and stores its value in another texture, where it must have the same meaning again.
  template <class Texel> void expect_round_trip() const {
    const texture_options options{.width = 67, .height = 9, .writable = true};
    texture<Texel, 2> from(q, options), to(q, options);
    const std::vector<Channels> expected = fill_randomly(q, from).levels[0].texels;
    buffer<texel_value<Texel>> loaded(q, expected.size());
    q.for_each(from.extents(),
               [in = from.writable(), out = to.writable(), values = loaded.data()](std::size_t y, std::size_t x) {
                 out.store({x, y}, values[y * in.width() + x] = in.load({x, y}));
               });
    const auto values = q.read(loaded);
    const auto stored = to.read(q);
    EXPECT_TRUE(
        compare(tabulate(values.size(), [&](u32 i) { return channels_of(values[i]); }), expected, {.absolute = 2e-7}));
    EXPECT_TRUE(compare(tabulate(stored.size(), [&](u32 i) { return decoded<Texel>(stored[i]); }), expected));
  }
};
WEFT_INSTANTIATE_TEST_SUITE(TextureFormats);

TEST_P(TextureFormats, Unorm8) { expect_formats<unorm8>(); }
TEST_P(TextureFormats, Unorm16) { expect_formats<unorm16>(); }
TEST_P(TextureFormats, Snorm8) { expect_formats<snorm8>(); }
TEST_P(TextureFormats, Snorm16) { expect_formats<snorm16>(); }
TEST_P(TextureFormats, Srgb) { expect_format<vec<srgb8, 4>>(); }
TEST_P(TextureFormats, Half) { expect_formats<half>(); }
TEST_P(TextureFormats, Float) { expect_formats<float>(); }
TEST_P(TextureFormats, Uint8) { expect_formats<u8>(); }
TEST_P(TextureFormats, Uint16) { expect_formats<u16>(); }
TEST_P(TextureFormats, Uint32) { expect_formats<u32>(); }
TEST_P(TextureFormats, Int8) { expect_formats<std::int8_t>(); }
TEST_P(TextureFormats, Int16) { expect_formats<std::int16_t>(); }
TEST_P(TextureFormats, Int32) { expect_formats<i32>(); }

TEST_P(TextureFormats, StoresClampAndRound) {
  const std::vector<float> given{-INFINITY, -2, -1, -0.4F, -0.0F, 0.001F, 0.003F, 0.2F, 0.999F, 1, 7, INFINITY, NAN};
  const buffer<float> values(q, given);
  const texture_options options{.width = given.size(), .writable = true};
  texture<unorm8, 1> plain(q, options);
  texture<snorm8, 1> with_sign(q, options);
  texture<vec<srgb8, 4>, 1> colour(q, options);
  q.for_each(given.size(), [in = values.data(), a = plain.writable(), b = with_sign.writable(),
                            c = colour.writable()](std::size_t i) {
    a.store(i, in[i]);
    b.store(i, in[i]);
    c.store(i, vec<float, 4>::splat(in[i]));
  });
  const std::vector<u8> linear{0, 0, 0, 0, 0, 0, 1, 51, 255, 255, 255, 255, 0},
      curved{0, 0, 0, 0, 0, 3, 10, 124, 255, 255, 255, 255, 0};
  EXPECT_EQ(plain.read(q), linear);
  EXPECT_EQ(with_sign.read(q), (std::vector<std::int8_t>{-127, -127, -127, -51, 0, 0, 0, 25, 127, 127, 127, 127, 0}));
  EXPECT_EQ(colour.read(q),
            tabulate(given.size(), [&](u32 i) { return vec{curved[i], curved[i], curved[i], linear[i]}; }));
}

}  // namespace
}  // namespace weft_test
