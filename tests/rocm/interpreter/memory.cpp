#include "tests/rocm/interpreter/memory.hpp"

#include <algorithm>
#include <cstring>

namespace weft_test::amd {

const Region& Memory::look_up(u64 address, u32 bytes) {
  auto* const known =
      std::find_if(recent_.begin(), recent_.end() - 1, [&](const Region& each) { return each.holds(address, bytes); });
  if (!known->holds(address, bytes)) *known = find_(address);
  if (!known->holds(address, bytes))
    throw Fault("the ", bytes, " bytes at ", hexadecimal(address), " are in no allocation");
  std::rotate(recent_.begin(), known, known + 1);
  return recent_[0];
}

void Memory::read_through_scalar_cache(u64 address, std::span<u8> to) {
  const Region& region = region_of(address, to.size());
  if (!region.is_writable) {
    std::memcpy(to.data(), reinterpret_cast<const void*>(address), to.size());
    return;
  }
  while (!to.empty()) {
    const u64 within = address % line_bytes, start = address - within, count = std::min(line_bytes - within, to.size());
    const auto [line, is_new] = scalar_cache_.try_emplace(start);
    // A line lies in one page, so it can be read even where the region ends within it.
    if (is_new) std::memcpy(line->second.data(), reinterpret_cast<const void*>(start), line_bytes);
    std::memcpy(to.data(), &line->second[within], count);
    to = to.subspan(count);
    address += count;
  }
}

}  // namespace weft_test::amd
