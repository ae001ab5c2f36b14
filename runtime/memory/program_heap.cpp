#include "runtime/memory/program_heap.hpp"

#include "runtime/memory/fork_copy.hpp"
#include "runtime/memory/unified_blocks.hpp"
#include "runtime/os/driver_lifetime.hpp"
#include "runtime/os/system.hpp"

#include <pthread.h>
#include <cerrno>
#include <cstdio>

namespace weft::runtime {
namespace {

/// A full device is asked again only once this much more has been requested, since a refusal takes far longer than an
/// allocation.
constexpr std::int64_t bytes_between_refusals = std::int64_t{8} << 20;
constinit std::atomic<std::int64_t> bytes_until_retry = 0;

/// The system's allocator leaves `errno` alone when it succeeds, and drivers do not.
class KeptErrno {
 public:
  KeptErrno() = default;
  KeptErrno(const KeptErrno&) = delete;
  KeptErrno& operator=(const KeptErrno&) = delete;
  ~KeptErrno() { errno = before_; }

 private:
  const int before_ = errno;
};

}  // namespace

void ProgramHeap::start(Device& device) {
  if (pool_ != nullptr || !has_one_address(device)) return;
  device_ = &device;
  pool_ = &device.unified();
  watch_forks();
  // NVIDIA's CUDA driver leaves its memory mapped, and profilers need its handlers.
  if (!device.shares_host_memory() && device.info().target != target::cuda) keep_drivers_at_exit();
  open_pool_ = &device.unified();
}

void ProgramHeap::watch_forks() {
  // A child's own children get a copy too, since a driver's handler may unmap the heap's addresses at every fork.
  static constinit thread_local ForkCopy* copy = nullptr;
  pthread_atfork(
      [] {
        const InRuntime in_runtime;
        if (!device_->shares_host_memory()) copy = new ForkCopy(pool_.load()->pages());
      },
      [] { delete std::exchange(copy, nullptr); },
      [] {
        close();
        if (copy != nullptr) copy->install_in_child();
        delete std::exchange(copy, nullptr);
      });
}

Address ProgramHeap::grow_and_allocate(UnifiedPool& pool, std::size_t bytes, std::size_t alignment) noexcept {
  const auto requested = static_cast<std::int64_t>(std::min<std::size_t>(bytes, bytes_between_refusals - 1)) + 1;
  if (bytes_until_retry > 0 && bytes_until_retry.fetch_sub(requested) > requested) return 0;
  const InRuntime in_runtime;
  const KeptErrno kept;
  try {
    device_->throw_if_lost();
    while (pool.grow(bytes, alignment))
      if (const Address block = pool.take(bytes, alignment)) return block;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the system's heap takes over
  }
  if (bytes >= os::usable_memory_bytes()) return 0;  // The system will refuse it too.
  has_spilled_ = true;
  // A device that refuses a large block may still have room for small ones.
  if (requested < bytes_between_refusals) bytes_until_retry = bytes_between_refusals;
  return 0;
}

void ProgramHeap::trim(UnifiedPool& pool) noexcept try {
  if (InRuntime::is_active()) return;  // The caller may hold a back end's lock.
  const InRuntime in_runtime;
  const KeptErrno kept;
  pool.pages().trim_to(UINT64_MAX);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the chunks merely stay
}

std::optional<std::size_t> ProgramHeap::size_of(Address block) noexcept {
  const UnifiedPool* const pool = owner_of(block);
  if (pool == nullptr) return std::nullopt;
  const std::optional<std::size_t> size = pool->size_of(block);
  if (!size) abort_for(block);
  return size;
}

bool ProgramHeap::resize(Address block, std::size_t bytes) noexcept {
  UnifiedPool* const pool = owner_of(block);
  return pool != nullptr && pool->resize(block, bytes);
}

void ProgramHeap::abort_for(Address block) noexcept {
  std::fprintf(stderr, "weft: %p was already freed, or is not the start of a block of the heap\n",
               reinterpret_cast<void*>(block));
  std::abort();
}

}  // namespace weft::runtime
