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

struct Constants {
  std::mutex mutex;
  std::map<std::pair<Address, std::uint64_t>, Constant> by_place;
};

bool is_settled(const image::HostObject& object) {
  if (object.initialised == nullptr) return false;
  if ((std::atomic_ref(*object.initialised).load(std::memory_order_acquire) & 1) == 0) return false;
  return !object.may_be_late ||
         std::ranges::any_of(bytes_of(object), [](std::byte each) { return each != std::byte(); });
}

Constant& constant_for(const image::HostObject& object, Constants& constants) {
  Constant& constant = constants.by_place[{address_of(object.address), object.bytes}];
  if (!constant.value.empty() && std::memcmp(constant.value.data(), object.address, object.bytes) == 0) return constant;
  // Any earlier value belongs to a library that has been unloaded from this address.
  for (const auto& [device, copy] : std::exchange(constant.copies, {})) device->memory().deallocate(copy);
  constant.value.assign(bytes_of(object).begin(), bytes_of(object).end());
  return constant;
}

}  // namespace

Address constant_copy_on(Device& device, image::HostObject& object) {
  if (object.initialised == nullptr) return 0;
  auto& constants = leaked<Constants>();
  const std::lock_guard lock(constants.mutex);
  if (object.state == nullptr) {
    if (!is_settled(object)) return 0;
    object.state = &constant_for(object, constants);
  }
  Constant& constant = *static_cast<Constant*>(object.state);
  if (const auto known = constant.copies.find(&device); known != constant.copies.end()) return known->second;
  return constant.copies[&device] = upload_new(device, constant.value);
}

}  // namespace weft::runtime
