// A rotated image and a volume's ray march, beside the same kernels under nvcc with texture objects.
#include "peer_library.hpp"
#include "textures/workloads.hpp"
#include "time_in_turn.hpp"
#include "volume/cloud.hpp"

#include <cstdio>

namespace bench {
namespace {

using Colour = weft::vec<weft::unorm8, 4>;

constexpr std::array<std::array<std::uint32_t, 2>, 5> group_sizes{{{8, 8}, {16, 8}, {16, 16}, {32, 8}, {64, 4}}};

struct DeviceTextures {
  weft::sampled_texture<Colour, 2> picture;
  weft::sampled_texture<weft::unorm8, 3> cloud;
  weft::sampled_texture<weft::vec<float, 4>, 1> colours;

  volume::Rgba image(float u, float v) const { return std::bit_cast<volume::Rgba>(picture.sample({u, v})); }
  float density(float x, float y, float z) const { return cloud.sample({x, y, z}); }
  volume::Rgba palette(float gas) const { return std::bit_cast<volume::Rgba>(colours.sample(gas)); }
};

template <TextureWorkload Which> void shade(DeviceTextures from, TextureJob job, float pixel) {
  const auto column = static_cast<std::uint32_t>(weft::global_id().x),
             row = static_cast<std::uint32_t>(weft::global_id().y);
  job.pixels[row * job.side + column] = pixel_at<Which>(from, column, row, pixel, job.step);
}

/// The reference that both sides are checked against.
struct HostTextures : TextureData {
  template <std::size_t Channels, class T, std::size_t Rank>
  static auto blend(const T* texels, std::uint32_t count, std::array<float, Rank> position, bool repeats) {
    const auto side = static_cast<int>(count);
    std::array<float, Channels> sum{};
    for (int corner = 0; corner < 1 << Rank; ++corner) {
      double weight = std::is_integral_v<T> ? 1.0 / 255 : 1;
      std::size_t index = 0;
      for (std::size_t axis = Rank; axis-- > 0;) {
        const double x = double{position[axis]} * side - 0.5, fraction = x - std::floor(x);
        const int step = corner >> axis & 1, at = static_cast<int>(std::floor(x)) + step;
        weight *= step != 0 ? fraction : 1 - fraction;
        index = index * side + (repeats ? (at + side) % side : std::clamp(at, 0, side - 1));
      }
      for (std::size_t i = 0; i < Channels; ++i) sum[i] += static_cast<float>(weight * texels[index * Channels + i]);
    }
    return sum;
  }

