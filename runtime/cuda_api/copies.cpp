// The API's copies and fills.
#include "runtime/cuda_api/allocations.hpp"

#include <algorithm>
#include <cstring>

namespace weft::runtime::cuda_api {
namespace {

enum class Waiting : std::uint8_t { for_the_host, never };

/// Rows of bytes, with the distances between rows and between planes.
struct Side {
  const void* start;
  std::size_t row_pitch = 0, plane_pitch = 0;

  detail::abi::box box(cudaExtent size) const {
    return {start,
            {size.depth, size.height, size.width},
            {static_cast<std::ptrdiff_t>(plane_pitch), static_cast<std::ptrdiff_t>(row_pitch), 1}};
  }
  std::byte* row(std::size_t y, std::size_t z) const {
    return static_cast<std::byte*>(const_cast<void*>(start)) + z * plane_pitch + y * row_pitch;
  }
};

/// Where an address is, to the queue that copies.
enum class Place : std::uint8_t { pageable, pinned, shared, device };

Place place_of(const void* address, const queue& q) {
  if (const std::optional<Allocation> found = allocation_at(address))
    return found->type == cudaMemoryTypeDevice ? Place::device : found->is_mapped ? Place::shared : Place::pinned;
  // It may still be a variable, or one of Weft's own buffers.
  return detail::abi::check_range(detail::handle_of(q), address, 1, 1, "", "") == nullptr ? Place::device
                                                                                          : Place::pageable;
}

void copy_on_host(Side to, Side from, cudaExtent size) {
  for (std::size_t z = 0; z < size.depth; ++z)
    for (std::size_t y = 0; y < size.height; ++y) std::memmove(to.row(y, z), from.row(y, z), size.width);
}

void copy(Side to, Side from, cudaExtent size, cudaMemcpyKind kind, cudaStream_t handle, Waiting waiting) {
  require(kind >= cudaMemcpyHostToHost && kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  if (size.width == 0 || size.height == 0 || size.depth == 0) return;
  require(to.start != nullptr && from.start != nullptr);
  const bool is_one_row = size.height == 1 && size.depth == 1;
  require(is_one_row || (to.row_pitch >= size.width && from.row_pitch >= size.width), cudaErrorInvalidPitchValue);
  Stream& stream = stream_of(handle);
  const Place target = place_of(to.start, stream.queue), source = place_of(from.start, stream.queue);
  // A stale or made-up device address would otherwise be taken for the host's.
  require(target != Place::pageable || (kind != cudaMemcpyHostToDevice && kind != cudaMemcpyDeviceToDevice));
  require(source != Place::pageable || (kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyDeviceToDevice));
  const bool is_pageable = target == Place::pageable || source == Place::pageable;
  // An upload has finished with pageable memory once it is staged.
  const bool blocks = waiting == Waiting::for_the_host ? target != Place::device || source != Place::device
                                                       : is_pageable && target != Place::device;
  const bool is_captured = stream.is_capturing();

  submit(stream, [=](const queue& q) {
    if (target <= Place::pinned && source <= Place::pinned) return q.host_task([=] { copy_on_host(to, from, size); });
    // A graph reads its host memory when the copy's turn comes, and an earlier node may write it.
    if (is_captured && is_pageable) q.wait();
    const detail::abi::box read = from.box(size), written = to.box(size);
    detail::check(is_one_row ? detail::abi::copy(detail::handle_of(q), from.start, size.width, to.row(0, 0), size.width,
                                                 1, is_pageable)
                             : detail::abi::copy_box(detail::handle_of(q), &read, &written, 1, is_pageable));
  });
  if (blocks && !is_captured) stream.queue.wait();
}

void fill(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height, cudaStream_t handle,
          Waiting waiting) {
  if (width == 0 || height == 0) return;
  require(to != nullptr && pitch >= width);
  Stream& stream = stream_of(handle);
  const Place place = place_of(to, stream.queue);
  require(place != Place::pageable);
  const std::size_t rows = pitch == width ? 1 : height, row_bytes = pitch == width ? width * height : width;
  submit(stream, [=, byte = static_cast<std::byte>(value)](const queue& q) {
    for (std::size_t y = 0; y < rows; ++y) {
      const std::span row(static_cast<std::byte*>(to) + y * pitch, row_bytes);
      place == Place::pinned ? q.host_task([=] { std::ranges::fill(row, byte); }) : q.fill(row, byte);
    }
  });
  if (waiting == Waiting::for_the_host && place != Place::device) stream.queue.wait();
}

Side part_of_symbol(const void* symbol, std::size_t offset, std::size_t bytes) {
  const std::span<std::byte> whole = device_copy_of(symbol);
  require(offset <= whole.size() && bytes <= whole.size() - offset);
  return {whole.data() + offset};
}

void copy_volume(const cudaMemcpy3DParms* described, cudaStream_t stream, Waiting waiting) {
  require(described != nullptr);
  const auto side = [](const cudaPitchedPtr& memory, cudaPos corner) {
    const Side whole{memory.ptr, memory.pitch, memory.pitch * memory.ysize};
    return Side{whole.row(corner.y, corner.z) + corner.x, whole.row_pitch, whole.plane_pitch};
  };
  copy(side(described->dstPtr, described->dstPos), side(described->srcPtr, described->srcPos), described->extent,
       described->kind, stream, waiting);
}

}  // namespace
}  // namespace weft::runtime::cuda_api

using namespace weft::runtime::cuda_api;
using enum Waiting;

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return answer([&] { copy({to}, {from}, {bytes, 1, 1}, kind, nullptr, for_the_host); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return answer([&] { copy({to}, {from}, {bytes, 1, 1}, kind, stream, never); });
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return answer([&] {
    context_at(from_device).synchronise();
    Stream& stream = context_at(to_device).default_stream();
    copy({to}, {from}, {bytes, 1, 1}, cudaMemcpyDeviceToDevice, &stream, never);
    synchronise(stream);
  });
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return answer([&] { copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, nullptr, for_the_host); });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return answer([&] { copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, stream, never); });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
  return answer([&] { copy_volume(copy, nullptr, for_the_host); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  return answer([&] { copy_volume(copy, stream, never); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return answer(
      [&] { copy(part_of_symbol(symbol, offset, bytes), {from}, {bytes, 1, 1}, kind, nullptr, for_the_host); });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return answer([&] { copy({to}, part_of_symbol(symbol, offset, bytes), {bytes, 1, 1}, kind, nullptr, for_the_host); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return answer([&] { copy(part_of_symbol(symbol, offset, bytes), {from}, {bytes, 1, 1}, kind, stream, never); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return answer([&] { copy({to}, part_of_symbol(symbol, offset, bytes), {bytes, 1, 1}, kind, stream, never); });
}

cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
  return answer([&] { fill(to, bytes, byte, bytes, 1, nullptr, for_the_host); });
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  return answer([&] { fill(to, bytes, byte, bytes, 1, stream, never); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t width, size_t height) {
  return answer([&] { fill(to, pitch, byte, width, height, nullptr, for_the_host); });
}
