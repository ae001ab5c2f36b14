#include "runtime/backends/opencl/memory.hpp"

#include "contract/dispatch.hpp"
#include "runtime/backends/common/virtual_ranges.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"

#include <bitset>

namespace weft::runtime::opencl {
namespace {

constexpr Address range_bytes = Address{1} << image::virtual_range_bits;

constexpr std::size_t range_count = std::size_t{1} << image::range_index_bits;
/// The range indices of the host's addresses. A stray one in a kernel thus cannot hit a buffer's chunk.
constexpr std::size_t unused_indices = 256;

std::size_t index_of(Address range) { return range / range_bytes % range_count; }
Address range_of(Address address) { return address - address % range_bytes; }
bool is_hosts(Address address) { return address < unused_indices * range_bytes; }

/// Hands out virtual ranges with different indices. It cycles through all before it reuses one, so that a stale address
/// rarely belongs to another buffer.
class VirtualRanges {
 public:
  /// Returns 0 if every index is taken.
  Address take() {
    const std::lock_guard lock(mutex_);
    while (taken_.count() != range_count - unused_indices) {
      const Address range = std::exchange(next_, next_ + range_bytes);
      if (next_ == first_webgpu_address) next_ = image::first_virtual_address;
      if (index_of(range) < unused_indices || taken_.test(index_of(range))) continue;
      taken_.set(index_of(range));
      return range;
    }
    return 0;
  }

  void release(Address range) {
    if (is_hosts(range)) return;
    const std::lock_guard lock(mutex_);
    taken_.reset(index_of(range));
  }

 private:
  std::mutex mutex_;
  Address next_ = image::first_virtual_address;
  std::bitset<range_count> taken_;
};

}  // namespace

Address Memory::allocate(std::size_t bytes) { return add_chunk(bytes, false).device; }

backend::Unified Memory::allocate_unified(std::size_t bytes) { return add_chunk(bytes, true); }

backend::Unified Memory::add_chunk(std::size_t bytes, bool is_unified) {
  const std::lock_guard allocating(allocating_);
  // Some drivers would overcommit, into swap space or the host's memory.
  if (bytes > range_bytes || allocated_bytes_ + bytes > context_.properties().description.limits.memory_bytes)
    return {};
  Chunk chunk = create_committed(bytes, is_unified);
  // Kernels tell objects apart by their ranges, so a chunk may not span two. The next cannot overlap this one.
  const auto spans_ranges = [&] {
    return range_of(address_of(chunk.shared.get())) != range_of(address_of(chunk.shared.get()) + bytes);
  };
  if (is_unified && spans_ranges()) {
    const Chunk spanning = std::move(chunk);
    chunk = create_committed(bytes, true);
  }
  if (!chunk.buffer || (is_unified && spans_ranges())) return {};
  void* const start = chunk.shared.get();
  const bool has_one_address = is_unified && is_hosts(address_of(start));
  const Address range = has_one_address ? address_of(start) : leaked<VirtualRanges>().take();
  if (range == 0) return {};
  try {
    if (context_.properties().has(feature::stored_pointers))
      enter_in_table(range, has_one_address ? range_of(range) : address_of(start));
    const std::lock_guard lock(chunks_mutex_);
    shared_starts_.reserve(chunks_.size() + 1);
    chunks_.emplace(range, std::move(chunk));
    if (start != nullptr) shared_starts_.push_back(start);
  } catch (...) {
    leaked<VirtualRanges>().release(range);
    throw;
  }
  allocated_bytes_ += bytes;
  return {range, static_cast<std::byte*>(start)};
}

void Memory::free(Address chunk, std::size_t bytes) noexcept {
  std::unique_lock lock(chunks_mutex_);
  auto entry = chunks_.extract(chunk);
  std::erase(shared_starts_, entry.mapped().shared.get());
  lock.unlock();
  entry = {};
  allocated_bytes_ -= bytes;
  leaked<VirtualRanges>().release(chunk);
}

void Memory::enter_in_table(Address range, cl_ulong start) {
  const char* const action = "allocate memory";
  if (!range_table_) {
    std::vector<cl_ulong> empty(range_count);
    range_table_ = context_.create(action, &Api::clCreateBuffer, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                   range_count * sizeof(cl_ulong), empty.data());
  }
  context_.check(
      context_.api().clEnqueueWriteBuffer(queue(), range_table_.get(), CL_TRUE, index_of(range) * sizeof start,
                                          sizeof start, &start, 0, nullptr, nullptr),
      action);
}

cl_mem Memory::expose_ranges(cl_kernel kernel) const {
  if (shared_starts_.empty()) return nullptr;
  context_.check(
      context_.api().clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, shared_starts_.size() * sizeof(void*),
                                         static_cast<const void*>(shared_starts_.data())),
      "let a kernel follow stored pointers");
  return range_table_.get();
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
  const Entry* const chunk = find(address);
  return chunk != nullptr ? BufferOffset{chunk->second.buffer.get(), address - chunk->first} : BufferOffset();
}

