#include "runtime/backends/vulkan/host_addresses.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <cerrno>
#include <fstream>
#include <limits>
#include <string>

namespace weft::runtime::vulkan {

// These make system calls directly, since sanitizers move or refuse a mapping outside the ranges that they expect.

std::optional<HostReservation> HostReservation::of(Address start, std::size_t bytes) {
  const auto page = static_cast<std::size_t>(getpagesize());
  const Address first = start / page * page;
  const std::size_t length = round_up(start - first + bytes, page);
  constexpr long flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  const long mapped = syscall(SYS_mmap, first, length, long{PROT_NONE}, flags, -1L, 0L);
  if (mapped == -1) return errno == EEXIST ? std::nullopt : std::optional(HostReservation());

  HostReservation reservation;
  reservation.pages_ = {reinterpret_cast<void*>(mapped), {length}};
  // A kernel that does not know the flag takes the address as a hint.
  if (static_cast<Address>(mapped) != first) return std::nullopt;
  return reservation;
}

void HostReservation::Unmap::operator()(void* start) const { syscall(SYS_munmap, start, bytes); }

bool may_hold_host_objects(Address start, std::size_t bytes) {
  constexpr std::size_t least_shadow_bytes = std::size_t{1} << 40;
  std::ifstream mappings("/proc/self/maps");
  Address first = 0, end = 0;
  char dash = 0;
  std::string access;
  while (mappings >> std::hex >> first >> dash >> end >> access) {
    const bool overlaps = first < start + bytes && start < end;
    if (overlaps && !access.starts_with("---") && end - first < least_shadow_bytes) return true;
    mappings.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return !mappings.eof();
}

}  // namespace weft::runtime::vulkan
