// Finds devices by position and by name, loading each driver only when it is needed.
#pragma once

#include "runtime/core/device.hpp"

#include <string_view>

namespace weft::runtime {

class DeviceList {
 public:
  /// Returns the device at an index, or null past the last. Hardware GPUs come first, then `cpu`, then software
  /// drivers. Most programs have no code for `check`, so it is listed only if WEFT_DEVICE names it.
  Device* at(std::size_t index);
  /// Finds a device by a name such as "cpu", "cuda", "cuda:1" or "check:subgroup=8". Throws if there is no such device.
  Device& named(std::string_view name);
  /// Returns the device that WEFT_DEVICE names, or else the best device that the program has code for, which is chosen
  /// once.
  Device& preferred();
  /// Returns why a target has no device, or null if it has one.
  const char* absence_of(weft::target kind);
  /// Returns why one of a target's devices was left out, or null past the last such device.
  const char* left_out(weft::target kind, std::size_t index);

  /// The device other than `asker` whose memory holds an address, if any. Loads no driver.
  Device* other_owner_of(Address address, const Device& asker);

 private:
  /// The result of discovering one target's devices.
  struct Found {
    std::vector<std::unique_ptr<Device>> devices;
    std::string absence;
    std::vector<std::string> left_out;
  };

  static std::unique_ptr<Found> discover(weft::target kind);
  const Found& found(weft::target kind);
  Device& best_for_program();
  Device& find(std::string_view name, std::string_view origin);
  Device& configured(weft::target kind, std::string_view name);
  std::string names();

  std::array<std::mutex, detail::target_count> discovering_;
  std::array<const Found*, detail::target_count> found_ = {};
  std::mutex choosing_;
  Device* best_ = nullptr;
  std::mutex configuring_;
  std::map<std::string, std::unique_ptr<Device>, std::less<>> configured_;  ///< by name
};

}  // namespace weft::runtime
