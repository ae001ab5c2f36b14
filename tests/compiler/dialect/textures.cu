// Arrays, textures and surfaces.
// RUN: %cuda %s -o %t && %on_each_device %t
#include "cuda_checks.h"

#include <numeric>

template <class T> cudaArray_t array_with(std::vector<T> texels, cudaExtent extent, unsigned flags = 0) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
  cudaArray_t array;
  SUCCEEDS(cudaMalloc3DArray(&array, &format, extent, flags));
  cudaMemcpy3DParms copy = {};
  copy.extent = {extent.width, extent.height != 0 ? extent.height : 1, extent.depth != 0 ? extent.depth : 1};
  copy.srcPtr = make_cudaPitchedPtr(texels.data(), extent.width * sizeof(T), extent.width, copy.extent.height);
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  SUCCEEDS(cudaMemcpy3D(&copy));
  return array;
}

std::vector<float> counting(int count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 0.F);
  return values;
}

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource = {};
  resource.res.array.array = array;
  return resource;
}

cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureFilterMode filter = cudaFilterModePoint,
                               cudaTextureAddressMode edge = cudaAddressModeClamp, bool has_unit_coordinates = false,
                               cudaTextureReadMode reading = cudaReadModeElementType) {
  cudaTextureDesc sampler = {};
  sampler.addressMode[0] = sampler.addressMode[1] = sampler.addressMode[2] = edge;
  sampler.filterMode = filter;
  sampler.readMode = reading;
  sampler.normalizedCoords = has_unit_coordinates;
  sampler.borderColor[0] = 100;
  cudaTextureObject_t texture;
  SUCCEEDS(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  return texture;
}

struct Textures {
  cudaTextureObject_t point, blended, wrapped, mirrored, bordered, line, volume, layers, cube, fractions, linear,
      pitched;
};

__global__ void sample(int* failed, Textures t) {
  HOLDS(tex2D<float>(t.point, 1, 1) == 5 && tex2D<float>(t.point, 1.99F, 0.5F) == 1);
  HOLDS(tex2D<float>(t.point, -3, 9) == 4);
  HOLDS(tex2D<float>(t.blended, 1, 1) == 2.5F && tex2D<float>(t.blended, 0.501F, 0.5F) == 0);
  HOLDS(tex2D<float>(t.wrapped, 1, 0.25F) == 1.5F && tex2D<float>(t.wrapped, -0.625F, 1.75F) == 5);
  HOLDS(tex2D<float>(t.mirrored, 1.1F, 0.1F) == 3 && tex2D<float>(t.mirrored, -0.3F, 0.1F) == 1);
  HOLDS(tex2D<float>(t.bordered, 4, 0.5F) == 51.5F && tex2D<float>(t.bordered, 9, 9) == 100);
  HOLDS(tex1D<float>(t.line, 2.25F) == 1.75F);
  HOLDS(tex3D<float>(t.volume, 1, 1, 1) == 3.5F);
  HOLDS(tex2DLayered<float>(t.layers, 1, 1, 2) == 11 && tex2DLayered<float>(t.layers, 0, 0, 7) == 8);
  HOLDS(texCubemap<float>(t.cube, 1, 0.5F, -0.5F) == 1 && texCubemap<float>(t.cube, -1, -0.5F, -0.5F) == 6);
  HOLDS(texCubemap<float>(t.cube, 0.5F, 1, -0.5F) == 9 && texCubemap<float>(t.cube, 0.5F, -1, -0.5F) == 15);
  HOLDS(texCubemap<float>(t.cube, 0.5F, 0.5F, 1) == 17 && texCubemap<float>(t.cube, 0.5F, 0.5F, -1) == 20);
  const float2 fraction = tex1D<float2>(t.fractions, 0);
  HOLDS(fraction.x == -1 && fraction.y == 1);
  const short4 fetched = tex1Dfetch<short4>(t.linear, 1);
  HOLDS(fetched.x == -5 && fetched.w == 8 && tex1Dfetch<short4>(t.linear, 2).x == 0);
  HOLDS(tex2D<float>(t.pitched, 9, 1) == 10);
}

void test_sampling() {
  const cudaResourceDesc plane = resource_of(array_with(counting(8), {4, 2, 0}));
  const DeviceArray<short> shorts({1, 2, 3, 4, -5, 6, 7, 8});
  const DeviceArray<float> rows(counting(16));
  cudaResourceDesc linear = {cudaResourceTypeLinear}, pitched = {cudaResourceTypePitch2D};
  linear.res.linear = {shorts.data(), cudaCreateChannelDesc<short4>(), 16};
  pitched.res.pitch2D = {rows.data(), cudaCreateChannelDesc<float>(), 3, 2, 32};
  const Textures textures{texture_of(plane),
                          texture_of(plane, cudaFilterModeLinear),
                          texture_of(plane, cudaFilterModeLinear, cudaAddressModeWrap, true),
                          texture_of(plane, cudaFilterModePoint, cudaAddressModeMirror, true),
                          texture_of(plane, cudaFilterModeLinear, cudaAddressModeBorder),
                          texture_of(resource_of(array_with(counting(4), {4, 0, 0})), cudaFilterModeLinear),
                          texture_of(resource_of(array_with(counting(8), {2, 2, 2})), cudaFilterModeLinear),
                          texture_of(resource_of(array_with(counting(12), {2, 2, 3}, cudaArrayLayered))),
                          texture_of(resource_of(array_with(counting(24), {2, 2, 6}, cudaArrayCubemap)),
                                     cudaFilterModePoint, cudaAddressModeClamp, true),
                          texture_of(resource_of(array_with<char2>({{-128, 127}}, {1, 0, 0})), cudaFilterModePoint,
                                     cudaAddressModeClamp, false, cudaReadModeNormalizedFloat),
                          texture_of(linear),
                          texture_of(pitched)};
  const DeviceArray<int> failed(1);
  sample<<<1, 1>>>(failed, textures);
  expect(failed.read()[0] == 0, "the kernel's condition", failed.read()[0]);
  SUCCEEDS(cudaDestroyTextureObject(textures.point));
}

__global__ void double_texels(cudaSurfaceObject_t surface) {
  const int x = threadIdx.x * sizeof(int2), y = threadIdx.y;
  const int2 found = surf2Dread<int2>(surface, x, y, cudaBoundaryModeZero);
  surf2Dwrite(make_int2(2 * found.x, found.y + surf2Dread<int2>(surface, x, -1, cudaBoundaryModeZero).x), surface, x, y,
              cudaBoundaryModeZero);
}

void test_surfaces_and_copies() {
  const cudaArray_t array = array_with(std::vector<int2>(6), {2, 3, 0}, cudaArraySurfaceLoadStore);
  const int2 given[] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  SUCCEEDS(cudaMemcpyToArray(array, sizeof(int2), 0, given, sizeof given, cudaMemcpyHostToDevice));
  const cudaResourceDesc resource = resource_of(array);
  cudaSurfaceObject_t surface;
  SUCCEEDS(cudaCreateSurfaceObject(&surface, &resource));
  double_texels<<<1, dim3(3, 4)>>>(surface);
  std::vector<int> column(6);
  SUCCEEDS(cudaMemcpy2DFromArray(column.data(), sizeof(int2), array, 0, 0, sizeof(int2), 3, cudaMemcpyDeviceToHost));
  EXPECT(column == std::vector<int>{0, 0, 6, 4, 14, 8});
  EXPECT(cudaMemcpy2DFromArray(column.data(), 8, array, 0, 1, 8, 3, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);

  cudaTextureDesc blends_integers = {};
  blends_integers.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t refused;
  EXPECT(cudaCreateTextureObject(&refused, &resource, &blends_integers, nullptr) == cudaErrorInvalidFilterSetting);
  SUCCEEDS(cudaDestroySurfaceObject(surface));
  SUCCEEDS(cudaFreeArray(array));
}

int main() {
  test_sampling();
  test_surfaces_and_copies();
}
