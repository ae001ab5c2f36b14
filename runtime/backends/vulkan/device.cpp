#include "runtime/backends/vulkan/device.hpp"

#include "runtime/backends/vulkan/constants.hpp"
#include "runtime/backends/vulkan/foreign_program.hpp"
#include "runtime/backends/vulkan/matrix_probe.hpp"
#include "runtime/backends/vulkan/probe.hpp"
#include "runtime/backends/vulkan/program.hpp"
#include "runtime/backends/vulkan/stream.hpp"
#include "runtime/backends/vulkan/texture.hpp"
#include "runtime/backends/vulkan/texture_formats.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <unistd.h>
#include <cstdlib>
#include <map>

namespace weft::runtime::vulkan {
namespace {

/// Registers an exit handler that shuts the context down, so that nothing calls drivers or layers after their statics
/// are destroyed.
void shut_down_at_exit(Context& context) {
  struct Opened {
    const pid_t process = getpid();
    std::mutex mutex;
    std::vector<Context*> contexts;
  };
  auto& opened = leaked<Opened>();
  const std::lock_guard lock(opened.mutex);
  opened.contexts.push_back(&context);
  before_driver_shutdown(context.api().is_shared, [] {
    auto& [process, mutex, contexts] = leaked<Opened>();
    if (process != getpid()) return;  // A forked child has none of the driver's threads.
    const std::lock_guard lock(mutex);
    contexts.back()->shut_down();
    contexts.pop_back();
  });
}

class Device final : public backend::Device {
 public:
  /// Throws with the reason if the device cannot be used.
  Device(const Instance& instance, VkPhysicalDevice handle, std::size_t ordinal)
      : physical_(PhysicalDevice::query(instance, handle)), ordinal_(ordinal) {
    const Behaviour behaviour = probe(physical_, *this);
    if (!behaviour.finishes_long_loops)
      fail(errc::unsupported, "its driver silently cuts long loops short, which gives wrong results; update Mesa");
    for (const auto& [is_shown, kind] : {std::pair(behaviour.fuses_multiply_add, feature::exact_fma),
                                         std::pair(behaviour.divides_floats_exactly, feature::exact_division),
                                         std::pair(behaviour.divides_doubles_exactly, feature::exact_double_division)})
      if (is_shown) physical_.description.features |= detail::feature_bit(kind);
    probe_matrices(physical_, *this);
  }

  backend::Description describe() const override { return physical_.description; }

  std::unique_ptr<backend::Stream> create_stream(priority level) override {
    const std::lock_guard lock(opening_);
    if (!open_) {
      open_ = std::make_unique<Open>(physical_, *this, concat("vulkan:", ordinal_));
      shut_down_at_exit(open_->context);
    }
    return make_stream(open_->context, open_->memory, level);
  }

  Address allocate(std::size_t bytes) override { return open_->memory.allocate(bytes); }
  void free(Address chunk, std::size_t /*bytes*/) noexcept override { open_->memory.free(chunk); }
  std::byte* allocate_pinned(std::size_t bytes) override { return open_->memory.allocate_pinned(bytes); }
  void free_pinned(std::byte* start, std::size_t /*bytes*/) noexcept override { open_->memory.free_pinned(start); }
  backend::IfSupported<backend::Unified> allocate_unified(std::size_t bytes, bool is_one_array) override {
    return open_->memory.allocate_unified(bytes, is_one_array);
  }
  /// Half are left for buffers and textures.
  std::size_t max_unified_chunks() const override { return physical_.limits.maxMemoryAllocationCount / 2; }

  native_range native(Address address) override {
    auto [buffer, offset] = open_->memory.resolve(address);
    return {buffer, offset};
  }

  backend::IfSupported<std::unique_ptr<backend::Texture>> create_texture(
      const detail::abi::texture_description& described) override try {
    if (!has_format(physical_.instance.api, physical_.handle, described.type.format)) return backend::unsupported;
    return std::make_unique<Texture>(open_->context, textures().descriptors, *textures().setup, described);
  } catch (const error& problem) {
    if (problem.code() != errc::out_of_memory) throw;
    return nullptr;
  }

  bool runs(const image::Variant& variant) const override { return variant.architecture == architecture; }

  std::unique_ptr<backend::Program> load(const image::Kernel& kernel, const image::Variant& variant) override {
    const image::VulkanProgram code = image::decode_program<image::VulkanProgram>(variant.code);
    const bool has_textures = (variant.features & detail::feature_bit(feature::texture_units)) != 0;
    return std::make_unique<Program>(open_->context, kernel, variant, code, open_->constants.upload(code.constants),
                                     has_textures ? &textures().descriptors : nullptr);
  }

  backend::IfSupported<std::unique_ptr<backend::Program>> load_foreign(const image::Kernel& kernel,
                                                                       const image::Variant& variant) override {
    return std::make_unique<ForeignProgram>(open_->context, open_->memory, kernel, variant);
  }

 private:
  struct Open {
    Open(const PhysicalDevice& physical, backend::Device& owner, std::string name)
        : context(physical, owner, std::move(name)) {}

    Context context;
    Memory memory{context};
    Constants constants{context, memory};
  };

  /// What only programs with textures need.
  struct Textures {
    explicit Textures(Open& open)
        : descriptors(open.context), setup(make_stream(open.context, open.memory, priority::normal)) {}

    Descriptors descriptors;
    std::unique_ptr<backend::Stream> setup;
  };

  Textures& textures() {
    const std::lock_guard lock(opening_);
    if (!textures_) textures_ = std::make_unique<Textures>(*open_);
    return *textures_;
  }

  PhysicalDevice physical_;
  const std::size_t ordinal_;
  std::mutex opening_;
  std::unique_ptr<Open> open_;
  std::unique_ptr<Textures> textures_;
};

int rank_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 1;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 3;
    default: return 2;
  }
}

}  // namespace

backend::Devices discover() {
  const Instance instance = Instance::create();
  const auto properties_of = [&](VkPhysicalDevice handle) {
    VkPhysicalDeviceProperties properties{};
    instance.api.vkGetPhysicalDeviceProperties(handle, &properties);
    return properties;
  };
  const DriverLog log;
  std::multimap<int, VkPhysicalDevice> ranked;
  for (VkPhysicalDevice handle : enumerate<VkPhysicalDevice>(instance.api.vkEnumeratePhysicalDevices, instance.handle))
    ranked.emplace(rank_of(properties_of(handle).deviceType), handle);

  backend::Devices devices;
  for (const auto& [rank, handle] : ranked) {
    try {
      devices.push_back(std::make_unique<Device>(instance, handle, devices.size()));
    } catch (const error& reason) {
      devices.leave_out(properties_of(handle).deviceName, reason.what());
    }
  }
  for (const std::string& reason : instance.unloaded_drivers) devices.leave_out("a driver that does not load", reason);
  devices.require_one("no Vulkan driver finds a device" + log.text());
  return devices;
}

constinit const backend::Backend registration = {target::vulkan, discover};

}  // namespace weft::runtime::vulkan
