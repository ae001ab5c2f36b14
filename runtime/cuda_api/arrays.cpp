#include "runtime/cuda_api/arrays.hpp"

#include "runtime/cuda_api/objects.hpp"

#include <bit>

namespace weft::runtime::cuda_api {
namespace {

/// No card's arrays are longer.
constexpr std::size_t max_side = std::size_t{1} << 17;

void check_shape(cudaExtent extent, unsigned flags) {
  require(flags <= (cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap));
  require(extent.width != 0 && std::max({extent.width, extent.height, extent.depth}) <= max_side);
  const bool has_layers = (flags & cudaArrayLayered) != 0;
  require(has_layers ? extent.depth != 0 : extent.height != 0 || extent.depth == 0);
  if ((flags & cudaArrayCubemap) != 0)
    require(extent.width == extent.height && (has_layers ? extent.depth % 6 == 0 : extent.depth == 6));
}

void destroy(cudaArray* array) {
  const std::unique_ptr<cudaArray> owned(array);
  if (array->native != nullptr)
    release_on_card(array->context.setup_queue(),
                    [&](const cuda::Driver& driver, auto) { return driver.destroy_array(array->native); });
}

}  // namespace

unsigned channels_of(const cudaChannelFormatDesc& format) {
  const auto [x, y, z, w, kind] = format;
  require(kind >= 0 && kind < cudaChannelFormatKindNone &&
              (x == 32 || x == 16 || (x == 8 && kind != cudaChannelFormatKindFloat)) && (y == 0 || y == x) &&
              (z == 0 || z == y) && w == z,
          cudaErrorInvalidChannelDescriptor);
  return (x + y + z + w) / x;
}

cuda::ArrayFormat native_format_of(const cudaChannelFormatDesc& format) {
  using enum cuda::ArrayFormat;
  if (format.f == cudaChannelFormatKindFloat) return format.x == 16 ? half : single;
  const cuda::ArrayFormat narrowest = format.f == cudaChannelFormatKindSigned ? int8 : uint8;
  return static_cast<cuda::ArrayFormat>(static_cast<unsigned>(narrowest) + format.x / 16);
}

const cudaArray& array_of(cudaArray_const_t handle) {
  require(has_object(ObjectKind::array, reinterpret_cast<std::uintptr_t>(handle)), cudaErrorInvalidResourceHandle);
  return *handle;
}

}  // namespace weft::runtime::cuda_api

using namespace weft;
using namespace weft::runtime;
using namespace weft::runtime::cuda_api;

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
  return answer([&] {
    require(array != nullptr && format != nullptr);
    const unsigned channels = channels_of(*format);
    check_shape(extent, flags);
    Context& context = current_context();
    const queue& q = context.setup_queue();
    const std::shared_ptr<cudaArray> made(new cudaArray{context, *format, extent, flags}, destroy);
    if (context.is_nvidia()) {
      // The driver's flags have the same values.
      const cuda::ArrayDescription described{extent.width, extent.height, extent.depth, native_format_of(*format),
                                             channels,     flags};
      on_card(q, [&](const cuda::Driver& driver, auto) { return driver.create_array(&made->native, &described); });
    } else {
      made->memory = buffer<std::byte>(q, made->row_bytes() * made->rows() * made->planes());
    }
    add_object(ObjectKind::array, reinterpret_cast<std::uintptr_t>(made.get()), context, made);
    *array = made.get();
  });
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return answer([&] { remove_object(ObjectKind::array, reinterpret_cast<std::uintptr_t>(array)); });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return answer([&] {
    const cudaArray& found = array_of(array);
    if (format != nullptr) *format = found.format;
    if (extent != nullptr) *extent = found.extent;
    if (flags != nullptr) *flags = found.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}
