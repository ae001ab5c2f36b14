#include "runtime/backends/opencl/device.hpp"

#include "runtime/backends/opencl/foreign_program.hpp"
#include "runtime/backends/opencl/program.hpp"
#include "runtime/backends/opencl/stream.hpp"
#include "runtime/backends/opencl/subgroups.hpp"
#include "runtime/backends/opencl/vendors.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>

namespace weft::runtime::opencl {
namespace {

class Device final : public backend::Device {
 public:
  Device(const Api& api, Properties properties, std::size_t ordinal)
      : api_(api),
        properties_(std::move(properties)),
        context_(api_, properties_, *this, concat("opencl:", ordinal)),
        memory_(context_) {
    Context probing(api_, properties_, *this, context_.name());  // A device that is only listed keeps no context.
    properties_.description.limits.subgroup_size = usable_subgroup_size(probing);
  }

  backend::Description describe() const override { return properties_.description; }

  std::unique_ptr<backend::Stream> create_stream(priority level) override {
    context_.open();
    return make_stream(context_, memory_, level);
  }

  Address allocate(std::size_t bytes) override { return memory_.allocate(bytes); }
  void free(Address chunk, std::size_t bytes) noexcept override { memory_.free(chunk, bytes); }

  backend::IfSupported<backend::Unified> allocate_unified(std::size_t bytes, bool /*is_one_array*/) override {
    return memory_.allocate_unified(bytes);
  }

  std::byte* allocate_pinned(std::size_t bytes) override {
    constexpr std::size_t alignment = detail::abi::buffer_alignment;
    Pinned pinned = memory_.pin(bytes + alignment);
    auto* const start = reinterpret_cast<std::byte*>(round_up(address_of(pinned.bytes), alignment));
    const std::lock_guard lock(pinning_);
    pinned_.emplace(start, std::move(pinned));
    return start;
  }

  void free_pinned(std::byte* start, std::size_t /*bytes*/) noexcept override try {
    std::unique_lock lock(pinning_);
    const auto entry = pinned_.extract(start);
    lock.unlock();
    memory_.unpin(entry.mapped());
  } catch (const error&) {  // NOLINT(bugprone-empty-catch): releasing the buffer unmaps it too
  }

  native_range native(Address address) override {
    auto [buffer, offset] = memory_.locate(address);
    return {buffer, offset};
  }

  backend::IfSupported<std::unique_ptr<backend::Texture>> create_texture(
      const detail::abi::texture_description& described) override {
    return images_.create(described);
  }

  bool runs(const image::Variant& variant) const override {
    return variant.architecture !=
           (properties_.lockstep ? image::opencl_independent_architecture : image::opencl_lockstep_architecture);
  }

  std::unique_ptr<backend::Program> load(const image::Kernel& kernel, const image::Variant& variant) override {
    return std::make_unique<Program>(context_, memory_, images_, kernel, variant);
  }

  backend::IfSupported<std::unique_ptr<backend::Program>> load_foreign(const image::Kernel& kernel,
                                                                       const image::Variant& variant) override {
    return std::make_unique<ForeignProgram>(context_, memory_, kernel, variant);
  }

 private:
  const Api api_;
  Properties properties_;
  Context context_;
  Memory memory_;
  Images images_{context_};
  std::mutex pinning_;
  std::map<std::byte*, Pinned> pinned_;
};

/// Returns what `clGetPlatformIDs` or `clGetDeviceIDs` lists. They report an empty list as an error.
template <class Handle, class Function, class... Arguments>
std::vector<Handle> list(Function get_ids, Arguments... arguments) {
  cl_uint count = 0;
  if (!query_succeeded(get_ids(arguments..., 0, nullptr, &count))) return {};
  std::vector<Handle> handles(count);
  return query_succeeded(get_ids(arguments..., count, handles.data(), nullptr)) ? handles : std::vector<Handle>();
}

}  // namespace

backend::Devices discover() { return discover_through(Api::open()); }

backend::Devices discover_through(const Api& api) {
  const auto platforms = list<cl_platform_id>(api.clGetPlatformIDs);
  backend::Devices devices;
  explain_unloaded_drivers(devices);
  std::vector<Properties> usable;
  for (std::size_t index = 0; index < platforms.size(); ++index) {
    try {
      for (cl_device_id device : list<cl_device_id>(api.clGetDeviceIDs, platforms[index], CL_DEVICE_TYPE_ALL)) {
        Properties properties = query_properties(api, platforms[index], device);
        if (properties.defect.empty()) {
          const auto place = std::ranges::upper_bound(usable, properties.rank, {}, &Properties::rank);
          usable.insert(place, std::move(properties));
        } else {
          devices.leave_out(properties.description.model, "it " + properties.defect);
        }
      }
    } catch (const error& reason) {
      devices.leave_out(concat("platform ", index), reason.what());
    }
  }
  for (const Properties& properties : usable) {
    try {
      devices.push_back(std::make_unique<Device>(api, properties, devices.size()));
    } catch (const error& reason) {
      devices.leave_out(properties.description.model, reason.what());
    }
  }
  devices.require_one(platforms.empty()
                          ? "the OpenCL loader finds no driver; each needs an .icd file in /etc/OpenCL/vendors"
                          : "no OpenCL driver finds a device");
  return devices;
}

constinit const backend::Backend registration = {target::opencl, discover};

}  // namespace weft::runtime::opencl
