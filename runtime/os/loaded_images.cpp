#include "runtime/os/loaded_images.hpp"

#include <dlfcn.h>
#ifdef __linux__
#include <link.h>

#include <algorithm>
#include <span>
#endif

namespace weft::runtime {

bool is_in_loaded_image(std::uintptr_t address) {
  Dl_info image;
  return dladdr(reinterpret_cast<const void*>(address), &image) != 0;
}

#ifdef __linux__
namespace {

using Header = ElfW(Phdr);

struct Place {
  std::uintptr_t address;
  std::optional<ReadOnlySegment> read_only = {};
  bool is_loaded = false;
  bool stays_writable = false;  ///< it is outside the part that the loader protects after relocating it
};

int search_image(dl_phdr_info* image, std::size_t /*size*/, void* state) {
  Place& place = *static_cast<Place*>(state);
  const std::span headers(image->dlpi_phdr, image->dlpi_phnum);
  const auto covers = [&](const Header& each) {
    return place.address - image->dlpi_addr - each.p_vaddr < each.p_memsz;
  };
  const auto segment =
      std::ranges::find_if(headers, [&](const Header& each) { return each.p_type == PT_LOAD && covers(each); });
  if (segment == headers.end()) return 0;
  place.is_loaded = true;
  if ((segment->p_flags & (PF_R | PF_W)) == PF_R) {
    // An image that can move keeps its vtables and other pointers where the loader can write them.
    place.read_only = {image->dlpi_addr + segment->p_vaddr, segment->p_memsz,
                       (segment->p_flags & PF_X) == 0 && image->dlpi_addr != 0, image->dlpi_subs};
  } else if ((segment->p_flags & PF_W) != 0) {
    const auto relocated = std::ranges::find(headers, static_cast<ElfW(Word)>(PT_GNU_RELRO), &Header::p_type);
    place.stays_writable = relocated != headers.end() && !covers(*relocated);
  }
  return 1;
}

Place place_of(std::uintptr_t address) {
  Place place{address};
  dl_iterate_phdr(search_image, &place);
  return place;
}

}  // namespace

bool may_be_function_or_vtable(std::uintptr_t address) {
  const Place place = place_of(address);
  return place.is_loaded && !place.stays_writable;
}

std::optional<ReadOnlySegment> read_only_segment_at(std::uintptr_t address) { return place_of(address).read_only; }
#else
bool may_be_function_or_vtable(std::uintptr_t address) { return is_in_loaded_image(address); }

std::optional<ReadOnlySegment> read_only_segment_at(std::uintptr_t /*address*/) { return std::nullopt; }
#endif

}  // namespace weft::runtime
