#include "host_check.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <random>
#include <vector>

namespace tracer {
namespace {

/// Three estimates of one pixel.
struct Estimates {
  Vec3 device;
  Vec3 host;
  Vec3 reseeded;  ///< the host's again, from other random numbers: its distance from `host` is pure noise
};

/// By Hoeffding's inequality, terms with random signs sum to more than this many times the root of
/// their summed squares with a probability below 4e-6, whatever their sizes. Bright paths are rare
/// and large, so a test that assumed a normal distribution would not do.
constexpr double limit = 5;

std::vector<std::uint32_t> choose_pixels(std::size_t total, std::uint32_t samples) {
  constexpr std::size_t path_budget = 1 << 20, fewest = 256;
  std::vector<std::uint32_t> all(total), chosen;
  std::iota(all.begin(), all.end(), 0U);
  std::ranges::sample(all, std::back_inserter(chosen), std::max(fewest, path_budget / samples), std::mt19937(1));
  return chosen;
}

/// Zero for what rounding alone explains, whose sign need not be random.
double deviation(float value, float host) { return std::abs(value - host) <= 1e-3f * host ? 0 : value - host; }

/// The device must be neither brighter nor darker overall, nor further from the host than noise is
/// in clearly more than half of the pixels.
bool channel_agrees(std::span<const Estimates> pixels, float Vec3::* channel) {
  double sum = 0, sum_of_squares = 0, above_noise = 0, below_noise = 0;
  for (const Estimates& pixel : pixels) {
    const double error = deviation(pixel.device.*channel, pixel.host.*channel);
    const double noise = deviation(pixel.reseeded.*channel, pixel.host.*channel);
    if (!std::isfinite(error)) return false;
    sum += error;
    sum_of_squares += error * error;
    if (std::abs(error) > std::abs(noise)) ++above_noise;
    if (std::abs(error) < std::abs(noise)) ++below_noise;
  }
  return std::abs(sum) <= limit * std::sqrt(sum_of_squares) &&
         above_noise - below_noise <= limit * std::sqrt(above_noise + below_noise);
}

}  // namespace

HostCheck check_on_host(const Scene& scene, std::uint32_t samples, std::span<const Vec3> picture) {
  const std::vector<std::uint32_t> chosen = choose_pixels(picture.size(), samples);
  std::vector<Estimates> estimates;
  estimates.reserve(chosen.size());

  const auto start = std::chrono::steady_clock::now();
  for (const std::uint32_t pixel : chosen)
    estimates.push_back({.device = picture[pixel],
                         .host = sum_of_samples(scene, pixel, 0, samples) / samples,
                         .reseeded = sum_of_samples(scene, pixel, samples, 2 * samples) / samples});
  const std::chrono::duration<double> twice_each = std::chrono::steady_clock::now() - start;

  return {.pixels = chosen.size(),
          .whole_picture = twice_each / 2 / chosen.size() * picture.size(),
          .agrees = channel_agrees(estimates, &Vec3::x) && channel_agrees(estimates, &Vec3::y) &&
                    channel_agrees(estimates, &Vec3::z)};
}

}  // namespace tracer
