#include "runtime/memory/unified_blocks.hpp"

#include "runtime/core/message.hpp"
#include "runtime/core/queue.hpp"

namespace weft::runtime {
namespace {

/// The freed memory that may wait for the queues before an allocation blocks.
constexpr std::uint64_t usual_backlog_bytes = std::uint64_t{128} << 20;

Address take_or_grow(UnifiedPool& pool, std::size_t bytes, std::size_t alignment) {
  // Another thread may take the new room first.
  do {
    if (const Address block = pool.take(bytes, alignment)) return block;
  } while (pool.grow(bytes, alignment));
  return 0;
}

}  // namespace

bool has_one_address(Device& device) {
  if ((device.info().features & detail::feature_bit(feature::unified_memory)) == 0) return false;
  if (!device.unified().pages().has_grown()) {
    const Ref<Queue> opener = make_ref<Queue>(device, Queue::Purpose::own_buffers);
    device.unified().grow(0, 1);
  }
  return device.unified().pages().has_one_address();
}

Address allocate_unified_block(Device& device, std::size_t bytes, std::size_t alignment) {
  UnifiedPool& pool = device.unified();
  if (const Address block = pool.take(bytes, alignment)) return block;
  device.throw_if_lost();
  if (!has_one_address(device))
    fail(errc::unsupported,
         "a unified_allocator needs unified_memory with one address for the host and kernels, which ", device.name(),
         " (", device.info().model, ") lacks; copy the data to a weft::buffer");

  const bool may_wait = !is_in_host_task();
  if (may_wait) {
    device.memory().trim_to(UINT64_MAX);
    if (pool.waiting_bytes() > usual_backlog_bytes && pool.waiting_bytes() / 2 > bytes)
      device.memory().finish_deferred();
  }
  if (const Address block = take_or_grow(pool, bytes, alignment)) return block;
  if (may_wait) {
    device.memory().finish_deferred();
    device.memory().trim_to(0);
    if (const Address block = take_or_grow(pool, bytes, alignment)) return block;
  }
  fail(errc::out_of_memory, "out of memory: cannot allocate ", bytes, " bytes of unified memory on ", device.name());
}

}  // namespace weft::runtime
