// The functions that sample a texture. An NVIDIA card uses its texture units, and any other device software.
#pragma once
#pragma GCC system_header

#include "../channel_descriptor.h"
#include "ptx_text.hpp"
#include "threads.hpp"

#include <weft/contract/cuda.hpp>

namespace weft::detail::cuda {

/// The shapes of textures and surfaces. `indexed` is linear memory, which is read by an integer.
enum geometry { indexed, line, plane, volume, line_layers, plane_layers, cube, cube_layers };

constexpr const char* geometry_names[] = {"1d", "1d", "2d", "3d", "a1d", "a2d", "cube", "acube"};
/// The coordinates of each geometry, where %5 is the layer or index and %6 to %8 are the position.
constexpr const char* geometry_operands[] = {"%5",    "%6",          "%6,%7",       "%6,%7,%8,%8",
                                             "%5,%6", "%5,%6,%7,%7", "%6,%7,%8,%8", "%5,%6,%7,%8"};
constexpr unsigned geometry_ranks[] = {1, 1, 2, 3, 1, 2, 2, 2};

template <geometry Shape, bool IsFloat>
constexpr ptx_text sample_text{"tex.",
                               geometry_names[Shape],
                               IsFloat ? ".v4.f32" : ".v4.u32",
                               Shape == indexed ? ".s32" : ".f32",
                               " {%0,%1,%2,%3}, [%4, {",
                               geometry_operands[Shape],
                               "}];"};

/// Returns one channel of a texel, as a `float` or as an integer of 32 bits.
template <class Value> Value read_channel(const abi::cuda_texture& texture, const char* texel, unsigned index) {
  if (index >= texture.channels) return 0;
  if (texture.channel_bytes == 4) return ((const Value*)texel)[index];
  const bool is_signed = texture.kind == cudaChannelFormatKindSigned;
  const unsigned unused = 32 - 8 * texture.channel_bytes;
  const unsigned bits =
      texture.channel_bytes == 2 ? ((const unsigned short*)texel)[index] : ((const unsigned char*)texel)[index];
  const int integer = is_signed ? (int)(bits << unused) >> unused : (int)bits;
  if constexpr (__is_integral(Value)) return integer;
  if (texture.kind == cudaChannelFormatKindFloat) return (float)__builtin_bit_cast(_Float16, (unsigned short)bits);
  return __builtin_fmaxf((float)integer / (float)(~0U >> (unused + is_signed)), -1);
}

/// The two texels along one axis that a sample blends. An index of -1 is the border.
struct neighbours {
  int index[2] = {};
  float share = 0;  ///< the weight of the second

