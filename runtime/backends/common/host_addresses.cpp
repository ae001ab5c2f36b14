#include "runtime/backends/common/host_addresses.hpp"

#ifdef __APPLE__
#include <mach/mach.h>
#else
#include <sys/mman.h>
#include <sys/syscall.h>
#endif
#include <unistd.h>
#include <cerrno>
#include <fstream>
#include <limits>
#include <string>

namespace weft::runtime {
namespace {

constexpr std::size_t min_shadow_bytes = std::size_t{1} << 40;

}  // namespace

#ifdef __APPLE__

std::optional<HostReservation> HostReservation::of(Address start, std::size_t bytes) {
  vm_address_t first = start / vm_page_size * vm_page_size;
  const std::size_t length = round_up(start - first + bytes, vm_page_size);
  const kern_return_t result = vm_map(mach_task_self(), &first, length, 0, VM_FLAGS_FIXED, MEMORY_OBJECT_NULL, 0, FALSE,
                                      VM_PROT_NONE, VM_PROT_NONE, VM_INHERIT_DEFAULT);
  if (result == KERN_NO_SPACE) return std::nullopt;
  HostReservation reservation;
  if (result == KERN_SUCCESS) reservation.pages_ = {reinterpret_cast<void*>(first), {length}};
  return reservation;
}

bool HostReservation::alias(std::byte* source) {
  vm_address_t target = address_of(pages_.get());
  vm_prot_t rights = VM_PROT_NONE, most_rights = VM_PROT_NONE;
  return address_of(source) % vm_page_size == 0 &&
         vm_remap(mach_task_self(), &target, pages_.get_deleter().bytes, 0, VM_FLAGS_FIXED | VM_FLAGS_OVERWRITE,
                  mach_task_self(), address_of(source), FALSE, &rights, &most_rights, VM_INHERIT_NONE) == KERN_SUCCESS;
}

void HostReservation::Unmap::operator()(void* start) const {
  vm_deallocate(mach_task_self(), address_of(start), bytes);
}

bool may_hold_host_objects(Address start, std::size_t bytes) {
  vm_size_t size = 0;
  for (vm_address_t first = start;; first += size) {
    vm_region_basic_info_data_64_t region{};
    mach_msg_type_number_t words = VM_REGION_BASIC_INFO_COUNT_64;
    mach_port_t unused = MACH_PORT_NULL;
    // Gives the first region that ends after the address.
    const kern_return_t result = vm_region_64(mach_task_self(), &first, &size, VM_REGION_BASIC_INFO_64,
                                              reinterpret_cast<vm_region_info_t>(&region), &words, &unused);
    if (result != KERN_SUCCESS) return result != KERN_INVALID_ADDRESS;
    if (first >= start + bytes) return false;
    if (region.protection != VM_PROT_NONE && size < min_shadow_bytes) return true;
  }
}

#else

// The Linux versions make system calls directly, since sanitizers move or refuse a mapping outside their expected
// ranges.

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

bool HostReservation::alias(std::byte* source) {
  const Address start = address_of(pages_.get());
  const std::size_t bytes = pages_.get_deleter().bytes;
  // With an old size of 0, this duplicates a shared mapping.
  if (syscall(SYS_mremap, source, 0L, bytes, long{MREMAP_MAYMOVE | MREMAP_FIXED}, start) != -1) return true;
  // The system may have unmapped the target before it failed.
  if (std::optional<HostReservation> again = of(start, bytes)) again->hand_over();
  return false;
}

void HostReservation::Unmap::operator()(void* start) const { syscall(SYS_munmap, start, bytes); }

bool may_hold_host_objects(Address start, std::size_t bytes) {
  std::ifstream mappings("/proc/self/maps");
  Address first = 0, end = 0;
  char dash = 0;
  std::string access;
  while (mappings >> std::hex >> first >> dash >> end >> access) {
    const bool overlaps = first < start + bytes && start < end;
    if (overlaps && !access.starts_with("---") && end - first < min_shadow_bytes) return true;
    mappings.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return !mappings.eof();
}

#endif

}  // namespace weft::runtime
