#include "runtime/backends/opencl/write_ring.hpp"

#include <algorithm>

namespace weft::runtime::opencl {

WriteRing::WriteRing(const Context& context, Memory& memory, cl_command_queue queue)
    : context_(context),
      queue_(queue),
      segment_bytes_(context.properties().description.limits.max_argument_bytes),
      pinned_(memory.pin(segment_count * segment_bytes_)) {}

WriteRing::~WriteRing() {
  context_.api().clEnqueueUnmapMemObject(queue_, pinned_.buffer.get(), pinned_.bytes, 0, nullptr, nullptr);
  context_.api().clFinish(queue_);
}

cl_int WriteRing::enqueue(Memory::BufferOffset to, std::span<const std::byte> from) {
  const Api& api = context_.api();
  if (used_bytes_ + from.size() > segment_bytes_) {
    const std::size_t next = (segment_ + 1) % segment_count;
    if (cl_event last = last_writes_[next].get()) context_.check_outcome(api.clWaitForEvents(1, &last));
    segment_ = next;
    used_bytes_ = 0;
  }
  std::byte* const staged = pinned_.bytes + segment_ * segment_bytes_ + used_bytes_;
  std::ranges::copy(from, staged);
  constexpr std::size_t alignment = 64;
  used_bytes_ += round_up(from.size(), alignment);

  cl_event written = nullptr;
  const cl_int result =
      api.clEnqueueWriteBuffer(queue_, to.buffer, CL_FALSE, to.offset, from.size(), staged, 0, nullptr, &written);
  if (result == CL_SUCCESS) last_writes_[segment_] = api.own(written);
  return result;
}

}  // namespace weft::runtime::opencl
