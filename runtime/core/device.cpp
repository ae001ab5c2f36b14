#include "runtime/core/device.hpp"

#include "runtime/core/device_list.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"

namespace weft::runtime {

Device::Device(weft::target kind, std::string name, std::unique_ptr<backend::Device> backend,
               std::uint64_t hidden_features)
    : name_(std::move(name)),
      backend_(std::move(backend)),
      description_(backend_->describe()),
      info_{.name = name_.c_str(),
            .model = description_.model.c_str(),
            .architecture = description_.architecture.c_str(),
            .target = kind,
            .version = description_.version,
            .features = description_.features & ~hidden_features,
            .limits = description_.limits},
      memory_(*backend_, name_, description_.limits.memory_bytes, description_.alignment, description_.buffer_limit),
      staging_(*backend_) {}

std::string Device::identity() const {
  return concat(to_string(info_.target), "\n", info_.model, "\n", info_.architecture, "\n", info_.version, "\n",
                info_.features, "\n", info_.limits.compute_units, "\n", description_.driver);
}

std::optional<std::string> Device::explain_stray(Address address, Location location) const {
  if (location.kind == Location::Kind::past_buffer) return "past the end of a buffer";
  if (location.kind == Location::Kind::destroyed) return "into a buffer that was destroyed, or past the end of one";
  if (const Device* const owner = leaked<DeviceList>().other_owner_of(address, *this))
    return concat("into a buffer of another device, ", owner->name(), ", but the queue is on ", name_,
                  "; copy the data to a buffer on the queue's device");
  return std::nullopt;
}

}  // namespace weft::runtime
