// The API's textures and surfaces. On an NVIDIA card each is the driver's object, and elsewhere the address of an
// `abi::cuda_texture` in the device's memory.
#include "runtime/cuda_api/arrays.hpp"
#include "runtime/cuda_api/objects.hpp"

#include <cstring>

namespace weft::runtime::cuda_api {
namespace {

using detail::abi::cuda_texture;

const cudaChannelFormatDesc& format_of(const cudaResourceDesc& resource) {
  switch (resource.resType) {
    case cudaResourceTypeArray: return array_of(resource.res.array.array).format;
    case cudaResourceTypeLinear: return resource.res.linear.desc;
    case cudaResourceTypePitch2D: return resource.res.pitch2D.desc;
  }
  throw Refusal{cudaErrorInvalidValue};
}

/// Returns the sampler as a card applies it: linear memory has none, and only unit coordinates wrap or mirror.
cudaTextureDesc effective_sampler(cudaTextureDesc sampler, const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeLinear) sampler = {{}, cudaFilterModePoint, sampler.readMode, {}, 0};
  const bool is_cube =
      resource.resType == cudaResourceTypeArray && (resource.res.array.array->flags & cudaArrayCubemap) != 0;
  sampler.normalizedCoords = sampler.normalizedCoords != 0 || is_cube ? 1 : 0;
  for (cudaTextureAddressMode& edge : sampler.addressMode) {
    require(edge >= cudaAddressModeWrap && edge <= cudaAddressModeBorder);
    if (is_cube || (sampler.normalizedCoords == 0 && edge != cudaAddressModeBorder)) edge = cudaAddressModeClamp;
  }
  const cudaChannelFormatDesc& format = format_of(resource);
  const bool is_integer = format.f != cudaChannelFormatKindFloat;
  const bool gives_fractions = sampler.readMode == cudaReadModeNormalizedFloat;
  require(!gives_fractions || format.x < 32, cudaErrorInvalidNormSetting);
  require(sampler.filterMode == cudaFilterModePoint || !is_integer || gives_fractions, cudaErrorInvalidFilterSetting);
  return sampler;
}

cuda::ResourceDescription native_resource_of(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) return {cuda::ResourceType::array, resource.res.array.array->native};
  const cuda::ArrayFormat format = native_format_of(format_of(resource));
  const unsigned channels = channels_of(format_of(resource));
  const auto& [linear, pitched] = std::tie(resource.res.linear, resource.res.pitch2D);
  if (resource.resType == cudaResourceTypeLinear)
    return {cuda::ResourceType::linear, linear.devPtr, format, channels, linear.sizeInBytes};
  return {cuda::ResourceType::pitched, pitched.devPtr, format, channels, pitched.width, pitched.height,
          pitched.pitchInBytes};
}

std::uint64_t create_on_card(ObjectKind kind, const cudaResourceDesc& resource, const cudaTextureDesc& sampler) {
  using cuda::SamplerDescription;
  const cuda::ResourceDescription source = native_resource_of(resource);
  // The driver's modes have the same values.
  SamplerDescription how{
      .address_modes = {},
      .filter = static_cast<cuda::FilterMode>(sampler.filterMode),
      .flags = (sampler.readMode == cudaReadModeElementType ? SamplerDescription::read_as_integer : 0) |
               (sampler.normalizedCoords != 0 ? SamplerDescription::normalised_coordinates : 0),
      .level_filter = cuda::FilterMode::point,
      .max_level = 0};
  std::ranges::transform(sampler.addressMode, how.address_modes, [](auto edge) { return cuda::AddressMode(edge); });
  std::memcpy(how.border, sampler.borderColor, sizeof how.border);
  Context& context = current_context();
  const queue& q = context.setup_queue();
  const bool is_surface = kind == ObjectKind::surface;
  unsigned long long handle = 0;
  on_card(q, [&](const cuda::Driver& driver, auto) {
    return is_surface ? driver.create_surface_object(&handle, &source)
                      : driver.create_texture_object(&handle, &source, &how, nullptr);
  });
  const auto destroy = [q, handle, is_surface](void*) {
    release_on_card(q, [&](const cuda::Driver& driver, auto) {
      return is_surface ? driver.destroy_surface_object(handle) : driver.destroy_texture_object(handle);
    });
  };
  add_object(kind, handle, context, {nullptr, destroy});
  return handle;
}