  volume::Rgba image(float u, float v) const {
    return std::bit_cast<volume::Rgba>(blend<4>(TextureData::image, image_side, std::array{u, v}, true));
  }
  float density(float x, float y, float z) const { return blend<1>(cloud, cloud_side, std::array{x, y, z}, false)[0]; }
  volume::Rgba palette(float gas) const {
    return std::bit_cast<volume::Rgba>(blend<4>(TextureData::palette, palette_size, std::array{gas}, false));
  }
};

/// Weft or its peer.
struct Side {
  weft::queue q;
  std::function<void(const TextureJob&)> launch;
  std::function<void()> wait;
};

template <TextureWorkload Which>
void check(const std::vector<std::uint32_t>& pixels, const TextureJob& job, const HostTextures& host) {
  constexpr int allowed = 4;  // of 255, for weights of 8 bits
  for (std::size_t i = 0; i < pixels.size(); i += pixels.size() / 4000 | 1) {
    const std::uint32_t expected =
        pixel_at<Which>(host, i % job.side, i / job.side, 1.0F / static_cast<float>(job.side), job.step);
    for (int shift = 0; shift < 32; shift += 8)
      if (std::abs(static_cast<int>(pixels[i] >> shift & 255) - static_cast<int>(expected >> shift & 255)) > allowed)
        throw std::runtime_error("pixel " + std::to_string(i) + " is wrong");
  }
}

template <TextureWorkload Which>
void compare(const char* name, std::uint32_t side, int launches, float step, const HostTextures& host,
             std::span<Side> sides) {
  std::vector<weft::buffer<std::uint32_t>> outputs;
  std::vector<std::function<void()>> fastest;
  std::vector<TextureJob> jobs;
  for (Side& each : sides) {
    std::uint32_t* const pixels = outputs.emplace_back(each.q, std::size_t{side} * side).data();
    const auto job_for = [&](int way) {
      return TextureJob{Which, pixels, side, group_sizes[way][0], group_sizes[way][1], step};
    };
    const auto batch_of = [&](TextureJob job) {
      return [&each, job, launches] {
        for (int i = 0; i < launches; ++i) each.launch(job);
        each.wait();
      };
    };
    std::vector<std::function<void()>> ways;
    ways.reserve(group_sizes.size());
    for (std::size_t way = 0; way < group_sizes.size(); ++way)
      ways.emplace_back(batch_of(job_for(static_cast<int>(way))));
    const std::vector<double> times = time_in_turn(ways);
    jobs.push_back(job_for(static_cast<int>(std::ranges::min_element(times) - times.begin())));
    // The first launch after another API's pays for a switch of contexts, so each side runs twice in a row.
    fastest.insert(fastest.end(), 2, batch_of(jobs.back()));
    each.q.fill(outputs.back(), 0x55555555U);
    each.q.wait();
  }
  const std::vector<double> times = time_in_turn(fastest);
  std::printf("%-16s", name);
  for (std::size_t i = 0; i < sides.size(); ++i) {
    check<Which>(sides[i].q.read(outputs[i]), jobs[i], host);
    std::printf(" %10.3f %4u x %-2u", 1e3 * times[2 * i + 1] / launches, jobs[i].group_width, jobs[i].group_height);
  }
  if (sides.size() == 2) std::printf(" %8.2f", times[3] / times[1]);
  std::puts("");
}

void run() {
  const weft::queue q;
  const bool is_large = q.device().limits().compute_units >= 32;
  const std::uint32_t image_side = is_large ? 8192 : 1024, cloud_side = is_large ? 512 : 96;
  const float step = 1.0F / static_cast<float>(cloud_side);

  std::vector<weft::vec<std::uint8_t, 4>> noise(std::size_t{image_side} * image_side);
  std::ranges::generate(noise, [random = std::mt19937(1)]() mutable {
    return std::bit_cast<weft::vec<std::uint8_t, 4>>(static_cast<std::uint32_t>(random()));
  });
  const weft::texture<Colour, 2> picture(q, {.width = image_side, .height = image_side}, noise);
  const std::vector<std::uint8_t> voxels = volume::make_cloud(q, cloud_side).read(q);
  const volume::Density cloud(q, {.width = cloud_side, .height = cloud_side, .depth = cloud_side}, voxels);
  const volume::Palette palette = volume::make_palette(q, step);
  const auto colours = palette.read(q);
  const HostTextures host{
      {noise[0].elements, voxels.data(), colours[0].elements, image_side, cloud_side, palette.width()}};

  const DeviceTextures textures{picture.sampled({.edge = weft::edge_mode::repeat}), cloud.sampled(), palette.sampled()};
  const auto launch = [&](const TextureJob& job) {
    const weft::grid grid{{job.side / job.group_width, job.side / job.group_height},
                          {job.group_width, job.group_height}};
    const float pixel = 1.0F / static_cast<float>(job.side);
    job.workload == TextureWorkload::rotation ? q.launch<shade<TextureWorkload::rotation>>(grid, textures, job, pixel)
                                              : q.launch<shade<TextureWorkload::ray_march>>(grid, textures, job, pixel);
  };
  std::vector<Side> sides{{q, launch, [&] { q.wait(); }}};
  if (const auto peer =
          q.device().target() != weft::target::cpu ? PeerLibrary::open(q, "", "textures") : std::nullopt) {
    peer->function<TextureData>("bench_peer_prepare")(host);
    sides.push_back({peer->q, peer->function<TextureJob>("bench_peer_run"), peer->function<>("bench_peer_wait")});
  }

  std::printf("%s (%s)\n%-16s %10s %9s %10s %9s %8s\n", q.device().name().c_str(), q.device().model().c_str(), "",
              "Weft, ms", "group", "nvcc, ms", "group", "speed");
  compare<TextureWorkload::rotation>("rotated image", image_side, is_large ? 20 : 1, step, host, sides);
  compare<TextureWorkload::ray_march>("ray march", is_large ? 2048 : 256, is_large ? 2 : 1, step, host, sides);
}

}  // namespace
}  // namespace bench

int main() try { bench::run(); } catch (const std::exception& problem) {
  std::fprintf(stderr, "bench_textures: %s\n", problem.what());
  return 1;
}
