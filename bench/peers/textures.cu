// The texture workloads with CUDA's texture objects.
#include "textures/workloads.hpp"

#include <cuda_runtime.h>

#include <algorithm>

namespace {

using namespace bench;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw cudaGetErrorString(status);
}

struct Textures {
  cudaTextureObject_t image_object, cloud_object, palette_object;

  __device__ static volume::Rgba colour(float4 texel) { return {texel.x, texel.y, texel.z, texel.w}; }
  __device__ volume::Rgba image(float u, float v) const { return colour(tex2D<float4>(image_object, u, v)); }
  __device__ float density(float x, float y, float z) const { return tex3D<float>(cloud_object, x, y, z); }
  __device__ volume::Rgba palette(float gas) const { return colour(tex1D<float4>(palette_object, gas)); }
} textures;

template <class Texel>
cudaTextureObject_t make_texture(const void* texels, cudaExtent size, cudaTextureAddressMode edge,
                                 cudaTextureReadMode read) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
  cudaResourceDesc resource{};
  check(cudaMalloc3DArray(&resource.res.array.array, &format, size));
  cudaMemcpy3DParms copy{};
  copy.extent = {size.width, std::max<std::size_t>(size.height, 1), std::max<std::size_t>(size.depth, 1)};
  copy.srcPtr = {const_cast<void*>(texels), size.width * sizeof(Texel), size.width, copy.extent.height};
  copy.dstArray = resource.res.array.array;
  copy.kind = cudaMemcpyHostToDevice;
  check(cudaMemcpy3D(&copy));
  cudaTextureDesc sampler{};
  std::fill_n(sampler.addressMode, 3, edge);
  sampler.filterMode = cudaFilterModeLinear;
  sampler.readMode = read;
  sampler.normalizedCoords = 1;
  cudaTextureObject_t object = 0;
  check(cudaCreateTextureObject(&object, &resource, &sampler, nullptr));
  return object;
}

template <TextureWorkload Which> __global__ void shade(Textures from, TextureJob job, float pixel) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  job.pixels[row * job.side + column] = pixel_at<Which>(from, column, row, pixel, job.step);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const char* bench_peer_prepare(const TextureData* data) try {
  const std::size_t image = data->image_side, cloud = data->cloud_side;
  textures = {
      make_texture<uchar4>(data->image, {image, image, 0}, cudaAddressModeWrap, cudaReadModeNormalizedFloat),
      make_texture<unsigned char>(data->cloud, {cloud, cloud, cloud}, cudaAddressModeClamp,
                                  cudaReadModeNormalizedFloat),
      make_texture<float4>(data->palette, {data->palette_size, 0, 0}, cudaAddressModeClamp, cudaReadModeElementType)};
  return nullptr;
} catch (const char* failure) {
  return failure;
}

/// Does not wait.
extern "C" [[gnu::visibility("default")]] const char* bench_peer_run(const TextureJob* job) {
  const auto kernel =
      job->workload == TextureWorkload::rotation ? shade<TextureWorkload::rotation> : shade<TextureWorkload::ray_march>;
  const dim3 group(job->group_width, job->group_height), groups(job->side / group.x, job->side / group.y);
  kernel<<<groups, group>>>(textures, *job, 1.0F / static_cast<float>(job->side));
  const cudaError_t status = cudaGetLastError();
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

extern "C" [[gnu::visibility("default")]] const char* bench_peer_wait() {
  const cudaError_t status = cudaDeviceSynchronize();
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
