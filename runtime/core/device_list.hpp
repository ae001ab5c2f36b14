// Finds devices by position and by name, loading each driver only when it is needed.
#pragma once

#include "runtime/core/device.hpp"

#include <string_view>

namespace weft::runtime {

class DeviceList {
 public:
  /// Real GPUs, then `cpu`, then software drivers; null past the last. Most programs have no code for `check`, so it
  /// follows only if WEFT_DEVICE names it.
  Device* at(std::size_t index);
  /// "cpu", "cuda", "cuda:1" or "check:subgroup=8". Throws if there is no such device.
  Device& named(std::string_view name);
  /// The one that WEFT_DEVICE names, else the best that the program has code for. That stays the same from the first
  /// call on.
  Device& preferred();
  /// Why a target has no device, or null if it has one.
  const char* absence_of(weft::target kind);
  /// Why a device was left out of a target that has others; null past the last.
  const char* left_out(weft::target kind, std::size_t index);

  /// The device other than `asker` whose memory holds an address, if any. Loads no driver.
  Device* other_owner_of(Address address, const Device& asker);

 private:
  /// What looking for one target's devices gave.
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
