// The functions that ISPC and OpenCL C can both say. Each defines Vec3, vec3, u32, UNIFORM, POINTER_TO and OWN first.

inline float normal_cdf(float x) {
  const float t = 1.0f / (1.0f + 0.2316419f * fabs(x));
  const float series =
      t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
  const float tail = 0.39894228f * exp(-0.5f * x * x) * series;
  return x > 0.0f ? 1.0f - tail : tail;
}

// The rest is examples/path_tracer/tracer.hpp, with its structures as arrays of floats.

#define DIFFUSE 0
#define METAL 1
#define GLASS 2
#define LIGHT 3
#define SPHERE_FLOATS 9
#define MIN_DISTANCE 2e-3f
#define MAX_DISTANCE 1e3f
#define VEC3_AT(floats, at) vec3((floats)[at], (floats)[(at) + 1], (floats)[(at) + 2])

typedef struct {
  float floats[14];  // eye, right, up, focus, pixel size and lens radius
  u32 width, height;
} Camera;

inline float dot3(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 unit(Vec3 v) { return (1.0f / sqrt(dot3(v, v))) * v; }
inline Vec3 reflected(Vec3 direction, Vec3 normal) { return direction - (2.0f * dot3(direction, normal)) * normal; }

inline u32 scramble(u32 bits) {
  bits = (bits ^ (bits >> 16)) * 0x85ebca6bu;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
  return bits ^ (bits >> 16);
}

inline float draw(OWN(u32) state) {
  *state += 0x9e3779b9u;
  return (float)(int)(scramble(*state) >> 8) * (1.0f / 16777216.0f);
}

inline Vec3 on_circle(float radius, OWN(u32) state) {
  const float angle = 6.2831853f * draw(state);
  return vec3(radius * cos(angle), radius * sin(angle), 0.0f);
}

inline float distance_to(POINTER_TO(const float) sphere, Vec3 origin, Vec3 direction) {
  const Vec3 to_center = VEC3_AT(sphere, 0) - origin;
  const float closest = dot3(to_center, direction);
  const Vec3 gap = to_center - closest * direction;
  const float half_chord_squared = sphere[3] * sphere[3] - dot3(gap, gap);
  float found = MAX_DISTANCE;
  if (half_chord_squared >= 0.0f) {
    const float half_chord = sqrt(half_chord_squared);
    if (closest + half_chord > MIN_DISTANCE) found = closest + half_chord;
    if (closest - half_chord > MIN_DISTANCE) found = closest - half_chord;
  }
  return found;
}

inline Vec3 through_glass(Vec3 direction, Vec3 normal, OWN(u32) state) {
  float ratio = 1.0f / 1.5f;
  if (dot3(direction, normal) >= 0.0f) {
    normal = -1.0f * normal;
    ratio = 1.5f;
  }
  const float cos_in = -dot3(direction, normal);
  const float grazing = 1.0f - cos_in;
  const float cos_out_squared = 1.0f - ratio * ratio * (1.0f - cos_in * cos_in);
  const float reflectance = 0.04f + 0.96f * grazing * grazing * grazing * grazing * grazing;
  Vec3 next = reflected(direction, normal);
  if (cos_out_squared >= 0.0f) {
    if (draw(state) >= reflectance) next = ratio * direction + (ratio * cos_in - sqrt(cos_out_squared)) * normal;
  }
  return next;
}

inline Vec3 radiance(POINTER_TO(const float) spheres, UNIFORM int count, Vec3 origin, Vec3 direction, OWN(u32) state) {
  Vec3 tint = vec3(1.0f, 1.0f, 1.0f), light = vec3(0.0f, 0.0f, 0.0f);
  for (int bounce = 0; bounce < 10; ++bounce) {
    float nearest = MAX_DISTANCE;
    if (direction.y < 0.0f) nearest = min(-origin.y / direction.y, MAX_DISTANCE);
    int struck = -1;
    for (UNIFORM int i = 0; i < count * SPHERE_FLOATS; i += SPHERE_FLOATS) {
      const float found = distance_to(spheres + i, origin, direction);
      if (found < nearest) {
        nearest = found;
        struck = i;
      }
    }
    origin = origin + nearest * direction;
    Vec3 normal = vec3(0.0f, 1.0f, 0.0f), color = vec3(0.55f, 0.54f, 0.52f);
    int surface = DIFFUSE;
    float roughness = 0.0f;
    if (struck >= 0) {
      normal = (1.0f / spheres[struck + 3]) * (origin - VEC3_AT(spheres, struck));
      surface = as_int(spheres[struck + 4]);
      color = VEC3_AT(spheres, struck + 5);
      roughness = spheres[struck + 8];
    } else if (nearest < MAX_DISTANCE) {
      if (((int)(floor(origin.x) + floor(origin.z)) & 1) != 0) color = vec3(0.3f, 0.31f, 0.35f);
    } else {
      const Vec3 low = vec3(1.1f, 0.62f, 0.36f);
      color = low + min(1.0f, 1.5f * sqrt(fabs(direction.y))) * (vec3(0.1f, 0.19f, 0.42f) - low);
      surface = LIGHT;
    }
    tint = tint * color;
    if (surface == LIGHT) {
      light = tint;
      break;
    }
    if (surface == GLASS) {
      direction = through_glass(direction, normal, state);
    } else {
      const float z = 2.0f * draw(state) - 1.0f;
      const Vec3 jitter = on_circle(sqrt(1.0f - z * z), state) + vec3(0.0f, 0.0f, z);
      if (surface == METAL) {
        direction = reflected(direction, normal) + roughness * jitter;
      } else {
        direction = normal + 0.999f * jitter;
      }
    }
    direction = unit(direction);
  }
  return light;
}

inline Vec3 trace_pixel(UNIFORM Camera camera, POINTER_TO(const float) spheres, UNIFORM int count, u32 pixel,
                        UNIFORM u32 samples) {
  const Vec3 right = VEC3_AT(camera.floats, 3), up = VEC3_AT(camera.floats, 6);
  const int row = pixel / camera.width;
  const int column = pixel - row * camera.width;
  Vec3 sum = vec3(0.0f, 0.0f, 0.0f);
  for (UNIFORM u32 sample = 0; sample < samples; ++sample) {
    u32 state = scramble(scramble(pixel + 1) + sample);
    const float x = column + draw(&state) - 0.5f * camera.width;
    const float y = 0.5f * camera.height - row - draw(&state);
    const Vec3 target = VEC3_AT(camera.floats, 9) + camera.floats[12] * (x * right + y * up);
    const float radius = sqrt(draw(&state));
    const Vec3 lens = camera.floats[13] * on_circle(radius, &state);
    const Vec3 origin = VEC3_AT(camera.floats, 0) + lens.x * right + lens.y * up;
    sum = sum + radiance(spheres, count, origin, unit(target - origin), &state);
  }
  return (1.0f / samples) * sum;
}
