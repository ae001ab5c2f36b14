#include "runtime/memory/program_heap.hpp"

#include "runtime/memory/fork_copy.hpp"
#include "runtime/memory/unified_blocks.hpp"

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
  open_pool_ = &device.unified();
}

void ProgramHeap::watch_forks() {
  // Not in a forked child, whose heap is already private.
  static constinit thread_local ForkCopy* copy = nullptr;
  pthread_atfork(
      [] {
        const InRuntime in_runtime;
        // These devices' memory is ordinary, so the system copies it.
        const target kind = device_->info().target;
        if (device() != nullptr && kind != target::cpu && kind != target::check)
          copy = new ForkCopy(pool_.load()->pages());
      },
      [] { delete std::exchange(copy, nullptr); },
      [] {
        close();
        if (copy != nullptr) std::exchange(copy, nullptr)->install_in_child();
      });
}

Address ProgramHeap::grow_and_allocate(UnifiedPool& pool, std::size_t bytes, std::size_t alignment) noexcept {
  const auto requested = static_cast<std::int64_t>(std::min<std::size_t>(bytes, bytes_between_refusals - 1)) + 1;
  if (bytes_until_retry > 0 && (bytes_until_retry -= requested) > 0) return 0;
  const InRuntime in_runtime;
  const KeptErrno kept;
  try {
    device_->throw_if_lost();
    while (pool.grow(bytes, alignment))
      if (const Address block = pool.take(bytes, alignment)) return block;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the system's heap takes over
  }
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