/// Sets where the texels are, and refuses memory that the device does not have.
void place_texels(cuda_texture& texture, const cudaResourceDesc& resource, const queue& q) {
  const std::size_t texel_bytes = std::size_t{texture.channels} * texture.channel_bytes;
  const auto place = [&](void* start, cudaExtent size, std::size_t pitch) {
    require(size.width != 0 && size.height != 0 && std::max({size.width, size.height, pitch}) <= INT32_MAX &&
            size.width * texel_bytes <= pitch);
    detail::check(detail::abi::check_range(detail::handle_of(q), start,
                                           (size.height * size.depth - 1) * pitch + size.width * texel_bytes, 1,
                                           "a texture", "its memory"));
    texture.start = static_cast<char*>(start);
    texture.row_pitch = pitch;
    std::ranges::copy(std::initializer_list<std::size_t>{size.width, size.height, size.depth}, texture.size);
  };
  const auto& [linear, pitched] = std::tie(resource.res.linear, resource.res.pitch2D);
  if (resource.resType == cudaResourceTypeLinear)
    return place(linear.devPtr, {linear.sizeInBytes / texel_bytes, 1, 1}, linear.sizeInBytes);
  if (resource.resType == cudaResourceTypePitch2D)
    return place(pitched.devPtr, {pitched.width, pitched.height, 1}, pitched.pitchInBytes);
  cudaArray& array = *resource.res.array.array;
  place(array.memory.data(), {array.extent.width, array.rows(), array.planes()}, array.row_bytes());
}

std::uint64_t create_in_software(ObjectKind kind, const cudaResourceDesc& resource, const cudaTextureDesc& sampler) {
  const cudaChannelFormatDesc& format = format_of(resource);
  cuda_texture texture{};
  texture.kind = format.f;
  texture.channels = channels_of(format);
  texture.channel_bytes = format.x / 8;
  texture.blends = sampler.filterMode == cudaFilterModeLinear;
  texture.has_unit_coordinates = sampler.normalizedCoords != 0;
  std::ranges::copy(sampler.addressMode, texture.edges);
  std::ranges::copy(sampler.borderColor, texture.border);
  Context& context = current_context();
  const queue& q = context.setup_queue();
  place_texels(texture, resource, q);
  const auto held = std::make_shared<buffer<cuda_texture>>(q, 1);
  q.copy(std::span(&texture, 1), *held);
  q.wait();
  const auto handle = reinterpret_cast<std::uintptr_t>(held->data());
  add_object(kind, handle, context, held);
  return handle;
}

std::uint64_t create(ObjectKind kind, const cudaResourceDesc& resource, const cudaTextureDesc& sampler) {
  channels_of(format_of(resource));
  return (current_context().is_nvidia() ? create_on_card : create_in_software)(kind, resource,
                                                                               effective_sampler(sampler, resource));
}

}  // namespace
}  // namespace weft::runtime::cuda_api

using namespace weft::runtime::cuda_api;

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampler, const cudaResourceViewDesc* view) {
  return answer([&] {
    require(texture != nullptr && resource != nullptr && sampler != nullptr && view == nullptr);
    *texture = create(ObjectKind::texture, *resource, *sampler);
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return answer([&] { remove_object(ObjectKind::texture, texture); });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource) {
  return answer([&] {
    require(surface != nullptr && resource != nullptr && resource->resType == cudaResourceTypeArray);
    *surface = create(ObjectKind::surface, *resource, {});
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return answer([&] { remove_object(ObjectKind::surface, surface); });
}
