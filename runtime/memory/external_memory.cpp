#include "runtime/memory/external_memory.hpp"

#include "runtime/core/message.hpp"
#include "runtime/memory/program_heap.hpp"
#include "runtime/memory/unified_blocks.hpp"
#include "runtime/os/system.hpp"

namespace weft::runtime {
namespace {

using Kind = Lease::Kind;

/// Rejects a size over the limit, which would make some drivers swap until the process is killed.
void check_size(std::size_t bytes, std::uint64_t limit, const char* kind) {
  if (bytes >= limit)
    fail(errc::out_of_memory, "out of memory: cannot allocate ", bytes, " bytes of ", kind, " memory; the limit is ",
         limit);
}

/// Frees the leases that have ended, which a program that never waits would otherwise accumulate.
void collect(Device& device) { device.memory().trim_to(UINT64_MAX); }

void check_wrapping(Address start, std::size_t bytes, const char* role) {
  if (start == 0) fail(errc::invalid_argument, role, " is null but has ", bytes, " bytes");
  if (start + bytes < start)
    fail(errc::invalid_argument, role, " has ", bytes, " bytes, and runs past the end of all memory");
}

[[noreturn]] void refuse_unified(const Device& device) {
  fail(errc::unsupported, "a unified_buffer needs unified_memory, which ", device.name(), " (", device.info().model,
       ") lacks; copy between a buffer and a pinned_buffer");
}

}  // namespace

Lease* lease_pinned(Device& device, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  check_size(bytes, os::usable_memory_bytes(), "page-locked");
  collect(device);
  std::byte* const start = device.backend().allocate_pinned(bytes);
  return device.leases().open(address_of(start), 0, Kind::host,
                              [&device, start, bytes] { device.backend().free_pinned(start, bytes); });
}

std::pair<Lease*, std::byte*> lease_unified(Device& device, std::size_t bytes) {
  if ((device.info().features & detail::feature_bit(feature::unified_memory)) == 0) refuse_unified(device);
  if (bytes == 0) return {};
  check_size(bytes, device.limits().memory_bytes, "unified");
  if (has_one_address(device)) {
    const Address block = allocate_unified_block(device, bytes, detail::abi::buffer_alignment);
    return {device.leases().open(block, bytes, Kind::both,
                                 [&device, block] { device.unified().give_back_and_trim(block); }),
            reinterpret_cast<std::byte*>(block)};
  }
  collect(device);
  // The gap keeps a pointer one past the end out of any other buffer.
  const std::size_t chunk_bytes = round_up(bytes + 1, detail::abi::buffer_alignment);
  const backend::IfSupported<backend::Unified> allocated = device.backend().allocate_unified(chunk_bytes, false);
  if (!allocated) refuse_unified(device);
  const auto [start, host] = *allocated;
  if (start == 0)
    fail(errc::out_of_memory, "out of memory: cannot allocate ", bytes, " bytes of unified memory on ", device.name());
  return {device.leases().open(start, bytes, start == address_of(host) ? Kind::both : Kind::device,
                               [&device, start, chunk_bytes] { device.backend().free_unified(start, chunk_bytes); }),
          host};
}

Lease* lock_pages(Device& device, Address start, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  constexpr const char* role = "the range to page-lock";
  check_wrapping(start, bytes, role);
  if (const Location location = device.memory().locate(start); location.kind != Location::Kind::outside)
    fail(errc::invalid_argument, role, " is in a buffer, not in host memory");
  // A driver cannot lock the program's heap if that is unified memory, which copies reach quickly as it is.
  if (device.unified().owns(start) || ProgramHeap::owns(start)) return nullptr;
  void* const pages = reinterpret_cast<void*>(start);
  if (!device.backend().lock_pages(pages, bytes)) return nullptr;
  // The lease ends without waiting for queues, since the owner may free the range as soon as it is unlocked.
  return device.leases().open(start, 0, Kind::borrowed, [&device, pages] { device.backend().unlock_pages(pages); });
}

Lease* adopt(Device& device, Address start, std::size_t bytes, std::function<void()> on_release) {
  if (bytes == 0) return device.leases().open(0, 0, Kind::borrowed, std::move(on_release));
  constexpr const char* role = "the range to adopt";
  check_wrapping(start, bytes, role);
  const backend::IfSupported<bool> is_accessible = device.backend().can_access(start, bytes);
  if (!is_accessible) fail(errc::unsupported, device.name(), " cannot adopt memory; only cuda, rocm and cpu can");
  if (!*is_accessible) fail(errc::invalid_argument, role, " is not all in the memory of ", device.name());
  if (const Location location = device.memory().locate(start);
      location.kind != Location::Kind::outside && bytes > location.bytes_left)
    fail(errc::invalid_argument, role, " is in a buffer that was destroyed, or runs past the end of one");
  collect(device);
  return device.leases().open(start, bytes, device.info().target == target::cpu ? Kind::both : Kind::device,
                              std::move(on_release));
}

}  // namespace weft::runtime
