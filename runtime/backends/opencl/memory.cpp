#include "runtime/backends/opencl/memory.hpp"

#include "contract/dispatch.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"

#include <set>

namespace weft::runtime::opencl {
namespace {

constexpr Address range_bytes = Address{1} << image::virtual_range_bits;

/// Hands out virtual ranges. It cycles through all before it reuses one, so that a stale address rarely belongs to
/// another buffer.
class VirtualRanges {
 public:
  Address take() {
    const std::lock_guard lock(mutex_);
    for (;;) {
      const Address range = std::exchange(next_, next_ + range_bytes);
      if (next_ == image::first_object_address) next_ = image::first_virtual_address;
      if (taken_.insert(range).second) return range;
    }
  }

  void release(Address range) {
    const std::lock_guard lock(mutex_);
    taken_.erase(range);
  }

 private:
  std::mutex mutex_;
  Address next_ = image::first_virtual_address;
  std::set<Address> taken_;
};

}  // namespace

Address Memory::allocate(std::size_t bytes) {
  const std::lock_guard allocating(allocating_);
  // Some drivers would overcommit, into swap space or the host's memory.
  if (bytes > range_bytes || allocated_bytes_ + bytes > context_.properties().description.limits.memory_bytes) return 0;
  Owned<cl_mem> buffer = create_committed(bytes);
  if (!buffer) return 0;
  const Address chunk = leaked<VirtualRanges>().take();
  const std::lock_guard lock(chunks_mutex_);
  chunks_.emplace(chunk, std::move(buffer));
  allocated_bytes_ += bytes;
  return chunk;
}

void Memory::free(Address chunk, std::size_t bytes) noexcept {
  std::unique_lock lock(chunks_mutex_);
  auto entry = chunks_.extract(chunk);
  lock.unlock();
  entry.mapped().reset();
  allocated_bytes_ -= bytes;
  leaked<VirtualRanges>().release(chunk);
}

Pinned Memory::pin(std::size_t bytes) {
  const char* const action = "allocate pinned host memory";
  Owned<cl_mem> buffer = context_.create(action, &Api::clCreateBuffer, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
  const std::lock_guard allocating(allocating_);
  cl_int result = CL_SUCCESS;
  void* const start = context_.api().clEnqueueMapBuffer(queue(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                        bytes, 0, nullptr, nullptr, &result);
  context_.check(result, action);
  return {std::move(buffer), static_cast<std::byte*>(start)};
}

void Memory::unpin(const Pinned& pinned) {
  const std::lock_guard allocating(allocating_);
  context_.api().clEnqueueUnmapMemObject(queue(), pinned.buffer.get(), pinned.bytes, 0, nullptr, nullptr);
  context_.api().clFinish(queue());
}

Memory::BufferOffset Memory::locate(Address address) const {
  const auto held = hold();
  return {buffer_at(address), address % range_bytes};
}

cl_mem Memory::buffer_at(Address address) const {
  const auto chunk = chunks_.find(address - address % range_bytes);
  return chunk == chunks_.end() ? nullptr : chunk->second.get();
}

/// Creates a buffer and makes the driver commit its memory. Returns null if memory is exhausted.
Owned<cl_mem> Memory::create_committed(std::size_t bytes) {
  const Api& api = context_.api();
  cl_int result = CL_SUCCESS;
  // NVIDIA's driver allows four times the size that it reports, so only a refusal counts.
  Owned<cl_mem> buffer = api.own(api.clCreateBuffer(context_.handle(), CL_MEM_READ_WRITE, bytes, nullptr, &result));
  if (const std::uint64_t limit = context_.properties().max_buffer_bytes;
      result == CL_INVALID_BUFFER_SIZE && bytes > limit)
    fail(errc::out_of_memory, "out of memory: cannot allocate ", bytes, " bytes in one piece on ", context_.name(),
         ", whose driver limits a buffer to ", limit, "; use several buffers");

  // Drivers allocate the memory only at its first use.
  constexpr cl_uint zero = 0;
  if (result == CL_SUCCESS)
    result = api.clEnqueueFillBuffer(queue(), buffer.get(), &zero, sizeof zero, 0, sizeof zero, 0, nullptr, nullptr);
  if (result == CL_SUCCESS) result = api.clFinish(queue());
  if (is_exhaustion(result) || result == CL_OUT_OF_RESOURCES) {
    queue_.reset();  // The queue may keep reporting the failure.
    return {};
  }
  context_.suspect_fault(result, queue());
  context_.check(result, "allocate memory");
  return buffer;
}

cl_command_queue Memory::queue() {
  if (!queue_) queue_ = context_.create_queue();
  return queue_.get();
}

}  // namespace weft::runtime::opencl