const Memory::Entry* Memory::find(Address address) const {
  const auto after = chunks_.upper_bound(address);
  if (after == chunks_.begin()) return nullptr;
  const Entry& chunk = *std::prev(after);
  return address - chunk.first < (is_hosts(chunk.first) ? chunk.second.bytes : range_bytes) ? &chunk : nullptr;
}

cl_mem Memory::buffer_at(Address address) const {
  const Entry* const chunk = find(address);
  return chunk != nullptr ? chunk->second.buffer.get() : nullptr;
}

bool Memory::is_unified(Address address) const { return is_hosts(address) && find(address) != nullptr; }

cl_ulong Memory::start_of_range(Address address) const {
  if (is_hosts(address)) return range_of(address);
  const Entry* const chunk = find(address);
  return chunk != nullptr ? address_of(chunk->second.shared.get()) : 0;
}

/// Creates a buffer and makes the driver commit its memory. The buffer is null if memory is exhausted.
Memory::Chunk Memory::create_committed(std::size_t bytes, bool is_unified) {
  const Api& api = context_.api();
  const Properties& properties = context_.properties();
  Chunk chunk{{nullptr, {&context_}}, {}, bytes};
  cl_int result = CL_SUCCESS;
  if (properties.has(feature::unified_memory) || properties.has(feature::stored_pointers)) {
    chunk.shared.reset(api.clSVMAlloc(context_.handle(),
                                      CL_MEM_READ_WRITE | (is_unified ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0), bytes, 0));
    if (!chunk.shared)
      result = bytes > properties.max_buffer_bytes ? CL_INVALID_BUFFER_SIZE : CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  // A buffer that is given shared virtual memory as its host pointer is stored there. NVIDIA's driver allows four times
  // the size that it reports, so only a refusal counts.
  if (result == CL_SUCCESS)
    chunk.buffer =
        api.own(api.clCreateBuffer(context_.handle(), CL_MEM_READ_WRITE | (chunk.shared ? CL_MEM_USE_HOST_PTR : 0),
                                   bytes, chunk.shared.get(), &result));
  if (const std::uint64_t limit = properties.max_buffer_bytes; result == CL_INVALID_BUFFER_SIZE && bytes > limit)
    fail(errc::out_of_memory, "out of memory: cannot allocate ", bytes, " bytes in one piece on ", context_.name(),
         ", whose driver limits a buffer to ", limit, "; use several buffers");

  // Drivers allocate the memory only at its first use.
  constexpr cl_uchar zero = 0;
  if (result == CL_SUCCESS)
    result =
        api.clEnqueueFillBuffer(queue(), chunk.buffer.get(), &zero, sizeof zero, 0, sizeof zero, 0, nullptr, nullptr);
  if (result == CL_SUCCESS) result = api.clFinish(queue());
  if (is_exhaustion(result) || result == CL_OUT_OF_RESOURCES) {
    queue_.reset();  // The queue may keep reporting the failure.
    return {};
  }
  context_.suspect_fault(result, queue());
  context_.check(result, "allocate memory");
  return chunk;
}

cl_command_queue Memory::queue() {
  if (!queue_) queue_ = context_.create_queue();
  return queue_.get();
}

}  // namespace weft::runtime::opencl
