// The functions that read and write a surface. Their x counts bytes.
#pragma once
#pragma GCC system_header

#include "textures.hpp"

namespace weft::detail::cuda {

constexpr const char* boundary_names[] = {".zero ", ".clamp ", ".trap "};

constexpr const char* surface_type(unsigned bytes) {
  return bytes == 1 ? ".b8" : bytes == 2 ? ".b16" : bytes == 4 ? ".b32" : bytes == 8 ? ".v2.b32" : ".v4.b32";
}
constexpr const char* surface_words(unsigned bytes) {
  return bytes <= 4 ? "{%0}" : bytes == 8 ? "{%0,%1}" : "{%0,%1,%2,%3}";
}

template <geometry Shape, unsigned Bytes, int Boundary>
constexpr ptx_text surface_load_text{"suld.b.",
                                     geometry_names[Shape],
                                     surface_type(Bytes),
                                     boundary_names[Boundary],
                                     surface_words(Bytes),
                                     ", [%4, {",
                                     geometry_operands[Shape],
                                     "}];"};
template <geometry Shape, unsigned Bytes, int Boundary>
constexpr ptx_text surface_store_text{"sust.b.",
                                      geometry_names[Shape],
                                      surface_type(Bytes),
                                      boundary_names[Boundary],
                                      "[%4, {",
                                      geometry_operands[Shape],
                                      "}], ",
                                      surface_words(Bytes),
                                      ";"};

template <bool Stores, geometry Shape, int Boundary, class T>
void access_in_units(T& value, cudaSurfaceObject_t object, int layer, int x, int y, int z) {
  constexpr bool is_narrow = sizeof(T) < 4;
  std::conditional_t<is_narrow, unsigned short, unsigned> words[4] = {};
  if constexpr (Stores) {
    __builtin_memcpy(words, (const void*)&value, sizeof(T));
    ptx(surface_store_text<Shape, sizeof(T), Boundary>.letters,
        is_narrow ? "h,h,h,h,l,r,r,r,r,memory" : "r,r,r,r,l,r,r,r,r,memory", words[0], words[1], words[2], words[3],
        object, layer, x, y, z);
  } else {
    ptx(surface_load_text<Shape, sizeof(T), Boundary>.letters,
        is_narrow ? "=h,=h,=h,=h,l,r,r,r,r,memory" : "=r,=r,=r,=r,l,r,r,r,r,memory", words[0], words[1], words[2],
        words[3], object, layer, x, y, z);
    __builtin_memcpy((void*)&value, words, sizeof(T));
  }
}

template <bool Stores, geometry Shape, class T>
T access_surface(T value, cudaSurfaceObject_t object, cudaSurfaceBoundaryMode boundary, int layer, int x, int y = 0,
                 int z = 0) {
  static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "weft: an element of a surface has 1, 2, 4, 8 or 16 bytes");
  if (WEFT_CUDA_IS_NATIVE) {
    boundary == cudaBoundaryModeZero    ? access_in_units<Stores, Shape, 0>(value, object, layer, x, y, z)
    : boundary == cudaBoundaryModeClamp ? access_in_units<Stores, Shape, 1>(value, object, layer, x, y, z)
                                        : access_in_units<Stores, Shape, 2>(value, object, layer, x, y, z);
    return value;
  }
  const auto& surface = *(const abi::cuda_texture*)object;
  bool is_inside = true;
  const auto clamp = [&](int at, int last) {
    is_inside &= at >= 0 && at <= last;
    return at < 0 ? 0 : at > last ? last : at;
  };
  x = clamp(x, surface.size[0] * surface.channels * surface.channel_bytes - sizeof(T));
  y = clamp(y, surface.size[1] - 1);
  z = clamp(Shape == volume ? z : layer, surface.size[2] - 1);
  if (!is_inside && boundary == cudaBoundaryModeTrap) builtin::fail("an access is outside its surface", nullptr);
  if (!is_inside && boundary == cudaBoundaryModeZero) return T{};
  T* const element = (T*)(surface.texel(0, y, z) + x);
  if constexpr (Stores) *element = value;
  return Stores ? value : *element;
}

}  // namespace weft::detail::cuda

#define WEFT_CUDA_SURFACE(name, shape, parameters, ...)                                                               \
  template <class T>                                                                                                  \
  T name##read(cudaSurfaceObject_t surface, WEFT_CUDA_LIST parameters,                                                \
               cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap) {                                             \
    return weft::detail::cuda::access_surface<false, weft::detail::cuda::shape>(T{}, surface, boundary, __VA_ARGS__); \
  }                                                                                                                   \
  template <class T>                                                                                                  \
  void name##read(T* result, cudaSurfaceObject_t surface, WEFT_CUDA_LIST parameters,                                  \
                  cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap) {                                          \
    *result =                                                                                                         \
        weft::detail::cuda::access_surface<false, weft::detail::cuda::shape>(T{}, surface, boundary, __VA_ARGS__);    \
  }                                                                                                                   \
  template <class T>                                                                                                  \
  void name##write(T value, cudaSurfaceObject_t surface, WEFT_CUDA_LIST parameters,                                   \
                   cudaSurfaceBoundaryMode boundary = cudaBoundaryModeTrap) {                                         \
    weft::detail::cuda::access_surface<true, weft::detail::cuda::shape>(value, surface, boundary, __VA_ARGS__);       \
  }
WEFT_CUDA_SURFACE(surf1D, line, (int x), 0, x)
WEFT_CUDA_SURFACE(surf2D, plane, (int x, int y), 0, x, y)
WEFT_CUDA_SURFACE(surf3D, volume, (int x, int y, int z), 0, x, y, z)
WEFT_CUDA_SURFACE(surf1DLayered, line_layers, (int x, int layer), layer, x)
WEFT_CUDA_SURFACE(surf2DLayered, plane_layers, (int x, int y, int layer), layer, x, y)
#undef WEFT_CUDA_SURFACE
#undef WEFT_CUDA_LIST
