#include "runtime/core/device_list.hpp"

#include "runtime/backends/common/unified_setting.hpp"
#include "runtime/core/hidden_features.hpp"
#include "runtime/core/message.hpp"
#include "runtime/core/publish.hpp"
#include "runtime/launch/kernel.hpp"
#include "runtime/launch/program_samples.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace weft::runtime {
namespace {

struct DeviceName {
  weft::target kind;
  std::size_t index = 0;
  bool has_settings = false;
};

const backend::Backend* backend_of(weft::target kind) {
  const auto backends = backend::all();
  const auto found = std::ranges::find(backends, kind, &backend::Backend::target);
  return found != backends.end() ? &*found : nullptr;
}

std::optional<DeviceName> parse(std::string_view name) {
  const std::size_t colon = name.find(':');
  for (int i = 0; i < detail::target_count; ++i) {
    DeviceName parsed{static_cast<target>(i)};
    if (name.substr(0, colon) != to_string(parsed.kind)) continue;
    if (colon == std::string_view::npos) return parsed;
    const char* const end = name.data() + name.size();
    const auto [stop, problem] = std::from_chars(name.data() + colon + 1, end, parsed.index);
    parsed.has_settings = problem != std::errc() || stop != end;
    const backend::Backend* const owner = backend_of(parsed.kind);
    if (!parsed.has_settings || (owner != nullptr && owner->configure != nullptr)) return parsed;
  }
  return std::nullopt;
}

}  // namespace

Device* DeviceList::at(std::size_t index) {
  for (const bool software : {false, true})
    for (const backend::Backend& each : backend::all())
      if (each.target != target::check)
        for (const auto& device : found(each.target).devices)
          if (device->is_software() == software && index-- == 0) return device.get();
  const char* const name = std::getenv("WEFT_DEVICE");
  const std::optional<DeviceName> wanted = parse(name != nullptr ? name : "");
  return index == 0 && wanted && wanted->kind == target::check && wanted->index == 0 ? &preferred() : nullptr;
}

Device& DeviceList::named(std::string_view name) { return find(name, ""); }

Device& DeviceList::preferred() {
  const char* const name = std::getenv("WEFT_DEVICE");
  if (name != nullptr && *name != '\0') return find(name, " (from WEFT_DEVICE)");
  const std::lock_guard lock(choosing_);
  if (best_ == nullptr) best_ = &best_for_program();
  return *best_;
}

// A GPU that only some source files have code for is still preferred to the CPU, since the other files may be meant for
// another device.
Device& DeviceList::best_for_program() {
  const std::vector<image::Kernel> samples = program_samples();
  Device* partly = nullptr;
  for (std::size_t i = 0; Device* const device = at(i); ++i) {
    if (partly != nullptr && (device->info().target == target::cpu || device->is_software())) break;
    const auto runs = [&](const image::Kernel& sample) { return has_code_for(sample, *device); };
    if (std::ranges::all_of(samples, runs)) return *device;
    if (partly == nullptr && std::ranges::any_of(samples, runs)) partly = device;
  }
  // Only a web page can be without cpu.
  if (at(0) == nullptr) fail(errc::unsupported, "there is no device: ", absence_of(target::webgpu));
  return partly != nullptr ? *partly : *at(0);
}

const char* DeviceList::absence_of(weft::target kind) {
  if (static_cast<int>(kind) >= detail::target_count) return "this version of Weft does not know the target";
  const Found& result = found(kind);
  return result.devices.empty() ? result.absence.c_str() : nullptr;
}

const char* DeviceList::left_out(weft::target kind, std::size_t index) {
  if (static_cast<int>(kind) >= detail::target_count) return nullptr;
  const std::vector<std::string>& reasons = found(kind).left_out;
  return index < reasons.size() ? reasons[index].c_str() : nullptr;
}

Device* DeviceList::other_owner_of(Address address, const Device& asker) {
  const auto owns = [&](Device& device) {
    const Location location = &device != &asker ? device.locate(address) : Location();
    return location.kind != Location::Kind::outside && (location.has_gap || location.bytes_left != 0);
  };
  for (const Found*& slot : found_) {
    const Found* const result = published(slot);
    if (result == nullptr) continue;
    for (const auto& device : result->devices)
      if (owns(*device)) return device.get();
  }
  const std::lock_guard lock(configuring_);
  for (const auto& [name, device] : configured_)
    if (owns(*device)) return device.get();
  return nullptr;
}

std::unique_ptr<DeviceList::Found> DeviceList::discover(weft::target kind) {
  auto result = std::make_unique<Found>();
  const backend::Backend* const chosen = backend_of(kind);
  if (chosen == nullptr) {
    result->absence = "host means code outside any kernel; the processor's device is cpu";
    return result;
  }
  // Outside the `try`: a misspelt setting is an error, not a missing device.
  const std::uint64_t hidden = hidden_features();
  unified_setting();
  try {
    const DriverSetup setup;
    backend::Devices devices = chosen->discover();
    result->left_out = std::move(devices.left_out);
    for (auto& device : devices) {
      std::string name = kind == target::cpu || kind == target::check
                             ? to_string(kind)
                             : concat(to_string(kind), ":", result->devices.size());
      result->devices.push_back(std::make_unique<Device>(kind, std::move(name), std::move(device), hidden));
    }
  } catch (const error& reason) {
    result->absence = reason.what();
  }
  return result;
}

const DeviceList::Found& DeviceList::found(weft::target kind) {
  const auto index = static_cast<std::size_t>(kind);
  const std::lock_guard lock(discovering_[index]);
  if (found_[index] == nullptr) publish<const Found>(found_[index], discover(kind).release());
  return *found_[index];
}

Device& DeviceList::find(std::string_view name, std::string_view origin) {
  const std::optional<DeviceName> wanted = parse(name);
  if (!wanted)
    fail(errc::invalid_argument, "unknown device '", name, "'", origin,
         ": a name is a target, or a target and a number as in cuda:1. Devices here: ", names());
  if (wanted->has_settings) return configured(wanted->kind, name);
  const auto& [devices, absence, left_out] = found(wanted->kind);
  if (wanted->index < devices.size()) return *devices[wanted->index];
  fail(errc::invalid_argument, "device '", name, "'", origin,
       " is absent: ", devices.empty() ? absence : concat("the last device of that target is ", devices.back()->name()),
       ". Devices here: ", names());
}

Device& DeviceList::configured(weft::target kind, std::string_view name) {
  const std::lock_guard lock(configuring_);
  if (const auto known = configured_.find(name); known != configured_.end()) return *known->second;
  auto device = std::make_unique<Device>(
      kind, std::string(name), backend_of(kind)->configure(name.substr(name.find(':') + 1)), hidden_features());
  return *configured_.emplace(name, std::move(device)).first->second;
}

std::string DeviceList::names() {
  std::string list;
  for (std::size_t i = 0; const Device* const device = at(i); ++i) list += (i == 0 ? "" : ", ") + device->name();
  return list;
}

}  // namespace weft::runtime
