// The path tracer. It is plain C++ and knows nothing of Weft: kernels and the host call the same functions.
#pragma once

#include "random.hpp"
#include "vec3.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

namespace tracer {

enum class Surface : std::uint32_t { diffuse, metal, glass, light };

struct Material {
  Surface surface;
  Vec3 color;           ///< what it reflects, or for a light what it emits
  float roughness = 0;  ///< of metal; 0 is a mirror
};

struct Sphere {
  Vec3 center;
  float radius;
  Material material;
};

struct Camera {
  Vec3 eye;
  Vec3 right, up;    ///< unit vectors
  Vec3 focus;        ///< the middle of the picture, in the plane that is sharp
  float pixel_size;  ///< in that plane
  float lens_radius;
  std::uint32_t width, height;
};

/// Spheres on a tiled floor at y = 0, under an evening sky.
struct Scene {
  Camera camera;
  std::span<const Sphere> spheres;
};

struct Ray {
  Vec3 origin;
  Vec3 direction;  ///< of length 1
};

struct Hit {
  Vec3 point;
  Vec3 normal;  ///< points outwards
  Material material;
};

constexpr int max_bounces = 10;
constexpr float glass_index = 1.5f;
/// Anything nearer is the surface that the ray has just left, met again by rounding.
constexpr float min_distance = 2e-3f;
constexpr float max_distance = 1e3f;

/// `max_distance` if the ray misses.
inline float distance_to(const Sphere& sphere, const Ray& ray) {
  const Vec3 to_center = sphere.center - ray.origin;
  const float closest = dot(to_center, ray.direction);
  const Vec3 gap = to_center - closest * ray.direction;
  const float half_chord_squared = sphere.radius * sphere.radius - dot(gap, gap);
  if (half_chord_squared < 0) return max_distance;
  const float half_chord = std::sqrt(half_chord_squared);
  if (closest - half_chord > min_distance) return closest - half_chord;
  return closest + half_chord > min_distance ? closest + half_chord : max_distance;
}

inline Material floor_at(Vec3 point) {
  const bool dark = static_cast<int>(std::floor(point.x) + std::floor(point.z)) % 2 != 0;
  return {Surface::diffuse, dark ? Vec3{0.3f, 0.31f, 0.35f} : Vec3{0.55f, 0.54f, 0.52f}};
}

inline Vec3 sky(Vec3 direction) {
  return mix({1.1f, 0.62f, 0.36f}, {0.1f, 0.19f, 0.42f}, std::min(1.f, 1.5f * std::sqrt(std::abs(direction.y))));
}

/// What the ray meets first. The sky counts as a light.
inline Hit first_hit(std::span<const Sphere> spheres, const Ray& ray) {
  float nearest = ray.direction.y < 0 ? std::min(-ray.origin.y / ray.direction.y, float{max_distance}) : max_distance;
  const Sphere* struck = nullptr;
  for (const Sphere& sphere : spheres) {
    const float distance = distance_to(sphere, ray);
    if (distance < nearest) {
      nearest = distance;
      struck = &sphere;
    }
  }
  const Vec3 point = ray.origin + nearest * ray.direction;
  if (struck != nullptr) return {point, (point - struck->center) / struck->radius, struck->material};
  if (nearest < max_distance) return {point, {0, 1, 0}, floor_at(point)};
  return {point, -ray.direction, {Surface::light, sky(ray.direction)}};
}

/// Refracts by Snell's law, or reflects as often as Schlick's approximation says.
inline Vec3 through_glass(Vec3 direction, Vec3 outwards, Random& random) {
  const bool entering = dot(direction, outwards) < 0;
  const Vec3 normal = entering ? outwards : -outwards;
  const float ratio = entering ? 1 / glass_index : glass_index;
  const float cos_in = -dot(direction, normal);
  const float cos_out_squared = 1 - ratio * ratio * (1 - cos_in * cos_in);

  constexpr float head_on = (glass_index - 1) * (glass_index - 1) / ((glass_index + 1) * (glass_index + 1));
  const float grazing = 1 - cos_in;
  const float reflectance = head_on + (1 - head_on) * grazing * grazing * grazing * grazing * grazing;
  if (cos_out_squared < 0 || uniform(random) < reflectance) return reflect(direction, normal);
  return ratio * direction + (ratio * cos_in - std::sqrt(cos_out_squared)) * normal;
}

/// Where a ray goes next. Not of length 1.
inline Vec3 scatter(Vec3 direction, const Hit& hit, Random& random) {
  if (hit.material.surface == Surface::glass) return through_glass(direction, hit.normal, random);
  const Vec3 jitter = on_unit_sphere(random);
  if (hit.material.surface == Surface::metal) return reflect(direction, hit.normal) + hit.material.roughness * jitter;
  return hit.normal + 0.999f * jitter;  // Just short of 1, so that the two never cancel.
}

/// The light that arrives along one random path.
inline Vec3 radiance(std::span<const Sphere> spheres, Ray ray, Random& random) {
  Vec3 tint{1, 1, 1};
  for (int bounce = 0; bounce < max_bounces; ++bounce) {
    const Hit hit = first_hit(spheres, ray);
    tint *= hit.material.color;
    if (hit.material.surface == Surface::light) return tint;
    ray = {hit.point, normalize(scatter(ray.direction, hit, random))};
  }
  return {0, 0, 0};
}

/// From a random point of the lens through a random point of the pixel.
inline Ray camera_ray(const Camera& camera, std::uint32_t pixel, Random& random) {
  const std::uint32_t column = pixel % camera.width, row = pixel / camera.width;
  const float x = column + uniform(random) - 0.5f * camera.width;
  const float y = 0.5f * camera.height - row - uniform(random);
  const Vec3 target = camera.focus + camera.pixel_size * (x * camera.right + y * camera.up);
  const Vec3 lens = camera.lens_radius * in_unit_disc(random);
  const Vec3 origin = camera.eye + lens.x * camera.right + lens.y * camera.up;
  return {origin, normalize(target - origin)};
}

/// The sum of a pixel's samples from `first` up to, but not including, `last`.
inline Vec3 sum_of_samples(const Scene& scene, std::uint32_t pixel, std::uint32_t first, std::uint32_t last) {
  Vec3 sum{0, 0, 0};
  for (std::uint32_t sample = first; sample < last; ++sample) {
    Random random = seeded(pixel, sample);
    const Ray ray = camera_ray(scene.camera, pixel, random);
    sum += radiance(scene.spheres, ray, random);
  }
  return sum;
}

}  // namespace tracer
