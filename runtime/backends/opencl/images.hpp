// A device's images and samplers. OpenCL has no handles for them, so launches look them up by number.
#pragma once

#include "runtime/backends/opencl/context.hpp"

#include <map>

namespace weft::runtime::opencl {

class Images {
 public:
  explicit Images(const Context& context) : context_(context) {}

  /// Implements `backend::Device::create_texture`. OpenCL 1.2 has no mip levels, and no image that a kernel both reads
  /// and writes.
  backend::IfSupported<std::unique_ptr<backend::Texture>> create(const detail::abi::texture_description& described);
  static cl_mem image_of(const backend::Texture& texture);

  /// Returns a lock that keeps images from being destroyed, which the next two functions need. A launch's arguments may
  /// hold stale handles.
  std::unique_lock<std::mutex> hold() { return std::unique_lock(mutex_); }
  /// Returns a handle's image, or a placeholder if it has none of this shape, since a kernel takes no null image.
  cl_mem image_for(std::uint64_t handle, detail::texture_shape shape);
  /// Returns a handle's sampler, or any sampler if it has none.
  cl_sampler sampler_for(std::uint64_t handle);

 private:
  class Texture;

  struct Use {
    cl_mem image;
    detail::texture_shape shape;
    sampler how;
  };

  bool has_format(cl_image_format format, detail::texture_shape shape) const;
  Owned<cl_mem> create_image(cl_image_format format, detail::texture_shape shape, detail::abi::texture_size size) const;

  const Context& context_;
  std::mutex mutex_;
  std::uint64_t last_handle_ = 0;
  std::map<std::uint64_t, Use> uses_;
  std::array<Owned<cl_mem>, 3> placeholders_;  ///< by shape
  std::map<std::pair<filter_mode, edge_mode>, Owned<cl_sampler>> samplers_;
};

}  // namespace weft::runtime::opencl
