#include "runtime/backends/cuda/texture.hpp"

#include "runtime/backends/common/cuda_style/texture.hpp"
#include "runtime/backends/common/texture_limits.hpp"

namespace weft::runtime::cuda {
namespace {

using detail::channel_kind, detail::texture_shape, detail::abi::texture_description;

constexpr const char* creating = "create a texture";

ArrayFormat array_format_of(detail::texel_format format) {
  using enum ArrayFormat;
  if (format.kind == channel_kind::floating) return format.channel_bytes == 2 ? half : single;
  const bool is_signed = format.kind == channel_kind::snorm || format.kind == channel_kind::signed_integer;
  return (is_signed ? std::array{int8, int16, int32} : std::array{uint8, uint16, uint32})[format.channel_bytes / 2];
}

detail::abi::texture_size size_limit(const Context& context, DeviceHandle device,
                                     const texture_description& described) {
  using enum DeviceAttribute;
  const auto limit = [&](DeviceAttribute which) {
    int value = 0;
    context.check(context.driver().device_attribute(&value, which, device), creating);
    return static_cast<std::uint32_t>(value);
  };
  if (described.type.shape == texture_shape::volume)
    return {{limit(max_texture_3d_width), limit(max_texture_3d_height), limit(max_texture_3d_depth)}};
  if (described.type.shape == texture_shape::layers)
    return {{limit(max_texture_layered_width), limit(max_texture_layered_height), limit(max_texture_layers)}};
  if (described.levels > 1) return {{limit(max_texture_mipmapped_width), limit(max_texture_mipmapped_height), 1}};
  return {{limit(max_texture_2d_width), limit(max_texture_2d_height), 1}};
}

class Texture final : public cuda_style::Texture<Driver> {
 public:
  Texture(const Context& context, const texture_description& described) : context_(context), described_(described) {}

  ~Texture() override {
    for (const auto [object, is_surface] : objects_)
      context_.try_call(is_surface ? &Driver::destroy_surface_object : &Driver::destroy_texture_object, object);
    if (array_ != nullptr) context_.try_call(&Driver::destroy_array, array_);
    if (mipmapped_ != nullptr) context_.try_call(&Driver::destroy_mipmapped_array, mipmapped_);
  }

  Result allocate() {
    const auto [format, shape] = described_.type;
    const auto [width, height, third] = described_.size.along;
    const ArrayDescription array{.width = width,
                                 .height = height,
                                 .depth = shape == texture_shape::plane ? 0 : third,
                                 .format = array_format_of(format),
                                 .channels = format.channels,
                                 .flags = (shape == texture_shape::layers ? ArrayDescription::layered : 0) |
                                          (described_.is_writable ? ArrayDescription::surface : 0)};
    return described_.levels == 1
               ? context_.try_call(&Driver::create_array, &array_, &array)
               : context_.try_call(&Driver::create_mipmapped_array, &mipmapped_, &array, described_.levels);
  }

  std::uint64_t create_handle(const detail::abi::texture_use& use) override {
    objects_.reserve(objects_.size() + 1);
    const unsigned long long object = use.is_writable ? create_surface(use.first_level) : create_texture(use);
    objects_.push_back({object, use.is_writable});
    return object;
  }

  void copy(const backend::TexelCopy& texels, StreamHandle stream) const override {
    const std::size_t texel_bytes = described_.type.format.bytes();
    const auto [x, y, z] = texels.origin.along;
    const auto [width, height, depth] = texels.size.along;
    const BoxCopy::Side own{
        .x_bytes = x * texel_bytes, .y = y, .z = z, .type = MemoryType::array, .array = level(texels.level)};
    const BoxCopy::Side other{
        .type = MemoryType::device, .device = texels.texels, .pitch = width * texel_bytes, .height = height};
    const BoxCopy box{texels.is_to_texture ? other : own, texels.is_to_texture ? own : other, other.pitch, height,
                      depth};
    context_.call("copy with a texture", &Driver::copy_box, &box, stream);
  }

 private:
  struct Object {
    unsigned long long handle;
    bool is_surface;
  };

  ArrayHandle level(std::uint32_t index) const {
    ArrayHandle found = array_;
    if (mipmapped_ != nullptr)
      context_.call("find a texture's level", &Driver::mipmap_level, &found, mipmapped_, index);
    return found;
  }

  unsigned long long create_surface(std::uint32_t index) const {
    const ResourceDescription resource{ResourceType::array, level(index)};
    unsigned long long object = 0;
    context_.call(creating, &Driver::create_surface_object, &object, &resource);
    return object;
  }

  /// A use has one level or all of them.
  unsigned long long create_texture(const detail::abi::texture_use& use) const {
    // A texture object on one level's own array misses every layer but the first. Such an object therefore has the
    // whole array, and its sampler keeps it to that level.
    const bool is_clamped = described_.type.shape == texture_shape::layers && use.levels != described_.levels;
    const ResourceDescription resource = use.levels == 1 && !is_clamped
                                             ? ResourceDescription{ResourceType::array, level(use.first_level)}
                                             : ResourceDescription{ResourceType::mipmapped_array, mipmapped_};
    SamplerDescription sampler = sampler_for(use);
    if (is_clamped) sampler.min_level = sampler.max_level = static_cast<float>(use.first_level);
    unsigned long long object = 0;
    context_.call(creating, &Driver::create_texture_object, &object, &resource, &sampler, nullptr);
    return object;
  }

  SamplerDescription sampler_for(const detail::abi::texture_use& use) const {
    const auto filter = [](filter_mode mode) {
      return mode == filter_mode::linear ? FilterMode::linear : FilterMode::point;
    };
    constexpr AddressMode by_edge[] = {AddressMode::clamp, AddressMode::wrap, AddressMode::mirror, AddressMode::border};
    const AddressMode edge = by_edge[static_cast<int>(use.sampler.edge)];
    const detail::texel_format format = described_.type.format;
    return {.address_modes = {edge, edge, edge},
            .filter = filter(use.sampler.filter),
            .flags = SamplerDescription::normalised_coordinates | SamplerDescription::exact_trilinear |
                     (format.is_integer() ? SamplerDescription::read_as_integer : 0) |
                     (format.kind == channel_kind::srgb ? SamplerDescription::srgb : 0),
            .level_filter = filter(use.sampler.level_filter),
            .max_level = static_cast<float>(use.levels - 1)};
  }

  const Context& context_;
  const texture_description described_;
  ArrayHandle array_ = nullptr;
  MipmappedArrayHandle mipmapped_ = nullptr;
  std::vector<Object> objects_;
};

}  // namespace

std::unique_ptr<backend::Texture> make_texture(const Context& context, DeviceHandle device,
                                               const texture_description& described) {
  backend::check_texture_size(described, size_limit(context, device, described), context.name());
  auto texture = std::make_unique<Texture>(context, described);
  const Result result = texture->allocate();
  if (result == Result::out_of_memory) return nullptr;
  context.check(result, creating);
  return texture;
}

}  // namespace weft::runtime::cuda
