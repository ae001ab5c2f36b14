#include "runtime/backends/cuda/unified_memory.hpp"

#include "runtime/backends/common/unified_setting.hpp"

namespace weft::runtime::cuda {
namespace {

constexpr const char* action = "allocate unified memory";

}  // namespace

UnifiedMemory::UnifiedMemory(const Context& context, bool has_concurrent_managed_access)
    : context_(context),
      uses_managed_memory_(has_concurrent_managed_access && unified_setting() != UnifiedSetting::host) {}

Address UnifiedMemory::allocate(std::size_t bytes) {
  if (const Address managed = uses_managed_memory_ ? allocate_managed(bytes) : 0) return managed;
  void* start = nullptr;
  const Result result = context_.try_call(&Driver::allocate_pinned, &start, bytes, Driver::pinned_and_mapped);
  if (result == Result::out_of_memory) return 0;
  context_.check(result, action);
  return address_of(start);
}

// More managed memory than the card can hold would thrash, and may hang it. The driver does not say how much has moved
// to the card already, so all of it counts against what is free.
Address UnifiedMemory::allocate_managed(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  std::size_t free_bytes = 0, total_bytes = 0;
  context_.call(action, &Driver::free_memory, &free_bytes, &total_bytes);
  if (managed_bytes_ + bytes > free_bytes) return 0;
  DevicePointer start = 0;
  const Result result = context_.try_call(&Driver::allocate_managed, &start, bytes, Driver::managed_for_all_streams);
  if (result == Result::out_of_memory) return 0;
  context_.check(result, action);
  managed_.insert(start);
  managed_bytes_ += bytes;
  return start;
}

void UnifiedMemory::free(Address chunk, std::size_t bytes) noexcept {
  std::unique_lock lock(mutex_);
  const bool is_managed = managed_.erase(chunk) != 0;
  managed_bytes_ -= is_managed ? bytes : 0;
  lock.unlock();
  is_managed ? context_.try_call(&Driver::free, chunk)
             : context_.try_call(&Driver::free_pinned, reinterpret_cast<void*>(chunk));
}

}  // namespace weft::runtime::cuda
