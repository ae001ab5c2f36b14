#include "runtime/backends/rocm/device.hpp"

#include "contract/programs/rocm.hpp"
#include "runtime/backends/common/cuda_style/device.hpp"
#include "runtime/backends/common/unified_setting.hpp"
#include "runtime/backends/rocm/program.hpp"
#include "runtime/core/leaked.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace weft::runtime::rocm {
namespace {

/// HIP 6.4, in the format of `hipRuntimeGetVersion`. Earlier runtimes cannot load generic code objects.
constexpr int first_version_with_families = 60'400'000;
/// HIP has no limit of its own below the compiler's.
constexpr std::uint32_t max_argument_bytes = 32'000;

std::string text_of(const char (&field)[256]) { return {field, strnlen(field, sizeof field)}; }

/// Returns whether a chip has a global float atomic add that returns the old value: CDNA from gfx90a, and RDNA from
/// gfx11.
bool has_float_atomics(std::string_view chip, std::uint32_t version) {
  return chip == "gfx90a" || (version >= 942 && version < 1000) || version >= 1100;
}

/// MFMA on CDNA from gfx90a, and WMMA on RDNA from gfx11.
std::uint64_t tile_features(std::uint32_t version) {
  if (version >= 1100) return detail::tile_features & ~detail::feature_bit(feature::tf32_tiles);
  return version == 910 || (version >= 940 && version < 1000) ? detail::tile_features : 0;
}

Properties query_properties(const Context& context) {
  Properties properties = {};
  context.check(context.driver().device_properties(&properties, context.ordinal()), "query the device");
  return properties;
}

/// Managed memory moves to the GPU only with XNACK, by which a kernel survives a page fault.
bool should_use_managed_memory(const Context& context) {
  return unified_setting() != UnifiedSetting::host &&
         text_of(query_properties(context).target_id).find(":xnack+") != std::string::npos;
}

backend::Description query_description(const Context& context, int runtime_version) {
  using detail::feature_bit;
  const Properties properties = query_properties(context);
  // Code objects allow either setting of the features that follow the colon.
  std::string chip = text_of(properties.target_id);
  chip = chip.substr(0, chip.find(':'));
  const std::string model = text_of(properties.name);
  const std::uint32_t version = image::rocm_version(chip);
  const auto count = [](auto value) { return static_cast<std::uint32_t>(value); };
  const int* const block = properties.max_block_size;
  return {.model = model.empty() ? "AMD " + chip : model,
          .architecture = chip,
          .version = version,
          .features = feature_bit(feature::fp64) | feature_bit(feature::fp16) | feature_bit(feature::int64_atomics) |
                      (has_float_atomics(chip, version) ? feature_bit(feature::float_atomics) : 0) |
                      feature_bit(feature::exact_double_division) | feature_bit(feature::shared_int64_atomics) |
                      feature_bit(feature::clock) | feature_bit(feature::stored_pointers) |
                      feature_bit(feature::narrow_storage) | feature_bit(feature::exact_fma) |
                      feature_bit(feature::exact_division) | feature_bit(feature::unified_memory) |
                      tile_features(version),
          .limits = {.memory_bytes = properties.memory_bytes,
                     .compute_units = count(properties.multiprocessor_count),
                     .subgroup_size = image::rocm_subgroup_size(version),
                     .max_group_threads = count(properties.max_threads_per_block),
                     .max_group_size = {count(block[0]), count(block[1]), count(block[2])},
                     .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},  // A launch splits what HIP would refuse.
                     .max_shared_bytes = count(properties.shared_bytes_per_block),
                     .max_argument_bytes = max_argument_bytes},
          .driver = concat(runtime_version)};
}

std::string_view family_of(std::string_view chip) {
  const auto* const known = std::ranges::find(image::rocm_chips, chip, &image::RocmChip::name);
  return known == std::end(image::rocm_chips) ? "" : known->family;
}

class Device final : public cuda_style::Device<Driver, Program> {
 public:
  Device(const Driver& driver, int ordinal, int runtime_version)
      : context_(driver, ordinal, ordinal, *this, concat("rocm:", ordinal)),
        description_(query_description(context_, runtime_version)),
        family_(family_of(description_.architecture)),
        loads_families_(runtime_version >= first_version_with_families),
        uses_managed_memory_(should_use_managed_memory(context_)) {}

  backend::Description describe() const override { return description_; }