  neighbours() = default;
  neighbours(const abi::cuda_texture& texture, unsigned axis, float position) {
    const int side = texture.size[axis], edge = texture.edges[axis];
    if (edge == cudaAddressModeWrap) position -= __builtin_floorf(position);
    if (edge == cudaAddressModeMirror) position = __builtin_fabsf(position - 2 * __builtin_rintf(position * 0.5F));
    if (texture.has_unit_coordinates) position *= (float)side;
    // The limits keep the conversion to an integer defined, for NaN too.
    position = __builtin_fminf(__builtin_fmaxf(position - (texture.blends ? 0.5F : 0), -1), (float)side);
    const float whole = __builtin_floorf(position);
    // CUDA's weights have eight bits after the point.
    if (texture.blends) share = __builtin_rintf((position - whole) * 256) * (1.0F / 256);
    for (int i = 0; i < 2; ++i) {
      const int at = (int)whole + i;
      const bool takes_last = (at < 0) == (edge == cudaAddressModeWrap && texture.blends);
      index[i] = (unsigned)at < (unsigned)side ? at : edge == cudaAddressModeBorder ? -1 : takes_last ? side - 1 : 0;
    }
  }
};

/// Turns a direction into a position on one of a cube's faces, and returns the face.
inline int project_on_cube(float& x, float& y, float z) {
  const float along_x = __builtin_fabsf(x), along_y = __builtin_fabsf(y), along_z = __builtin_fabsf(z);
  const int axis = along_z >= along_x && along_z >= along_y ? 2 : along_y >= along_x ? 1 : 0;
  const float major = axis == 0 ? x : axis == 1 ? y : z, sign = major < 0 ? -1 : 1;
  const float s = axis == 0 ? -sign * z : axis == 1 ? x : sign * x, t = axis == 1 ? sign * z : -y;
  x = (s / (sign * major) + 1) * 0.5F;
  y = (t / (sign * major) + 1) * 0.5F;
  return 2 * axis + (major < 0);
}

template <geometry Shape, unsigned Count, class Value>
void sample_in_software(const abi::cuda_texture& texture, int layer, float x, float y, float z, Value* sums) {
  if constexpr (Shape == indexed) {
    if ((unsigned)layer >= texture.size[0]) return;
    for (unsigned i = 0; i < Count; ++i) sums[i] = read_channel<Value>(texture, texture.texel(layer, 0, 0), i);
    return;
  }
  constexpr unsigned rank = geometry_ranks[Shape], faces = Shape >= cube ? 6 : 1;
  layer = layer < 0 ? 0 : (unsigned)layer >= texture.size[2] / faces ? texture.size[2] / faces - 1 : layer;
  if constexpr (Shape >= cube) layer = 6 * layer + project_on_cube(x, y, z);
  const neighbours across(texture, 0, x), down = rank >= 2 ? neighbours(texture, 1, y) : neighbours(),
                                          deep = rank == 3 ? neighbours(texture, 2, z) : neighbours();
  const unsigned corners = !__is_integral(Value) && texture.blends ? 1 << rank : 1;
#pragma unroll 1
  for (unsigned corner = 0; corner < corners; ++corner) {
    float weight = 1;
    const auto choose = [&](const neighbours& along, unsigned bit) {
      weight *= corner & bit ? along.share : 1 - along.share;
      return corner & bit ? along.index[1] : along.index[0];
    };
    const int i = choose(across, 1), j = choose(down, 2), k = rank == 3 ? choose(deep, 4) : layer;
    // A texel with no weight may be infinite, or never written.
    if (weight == 0) continue;
    for (unsigned channel = 0; channel < Count; ++channel) {
      const Value found = (i | j | k) < 0 ? __builtin_bit_cast(Value, texture.border[channel])
                                          : read_channel<Value>(texture, texture.texel(i, j, k), channel);
      sums[channel] = corners == 1 ? found : sums[channel] + (Value)(weight * found);
    }
  }
}

template <geometry Shape, class T> T sample(cudaTextureObject_t object, int layer, float x, float y = 0, float z = 0) {
  using channel = typename channels_of<T>::type;
  constexpr unsigned count = channels_of<T>::count;
  static_assert(sizeof(channel) <= 4 && count != 3, "weft: a texel has 1, 2 or 4 channels of at most 32 bits");
  constexpr bool is_float = !__is_integral(channel);
  std::conditional_t<is_float, float, int> values[4] = {};
  if (WEFT_CUDA_IS_NATIVE) {
    ptx(sample_text<Shape, is_float>.letters, is_float ? "=f,=f,=f,=f,l,r,f,f,f,pure" : "=r,=r,=r,=r,l,r,f,f,f,pure",
        values[0], values[1], values[2], values[3], object, layer, x, y, z);
  } else {
    sample_in_software<Shape, count>(*(const abi::cuda_texture*)object, layer, x, y, z, values);
  }
  channel narrowed[count];
  for (unsigned i = 0; i < count; ++i) narrowed[i] = (channel)values[i];
  return __builtin_bit_cast(T, narrowed);
}

}  // namespace weft::detail::cuda

#define WEFT_CUDA_LIST(...) __VA_ARGS__
#define WEFT_CUDA_SAMPLE(name, shape, parameters, ...)                                              \
  template <class T> T name(cudaTextureObject_t texture, WEFT_CUDA_LIST parameters) {               \
    return weft::detail::cuda::sample<weft::detail::cuda::shape, T>(texture, __VA_ARGS__);          \
  }                                                                                                 \
  template <class T> void name(T* result, cudaTextureObject_t texture, WEFT_CUDA_LIST parameters) { \
    *result = weft::detail::cuda::sample<weft::detail::cuda::shape, T>(texture, __VA_ARGS__);       \
  }
WEFT_CUDA_SAMPLE(tex1Dfetch, indexed, (int index), index, 0)
WEFT_CUDA_SAMPLE(tex1D, line, (float x), 0, x)
WEFT_CUDA_SAMPLE(tex2D, plane, (float x, float y), 0, x, y)
WEFT_CUDA_SAMPLE(tex3D, volume, (float x, float y, float z), 0, x, y, z)
WEFT_CUDA_SAMPLE(tex1DLayered, line_layers, (float x, int layer), layer, x)
WEFT_CUDA_SAMPLE(tex2DLayered, plane_layers, (float x, float y, int layer), layer, x, y)
WEFT_CUDA_SAMPLE(texCubemap, cube, (float x, float y, float z), 0, x, y, z)
WEFT_CUDA_SAMPLE(texCubemapLayered, cube_layers, (float x, float y, float z, int layer), layer, x, y, z)
#undef WEFT_CUDA_SAMPLE
