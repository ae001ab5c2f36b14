// Textures of every shape: their levels, copies, handles and lifetimes.
#include "texture_reference.hpp"

#include <numeric>

namespace weft_test {
namespace {

SUITE_ON_EVERY_DEVICE(Textures);

using Colour = vec<unorm8, 4>;
constexpr sampler nearest{.filter = filter_mode::nearest};

texture<u32, 2> counting(const queue& q, u32 first, bool writable = false) {
  return {q, {.width = 4, .height = 3, .writable = writable}, tabulate(12, [&](u32 i) { return first + i; })};
}

void add_one(texture_view<u32, 2> image) {
  const texel_index<2> at{global_id().x, global_id().y};
  image.store(at, image.load(at) + 1);
}

void copy_corner(texture_view<const u32, 2> image, u32* out) { *out = image.load({3, 2}); }

TEST_P(Textures, SampleInOneDimension) {
  const auto sample = [](auto handle, const Probe& at) { return handle.sample_level(at.position[0], at.level); };
  for (const std::size_t levels : {std::size_t{1}, all_levels}) {
    texture<float, 1> line(q, {.width = 45, .levels = levels});
    expect_reference_samples(q, line, fill_randomly(q, line), sample);
  }
}

TEST_P(Textures, SampleInTwoDimensions) {
  const auto sample = [](auto handle, const Probe& at) {
    return handle.sample_level({at.position[0], at.position[1]}, at.level);
  };
  for (const texture_options& options : {texture_options{.width = 1},
                                         {.width = 32, .height = 16, .levels = all_levels},
                                         {.width = 21, .height = 50, .levels = 3, .writable = true}}) {
    texture<Colour, 2> image(q, options);
    expect_reference_samples(q, image, fill_randomly(q, image), sample);
  }
}

TEST_P(Textures, SampleInThreeDimensions) {
  const auto sample = [](auto handle, const Probe& at) { return handle.sample_level(at.position, at.level); };
  for (const texture_options& options : {texture_options{.width = 9, .height = 6, .depth = 5},
                                         {.width = 3, .height = 4},
                                         {.width = 8, .height = 3, .depth = 13, .levels = all_levels}}) {
    texture<vec<half, 4>, 3> volume(q, options);
    expect_reference_samples(q, volume, fill_randomly(q, volume), sample);
  }
}

TEST_P(Textures, SampleLayers) {
  for (const std::size_t levels : {std::size_t{1}, all_levels}) {
    layered_texture<vec<float, 4>, 1> lines(q, {.width = 19, .layers = 4, .levels = levels});
    expect_reference_samples(q, lines, fill_randomly(q, lines), [](auto handle, const Probe& at) {
      return handle.sample_level(at.position[0], at.layer, at.level);
    });
    layered_texture<unorm16, 2> images(q, {.width = 12, .height = 7, .layers = 3, .levels = levels});
    expect_reference_samples(q, images, fill_randomly(q, images), [](auto handle, const Probe& at) {
      return handle.sample_level({at.position[0], at.position[1]}, at.layer, at.level);
    });
  }
}

TEST_P(Textures, IntegersComeFromTheNearestLevel) {
  texture<i32, 2> image(q, {.width = 20, .height = 9, .levels = all_levels});
  expect_reference_samples(q, image, fill_randomly(q, image), [](auto handle, const Probe& at) {
    return handle.sample_level({at.position[0], at.position[1]}, at.level);
  });
}

TEST_P(Textures, ViewsLoadEveryTexelOfALongLine) {
  const std::vector<u32> words = random_words(16'383);
  const texture<u32, 1> line(q, {.width = words.size()}, words);
  EXPECT_EQ(tabulate_on_device(words.size(), [in = line.view()](u32 i) { return in.load(i); }), words);
}

TEST_P(Textures, KernelsLoadAndStoreLevelsOfVolumesAndLayers) {
  texture<u16, 3> volume(q, {.width = 11, .height = 6, .depth = 8, .levels = 2, .writable = true});
  layered_texture<u16, 2> layers(q, {.width = 10, .height = 7, .layers = 4, .levels = 2, .writable = true});
  const auto texels = random_texels<u16>(5 * 3 * 4, 1);
  volume.copy_from(q, texels, 1);
  const auto copy_inverted = [&](auto from, auto to) {
    EXPECT_EQ(to.extents(), (std::array<std::size_t, 3>{4, 3, 5}));
    q.for_each(to.extents(), [=](std::size_t z, std::size_t y, std::size_t x) {
      to.store({x, y, z}, static_cast<u16>(~from.load({x, y, z})));
    });
  };
  copy_inverted(volume.view(1), layers.writable(1));
  EXPECT_EQ(layers.read(q, 1), tabulate(texels.size(), [&](u32 i) { return static_cast<u16>(~texels[i]); }));
  volume.copy_from(q, std::vector<u16>(texels.size()), 1);
  copy_inverted(layers.view(1), volume.writable(1));
  EXPECT_EQ(volume.read(q, 1), texels);
}

TEST_P(Textures, AGroupSeesItsOwnStoresAfterABarrier) {
  constexpr u32 threads = 64, rounds = 9;
  std::vector<u32> expected = random_words(threads);
  texture<u32, 1> line(q, {.width = threads, .writable = true}, expected);
  q.launch(grid{1, threads}, [texels = line.writable()] {
    for (u32 round = 0; round < rounds; ++round) {
      const u32 next = texels.load(group::rank()) * 3 + texels.load((group::rank() + 33) % threads);
      group::barrier();
      texels.store(group::rank(), next);
      group::barrier();
    }
  });
  for (u32 round = 0; round < rounds; ++round)
    expected = tabulate(threads, [&](u32 i) { return expected[i] * 3 + expected[(i + 33) % threads]; });
  EXPECT_EQ(line.read(q), expected);
}

TEST_P(Textures, GeneratedLevelsAreAverages) {
  layered_texture<float, 2> image(q, {.width = 16, .height = 4, .layers = 2, .levels = all_levels, .writable = true});
  const std::vector<float> texels = random_texels<float>(128, 3);
  image.copy_from(q, texels);
  generate_levels(q, image);
  ASSERT_EQ(image.levels(), 5U);
  const auto mean = [&](u32 layer) { return std::accumulate(&texels[layer * 64], &texels[layer * 64] + 64, 0.0) / 64; };
  EXPECT_TRUE(compare(image.read(q, 4), tabulate(2, mean), {.absolute = 1e-4}));
}

TEST_P(Textures, CopyBoxesWithViewsOnTheHostAndOnTheDevice) {
  std::vector<u8> model = random_texels<u8>(7 * 6 * 5, 1), patch = random_texels<u8>(3 * 4 * 5, 2);
  const buffer<u8> on_device(q, patch);
  texture<unorm8, 3> volume(q, {.width = 7, .height = 6, .depth = 5}, model);
  const auto box_of_model = [&](std::size_t x, std::size_t y, std::size_t z) {
    return view(model, 5, 6, 7).slice(0, z, 2).slice(1, y, 3).slice(2, x, 4);
  };
  const auto inner = [](auto whole) { return whole.slice(0, 1, 2).slice(1, 1, 3).slice(2, 1, 4); };

  volume.copy_from(q, inner(view(patch, 3, 4, 5)), {.x = 3, .y = 1, .z = 2});
  q.copy(inner(view(patch, 3, 4, 5)), box_of_model(3, 1, 2));
  volume.copy_from(q, view(on_device, 2, 3, 4), {.y = 3});
  q.copy(view(patch, 2, 3, 4), box_of_model(0, 3, 0));
  EXPECT_EQ(volume.read(q), model);

  buffer<u8> fetched(q, patch);
  volume.copy_to(q, inner(view(fetched, 3, 4, 5)), {.x = 1, .y = 2, .z = 3});
  q.copy(box_of_model(1, 2, 3), inner(view(patch, 3, 4, 5)));
  EXPECT_EQ(q.read(fetched), patch);
}

TEST_P(Textures, CopyOneLayer) {
  layered_texture<i32, 1> lines(q, {.width = 3, .layers = 3}, std::vector{1, 2, 3, 4, 5, 6, 7, 8, 9});
  const std::vector pair{-1, -2};
  lines.copy_from(q, view(pair, 2), {.x = 1, .layer = 1});
  EXPECT_EQ(lines.read(q), (std::vector{1, 2, 3, 4, -1, -2, 7, 8, 9}));
}

struct Material {
  u32 offset;
  sampled_texture<u32, 2> map;
};

TEST_P(Textures, EachThreadMayChooseAmongTheHandlesInAStruct) {
  // On some devices only the writable one is in software.
  const std::array images{counting(q, 100), counting(q, 200, true), counting(q, 300)};
  const std::array materials{Material{1000, images[0].sampled(nearest)}, Material{2000, images[1].sampled(nearest)},
                             Material{3000, images[2].sampled(nearest)},
                             Material{4000, images[2].sampled({filter_mode::nearest, edge_mode::repeat})}};
  const auto got = tabulate_on_device(100, [materials](u32 i) {
    const Material& chosen = materials[scramble(i) % 4];
    return chosen.offset + chosen.map.sample({1.1F, 0.5F});
  });
  EXPECT_EQ(got, tabulate(100, [](u32 i) { return std::array<u32, 4>{1107, 2207, 3307, 4304}[scramble(i) % 4]; }));
}

TEST_P(Textures, HandlesMayBeInABuffer) {
  WEFT_SKIP_WITHOUT(stored_pointers);
  std::vector<texture<u32, 2>> images;
  const buffer<Material> materials(
      q, tabulate(50, [&](u32 i) { return Material{i, images.emplace_back(counting(q, i * 100)).sampled(nearest)}; }));
  const auto sample = [&] {
    return tabulate_on_device(200, [all = materials.data()](u32 i) {
      const Material& chosen = all[scramble(i) % 50];
      return i % 3 == 0 ? 0 : chosen.offset + chosen.map.sample({0.6F, 0.9F});
    });
  };
  if (GetParam().target() == target::opencl && GetParam().has(feature::texture_units)) {
    EXPECT_TRUE(throws(errc::kernel_failed, {"handle came from a buffer"}, sample));
    return;
  }
  EXPECT_EQ(sample(), tabulate(200, [](u32 i) { return i % 3 == 0 ? 0 : scramble(i) % 50 * 101 + 10; }));
}

TEST_P(Textures, StayValidForSubmittedWork) {
  buffer<u32> corners(q, 20);
  keep_busy(q, 1U << 16);
  for (u32 i = 0; i < 20; ++i) {
    auto image = counting(q, i, true);
    q.launch<add_one>(grid{1, {4, 3}}, image.writable());
    q.launch<copy_corner>(grid{1, 1}, image.view(), corners.data() + i);
  }
  EXPECT_EQ(q.read(corners), tabulate(20, [](u32 i) { return i + 12; }));
}

TEST_P(Textures, AGraphKeepsItsTextures) {
  buffer<u32> corner(q, 1), all(q, 12);
  auto image = counting(q, 0, true);
  const graph steps(q, [&] {
    q.launch<add_one>(grid{1, {4, 3}}, image.writable());
    q.launch<copy_corner>(grid{1, 1}, image.view(), corner);
    image.copy_to(q, view(all, 4, 3).transposed());
  });
  image = counting(q, 500, true);
  for (int run = 0; run < 3; ++run) steps.replay();
  EXPECT_EQ(q.read(corner), std::vector<u32>{14});
  EXPECT_EQ(q.read(all), tabulate(12, [](u32 i) { return i % 3 * 4 + i / 3 + 3; }));
}

TEST_P(Textures, TuningStoresOnlyOnce) {
  auto image = counting(q, 0, true);
  launch_fastest(q, {1}, candidate<add_one>(grid{1, {4, 3}}, image.writable()),
                 candidate<add_one>(grid{{2, 3}, 2}, image.writable()));
  EXPECT_EQ(image.read(q), tabulate(12, [](u32 i) { return i + 1; }));
}

TEST_P(Textures, ALaunchRefusesOneThatWasDestroyed) {
  buffer<u32> corner(q, 1);
  const auto stale = counting(q, 0).view();
  const errc code = q.device().target() == target::check ? errc::kernel_failed : errc::invalid_argument;
  EXPECT_TRUE(throws(code, {"destroyed"}, [&] { q.launch<copy_corner>(grid{1, 1}, stale, corner), q.wait(); }));
  EXPECT_TRUE(still_works(q));
}

TEST_P(Textures, ALaunchCannotStoreToALevelThatItSamples) {
  texture<float, 1> line(q, {.width = 4, .levels = 2, .writable = true}, std::vector<float>{1, 2, 3, 4});
  const auto blur = [&](sampled_texture<float, 1> from, texture_view<float, 1> to) {
    q.for_each(2, [=](std::size_t i) { to.store(i, from.sample(0.25F + static_cast<float>(i) / 2)); });
  };
  EXPECT_TRUE(throws(errc::invalid_argument, {"level 1 of one texture", "writable()", "sampled()"},
                     [&] { blur(line.sampled(), line.writable(1)); }));
  blur(line.sampled({}, 0), line.writable(1));
  EXPECT_EQ(line.read(q, 1), (std::vector{1.5F, 3.5F}));
}

TEST_P(Textures, AccessesOutsideDoNothingAndCheckReportsThem) {
  auto image = counting(q, 1, true);
  q.for_each(1, [texels = image.writable()](std::size_t) {
    texels.store({4, 0}, 99);
    texels.store({-1, 1}, 99);
    texels.store({std::size_t{1} << 32, 1}, 99);
    texels.store({0, 0}, texels.load({0, 3}));
  });
  if (q.device().target() == target::check) {
    EXPECT_TRUE(throws(errc::kernel_failed, {"a store is outside its texture", "texture_test.cpp"}, [&] { q.wait(); }));
  } else {
    EXPECT_EQ(image.read(q), tabulate(12, [](u32 i) { return i == 0 ? 0 : i + 1; }));
  }
}

TEST_P(Textures, CheckFindsUnwrittenTexels) {
  if (q.device().target() != target::check) GTEST_SKIP() << "only check tracks what has been written";
  texture<float, 1> line(q, {.width = 4});
  const std::vector<float> half_of_it{1, 2};
  line.copy_from(q, view(half_of_it, 2));
  const auto sample_at = [&](float u) {
    return tabulate_on_device(1, [u, smooth = line.sampled()](u32) { return smooth.sample(u); });
  };
  EXPECT_EQ(sample_at(0.375F), std::vector{2.0F});
  EXPECT_TRUE(throws(errc::kernel_failed, {"written", "texture_test.cpp"}, [&] { sample_at(0.4F); }));
}

TEST_P(Textures, BadRequestsAreRefused) {
  constexpr errc invalid = errc::invalid_argument;
  using Image = texture<u32, 2>;
  EXPECT_TRUE(throws(invalid, {"0 x 5", "at least 1"}, [&] { Image(q, {.width = 0, .height = 5}); }));
  EXPECT_TRUE(throws(invalid, {"1000000 x 1", "the limit on"}, [&] { Image(q, {.width = 1'000'000}); }));
  EXPECT_TRUE(throws(invalid, {"1 to 3 levels", "not 4"}, [&] { Image(q, {.width = 7, .levels = 4}); }));
  EXPECT_TRUE(throws(invalid, {"three dimensions"}, [&] { Image(q, {.depth = 2}); }));
  EXPECT_TRUE(throws(invalid, {"layered_texture"}, [&] { Image(q, {.layers = 2}); }));
  EXPECT_TRUE(throws(invalid, {"empty"}, [&] { Image().view(); }));
  EXPECT_THROW((texture<vec<float, 4>, 3>(q, {2048, 2048, 2048, 1, all_levels})), error);

  Image image = counting(q, 0);
  std::vector<u32> words(12);
  EXPECT_TRUE(throws(invalid, {".writable = true"}, [&] { image.writable(); }));
  EXPECT_TRUE(throws(invalid, {"integer texels cannot be blended"}, [&] { image.sampled(); }));
  EXPECT_TRUE(throws(invalid, {"no level 1"}, [&] { image.view(1); }));
  EXPECT_TRUE(throws(invalid, {"11 elements", "12 texels"}, [&] { image.copy_from(q, std::span(words).first(11)); }));
  EXPECT_TRUE(throws(invalid, {"4 texels from y = 0", "4 x 3", "last index is x"},
                     [&] { image.copy_from(q, view(words, 4, 3)); }));
  if (const std::optional<device> other = another_device())
    EXPECT_TRUE(throws(invalid, {"texture of " + std::string(q.device().name())}, [&] { image.read(queue(*other)); }));
  EXPECT_EQ(image.read(q), tabulate(12, [](u32 i) { return i; }));
}

}  // namespace
}  // namespace weft_test