  /// Either kind of memory is made coarse-grained like hipMalloc's, as the compiler's atomics assume.
  backend::IfSupported<backend::Unified> allocate_unified(std::size_t bytes, bool /*is_one_array*/) override {
    void* start = nullptr;
    Result result = uses_managed_memory_
                        ? context_.try_call(&Driver::allocate_managed, &start, bytes, Driver::managed_for_all_streams)
                        : context_.try_call(&Driver::allocate_pinned, &start, bytes, Driver::pinned_coarse_grained);
    if (result == Result::success && uses_managed_memory_) {
      result = context_.try_call(&Driver::advise, start, bytes, Advice::coarse_grained, context_.ordinal());
      if (result != Result::success) free(address_of(start), bytes);
    }
    if (result == Result::out_of_memory) return backend::Unified{};
    context_.check(result, "allocate unified memory");
    return backend::Unified{address_of(start), static_cast<std::byte*>(start)};
  }

  void free_unified(Address start, std::size_t bytes) noexcept override {
    uses_managed_memory_ ? free(start, bytes) : free_pinned(reinterpret_cast<std::byte*>(start), bytes);
  }

  backend::IfSupported<bool> can_access(Address start, std::size_t bytes) override {
    if (cuda_style::Device<Driver, Program>::can_access(start, bytes) != true) return false;
    // The first and last bytes may be in different allocations. Memory counts as fine-grained unless HIP says
    // otherwise.
    for (const Address address : {start, start + bytes - 1}) {
      Coherency coherency = Coherency::fine_grained;
      const Result result = context_.try_call(&Driver::range_attribute, &coherency, sizeof coherency,
                                              RangeAttribute::coherency, reinterpret_cast<const void*>(address), 1);
      if (result != Result::success || coherency != Coherency::coarse_grained) has_fine_grained_memory_ = true;
    }
    return true;
  }

  bool runs(const image::Variant& variant) const override {
    return variant.architecture == description_.architecture || (loads_families_ && variant.architecture == family_);
  }

  std::string advice(std::span<const image::Variant* const> others) const override {
    const std::string& chip = description_.architecture;
    if (std::ranges::count(image::rocm_chips, chip, &image::RocmChip::name) == 0)
      return concat("; Weft cannot compile for ", chip, ", so choose another device");
    const bool has_family = !family_.empty() && std::ranges::count(others, family_, &image::Variant::architecture) != 0;
    // Compiling for the chip by name always works, whereas the target's default list may not include it.
    return concat(has_family && !loads_families_ ? concat(", and HIP before 6.4 cannot load ", family_) : "",
                  "; rebuild with --weft-targets=", chip);
  }

  void trim() override { context_.destroy_spare_events(); }

  std::unique_ptr<backend::Program> load(const image::Kernel& kernel, const image::Variant& variant) override {
    return std::make_unique<Program>(context_, kernel, variant, has_fine_grained_memory_);
  }

  /// Waits for the device's work, and then stops calling HIP.
  void close() {
    if (used_) context_.try_call(&Driver::finish_device);
    context_.replace_driver(context_.driver().closed());
  }

 private:
  const Context& open() override {
    used_ = true;
    return context_;
  }

  Context context_;
  std::atomic<bool> used_ = false;
  /// Set for good once any fine-grained memory is adopted, since a pointer to it may be stored anywhere.
  std::atomic<bool> has_fine_grained_memory_ = false;
  const backend::Description description_;
  const std::string_view family_;
  const bool loads_families_, uses_managed_memory_;
};

/// Closes the devices before HIP shuts down at exit, since an object that is destroyed later may still hold a queue.
void close_at_exit(const backend::Devices& devices, bool is_shared) {
  struct Closing {
    std::vector<Device*> devices;
    pid_t process = getpid();
  };
  for (const auto& device : devices) leaked<Closing>().devices.push_back(static_cast<Device*>(device.get()));
  before_driver_shutdown(is_shared, [] {
    if (getpid() != leaked<Closing>().process) return;
    for (Device* device : leaked<Closing>().devices) device->close();
  });
}

}  // namespace

backend::Devices discover() {
  const Driver driver = Driver::open();
  const auto check = [&](Result result) {
    // HIP 6 returns `invalid_device` if it cannot open the kernel-mode driver.
    if (result == Result::no_device || result == Result::invalid_device)
      fail(
          errc::unsupported,
          "HIP finds no AMD GPU: there is none, this user cannot open /dev/kfd, or HIP_VISIBLE_DEVICES hides them all");
    if (result != Result::success) fail(errc::unsupported, "HIP does not start: ", driver.explain(result));
  };
  int count = 0, runtime_version = 0;
  check(driver.init(0));
  check(driver.runtime_version(&runtime_version));
  check(driver.device_count(&count));
  if (count == 0) check(Result::no_device);
  backend::Devices devices;
  for (int ordinal = 0; ordinal < count; ++ordinal)
    devices.push_back(std::make_unique<Device>(driver, ordinal, runtime_version));
  close_at_exit(devices, driver.is_shared);
  return devices;
}

constinit const backend::Backend registration = {target::rocm, discover};

}  // namespace weft::runtime::rocm
