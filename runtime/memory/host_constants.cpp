#include "runtime/memory/host_constants.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/memory/variables.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

namespace weft::runtime {
namespace {

struct Constant {
  std::vector<std::byte> value;
  std::map<Device*, Address> copies;
};

constexpr std::size_t max_segment_bytes = std::size_t{64} << 20;

struct Segment {
  Constant constant;
  std::uint64_t unloads = 0;  ///< as of the last time that its value was read
};

struct Constants {
  std::mutex mutex;
  std::map<std::pair<Address, std::uint64_t>, Constant> by_place;
  std::map<Address, Segment> segments;
};

bool is_settled(const image::HostObject& object) {
  if (object.initialised == nullptr) return false;
  if ((std::atomic_ref(*object.initialised).load(std::memory_order_acquire) & 1) == 0) return false;
  return !object.may_be_late ||
         std::ranges::any_of(bytes_of(object), [](std::byte each) { return each != std::byte(); });
}

void set_value(Constant& constant, std::span<const std::byte> value) {
  if (constant.value.size() == value.size() && std::memcmp(constant.value.data(), value.data(), value.size()) == 0)
    return;
  // Any earlier value belongs to a library that has been unloaded from this address.
  for (const auto& [device, copy] : std::exchange(constant.copies, {})) device->memory().deallocate(copy);
  constant.value.assign(value.begin(), value.end());
}

Address copy_on(Device& device, Constant& constant) {
  if (const auto known = constant.copies.find(&device); known != constant.copies.end()) return known->second;
  return constant.copies[&device] = upload_new(device, constant.value);
}

/// Reads without `memcpy`, which AddressSanitizer would stop at the gaps between constants.
[[gnu::no_sanitize_address]] std::vector<std::byte> read_segment(Address start, std::size_t bytes) {
  std::vector<std::byte> value(bytes);
  const auto* const from = reinterpret_cast<const volatile std::byte*>(start);
  for (std::size_t i = 0; i < bytes; ++i) value[i] = from[i];
  return value;
}

}  // namespace

Address constant_copy_on(Device& device, image::HostObject& object) {
  if (object.initialised == nullptr) return 0;
  auto& constants = leaked<Constants>();
  const std::lock_guard lock(constants.mutex);
  if (object.state == nullptr) {
    if (!is_settled(object)) return 0;
    Constant& constant = constants.by_place[{address_of(object.address), object.bytes}];
    set_value(constant, bytes_of(object));
    object.state = &constant;
  }
  return copy_on(device, *static_cast<Constant*>(object.state));
}

Address in_segment_copy_on(Device& device, const ReadOnlySegment& segment, Address pointer) {
  if (segment.bytes > max_segment_bytes) return 0;
  // This keeps each constant's alignment, and stays inside the segment's first page.
  const Address start = segment.start - segment.start % detail::abi::buffer_alignment;
  auto& constants = leaked<Constants>();
  const std::lock_guard lock(constants.mutex);
  Segment& known = constants.segments[start];
  if (known.constant.value.empty() || known.unloads != segment.unloads)
    set_value(known.constant, read_segment(start, segment.start + segment.bytes - start));
  known.unloads = segment.unloads;
  return copy_on(device, known.constant) + (pointer - start);
}

}  // namespace weft::runtime
