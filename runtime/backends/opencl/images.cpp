#include "runtime/backends/opencl/images.hpp"

#include "runtime/backends/common/texture_limits.hpp"

#include <algorithm>

namespace weft::runtime::opencl {
namespace {

using detail::channel_kind, detail::texture_shape;

constexpr const char* action = "create a texture";

cl_channel_type channel_type_of(detail::texel_format format) {
  const auto by_size = [&](cl_channel_type one, cl_channel_type two, cl_channel_type four) {
    return std::array{one, two, four}[format.channel_bytes / 2];
  };
  switch (format.kind) {
    case channel_kind::snorm: return by_size(CL_SNORM_INT8, CL_SNORM_INT16, 0);
    case channel_kind::unsigned_integer: return by_size(CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32);
    case channel_kind::signed_integer: return by_size(CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32);
    case channel_kind::floating: return by_size(0, CL_HALF_FLOAT, CL_FLOAT);
    default: return by_size(CL_UNORM_INT8, CL_UNORM_INT16, 0);
  }
}

cl_image_format format_of(detail::texel_format format) {
  constexpr cl_channel_order srgba = 0x10c1;  // CL_sRGBA, from OpenCL 2.0
  constexpr cl_channel_order by_channels[] = {CL_R, CL_RG, CL_RGBA};
  return {format.kind == channel_kind::srgb ? srgba : by_channels[format.channels / 2], channel_type_of(format)};
}

cl_mem_object_type type_of(texture_shape shape) {
  constexpr cl_mem_object_type by_shape[] = {CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D};
  return by_shape[static_cast<int>(shape)];
}

}  // namespace

class Images::Texture final : public backend::Texture {
 public:
  Texture(Images& owner, Owned<cl_mem> image, texture_shape shape)
      : owner_(owner), image_(std::move(image)), shape_(shape) {}

  ~Texture() override {
    const auto held = owner_.hold();
    for (const std::uint64_t handle : handles_) owner_.uses_.erase(handle);
  }

  cl_mem image() const { return image_.get(); }

  std::uint64_t create_handle(const detail::abi::texture_use& use) override {
    const auto held = owner_.hold();
    const std::uint64_t handle = handles_.emplace_back(++owner_.last_handle_);
    owner_.uses_.emplace(handle, Use{image(), shape_, use.sampler});
    return handle;
  }

 private:
  Images& owner_;
  const Owned<cl_mem> image_;
  const texture_shape shape_;
  std::vector<std::uint64_t> handles_;
};

backend::IfSupported<std::unique_ptr<backend::Texture>> Images::create(
    const detail::abi::texture_description& described) try {
  const auto [format, shape] = described.type;
  const Properties& properties = context_.properties();
  // Some drivers want two planes in a volume, as OpenCL 1.1 did.
  const bool is_flat_volume = shape == texture_shape::volume && described.size.along[2] == 1;
  if (described.is_writable || described.levels > 1 || is_flat_volume ||
      !backend::fits(described.size, properties.max_image_sizes[static_cast<int>(shape)]) ||
      !has_format(format_of(format), shape))
    return backend::unsupported;
  if (described.size.texels() * format.bytes() > properties.max_buffer_bytes) return nullptr;
  return std::make_unique<Texture>(*this, create_image(format_of(format), shape, described.size), shape);
} catch (const error& problem) {
  if (problem.code() != errc::out_of_memory) throw;
  return nullptr;
}

cl_mem Images::image_of(const backend::Texture& texture) { return static_cast<const Texture&>(texture).image(); }

cl_mem Images::image_for(std::uint64_t handle, texture_shape shape) {
  if (const auto use = uses_.find(handle); use != uses_.end() && use->second.shape == shape) return use->second.image;
  Owned<cl_mem>& placeholder = placeholders_[static_cast<int>(shape)];
  if (!placeholder) placeholder = create_image({CL_RGBA, CL_UNORM_INT8}, shape, {{2, 2, 2}});
  return placeholder.get();
}

cl_sampler Images::sampler_for(std::uint64_t handle) {
  const auto use = uses_.find(handle);
  const sampler how = use != uses_.end() ? use->second.how : sampler();
  Owned<cl_sampler>& known = samplers_[{how.filter, how.edge}];
  constexpr cl_addressing_mode by_edge[] = {CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT,
                                            CL_ADDRESS_CLAMP};
  if (!known)
    known = context_.create(action, &Api::clCreateSampler, CL_TRUE, by_edge[static_cast<int>(how.edge)],
                            how.filter == filter_mode::linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
  return known.get();
}

bool Images::has_format(cl_image_format format, texture_shape shape) const {
  const auto list = [&](cl_uint room, cl_image_format* formats, cl_uint* count) {
    context_.check(context_.api().clGetSupportedImageFormats(context_.handle(), CL_MEM_READ_ONLY, type_of(shape), room,
                                                             formats, count),
                   action);
  };
  cl_uint count = 0;
  list(0, nullptr, &count);
  std::vector<cl_image_format> formats(count);
  if (count != 0) list(count, formats.data(), nullptr);
  return std::ranges::any_of(formats, [&](const cl_image_format& each) {
    return each.image_channel_order == format.image_channel_order &&
           each.image_channel_data_type == format.image_channel_data_type;
  });
}

Owned<cl_mem> Images::create_image(cl_image_format format, texture_shape shape, detail::abi::texture_size size) const {
  cl_image_desc described{};
  described.image_type = type_of(shape);
  described.image_width = size.along[0];
  described.image_height = size.along[1];
  if (shape == texture_shape::volume) described.image_depth = size.along[2];
  if (shape == texture_shape::layers) described.image_array_size = size.along[2];
  return context_.create(action, &Api::clCreateImage, CL_MEM_READ_ONLY, &format, &described, nullptr);
}

}  // namespace weft::runtime::opencl
