#include "runtime/backends/cuda/device.hpp"

#include "runtime/backends/common/cuda_style/device.hpp"
#include "runtime/backends/cuda/program.hpp"
#include "runtime/backends/cuda/texture.hpp"
#include "runtime/backends/cuda/unified_memory.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <sstream>

namespace weft::runtime::cuda {
namespace {

constexpr std::uint32_t oldest_chip = 600;
/// The oldest supported driver, in the format of `cuDriverGetVersion`. It reads PTX 7.8, the oldest that Weft emits.
constexpr int oldest_driver = 11'080;

/// Returns the oldest driver that can read the PTX version in the variant's header.
int driver_needed_by(const image::Variant& variant) {
  constexpr std::string_view directive = "\n.version ";
  const std::size_t at = variant.code.find(directive);
  if (at == std::string::npos) return oldest_driver;
  int major = 0, minor = 0;
  char point = 0;
  std::istringstream(variant.code.substr(at + directive.size(), 8)) >> major >> point >> minor;
  // PTX 7.0 came with CUDA 11.0, and CUDA 12.6 added no PTX version.
  return (major + 4) * 1000 + (major == 8 && minor >= 6 ? minor + 1 : minor) * 10;
}

std::string cuda_release(int driver_version) { return concat(driver_version / 1000, ".", driver_version % 1000 / 10); }

std::uint32_t max_argument_bytes(std::uint32_t device_version, int driver_version) {
  // CUDA 12.1 raised the limit for Volta and later.
  const std::uint32_t parameter_bytes = device_version >= 700 && driver_version >= 12010 ? 32'764 : 4096;
  constexpr std::uint32_t alignment = alignof(image::LaunchContext);
  return (parameter_bytes - sizeof(image::LaunchContext)) / alignment * alignment;
}

std::uint32_t attribute_of(const Context& context, DeviceHandle device, DeviceAttribute which) {
  int value = 0;
  context.check(context.driver().device_attribute(&value, which, device), "query the device");
  return static_cast<std::uint32_t>(value);
}

backend::Description query_description(const Context& context, DeviceHandle device) {
  using enum DeviceAttribute;
  using detail::feature_bit;
  const Driver& driver = context.driver();
  const auto check = [&](Result result) { context.check(result, "query the device"); };
  const auto attribute = [&](DeviceAttribute which) { return attribute_of(context, device, which); };

  std::array<char, 256> model = {};
  std::size_t memory_bytes = 0;
  int driver_version = 0;
  check(driver.device_name(model.data(), model.size() - 1, device));
  check(driver.device_memory(&memory_bytes, device));
  check(driver.driver_version(&driver_version));
  const std::uint32_t version = attribute(compute_capability_major) * 100 + attribute(compute_capability_minor) * 10;
  return {
      .model = model.data(),
      .architecture = concat("sm_", version / 10),
      .version = version,
      .features = feature_bit(feature::fp64) | (version >= 530 ? feature_bit(feature::fp16) : 0) |
                  feature_bit(feature::int64_atomics) | feature_bit(feature::float_atomics) |
                  feature_bit(feature::exact_double_division) | feature_bit(feature::shared_int64_atomics) |
                  feature_bit(feature::clock) | feature_bit(feature::double_atomics) |
                  feature_bit(feature::stored_pointers) | feature_bit(feature::narrow_storage) |
                  feature_bit(feature::exact_fma) | feature_bit(feature::exact_division) |
                  feature_bit(feature::texture_units) | (version >= 800 ? detail::tile_features : 0) |
                  feature_bit(feature::unified_memory),
      .limits = {.memory_bytes = memory_bytes,
                 .compute_units = attribute(multiprocessor_count),
                 .subgroup_size = attribute(warp_size),
                 .max_group_threads = attribute(max_threads_per_block),
                 .max_group_size = {attribute(max_block_dim_x), attribute(max_block_dim_y), attribute(max_block_dim_z)},
                 .max_groups = {attribute(max_grid_dim_x), attribute(max_grid_dim_y), attribute(max_grid_dim_z)},
                 .max_shared_bytes =
                     std::max(attribute(max_shared_memory_per_block), attribute(max_shared_memory_per_block_optin)),
                 .max_argument_bytes = max_argument_bytes(version, driver_version)},
      .driver = concat(driver_version)};
}

class Device final : public cuda_style::Device<Driver, Program> {
 public:
  Device(const Driver& driver, DeviceHandle device, int ordinal)
      : handle_(device),
        context_(driver, device, ordinal, *this, concat("cuda:", ordinal)),
        description_(query_description(context_, device)) {}

  backend::Description describe() const override { return description_; }

  backend::IfSupported<backend::Unified> allocate_unified(std::size_t bytes, bool /*is_one_array*/) override {
    const Address start = unified_.allocate(bytes);
    return backend::Unified{start, reinterpret_cast<std::byte*>(start)};
  }
  void free_unified(Address chunk, std::size_t bytes) noexcept override { unified_.free(chunk, bytes); }

  backend::IfSupported<std::unique_ptr<backend::Texture>> create_texture(
      const detail::abi::texture_description& described) override {
    return make_texture(context_, handle_, described);
  }

  backend::IfSupported<> encode_tensor_map(const detail::abi::tensor& tensor, const detail::abi::pixel_walk* im2col,
                                           void* map) override {
    if (description_.version < 900 || context_.driver().encode_tensor_map == nullptr ||
        (im2col != nullptr && context_.driver().encode_im2col_map == nullptr))
      return backend::unsupported;
    // The driver lists the innermost dimension first, and has no stride for it.
    std::array<std::uint64_t, 5> extents{}, strides{};
    std::array<std::uint32_t, 5> box{}, steps{1, 1, 1, 1, 1};
    for (std::uint32_t d = 0; d < tensor.rank; ++d) {
      extents[tensor.rank - 1 - d] = tensor.extents[d];
      strides[tensor.rank - 1 - d] = tensor.strides[d] * tensor.element_bytes;
      box[tensor.rank - 1 - d] = tensor.box[d];
    }
    const auto encode = [&](auto function, const auto&... shape) {
      context_.call("make a tensor map", function, static_cast<TensorMap*>(map),
                    static_cast<TensorElement>(tensor.element_bytes / 2), tensor.rank, const_cast<void*>(tensor.data),
                    extents.data(), strides.data() + 1, shape..., steps.data(), TensorInterleave::none,
                    static_cast<TensorSwizzle>(std::bit_width(tensor.swizzle_bytes / 32)), TensorPromotion::bytes_256,
                    TensorFill::zeros);
    };
    if (im2col != nullptr) {
      const std::array first{im2col->first[1], im2col->first[0]}, last{im2col->last[1], im2col->last[0]};
      steps = {1, im2col->steps[1], im2col->steps[0], 1};
      encode(&Driver::encode_im2col_map, first.data(), last.data(), box[0], box[1]);
    } else {
      encode(&Driver::encode_tensor_map, box.data());
    }
    // The map must start with the data's address, since launches check that pointer and tuning replaces it.
    if (std::memcmp(map, static_cast<const void*>(&tensor.data), sizeof tensor.data) != 0)
      fail(errc::unsupported, "this driver's tensor maps have a layout that Weft does not know");
    return backend::done;
  }

  bool runs(const image::Variant& variant) const override {
    if (driver_needed_by(variant) > driver_version_) return false;
    // Code for sm_90a runs on that chip alone, and code for sm_100f on that family.
    if (variant.architecture.ends_with('a')) return variant.min_version == description_.version;
    if (variant.architecture.ends_with('f')) return variant.min_version / 100 == description_.version / 100;
    return true;
  }

  std::string advice(std::span<const image::Variant* const> others) const override {
    if (description_.version < oldest_chip) return "; Weft needs sm_60 or later, so choose another device";
    int needed = oldest_driver;
    for (const image::Variant* variant : others)
      if (variant->min_version <= description_.version) needed = std::max(needed, driver_needed_by(*variant));
    if (needed <= driver_version_) return "";
    return concat(", with a driver for CUDA ", cuda_release(driver_version_),
                  "; update NVIDIA's driver to one for CUDA ", cuda_release(needed), " or later");
  }

  void trim() override { context_.destroy_spare_events(); }

  std::unique_ptr<backend::Program> load(const image::Kernel& kernel, const image::Variant& variant) override {
    return std::make_unique<Program>(context_, kernel, variant, description_);
  }

 private:
  const Context& open() override {
    context_.open();
    return context_;
  }

  const DeviceHandle handle_;
  Context context_;
  const backend::Description description_;
  const int driver_version_ = std::stoi(description_.driver);
  UnifiedMemory unified_{context_, attribute_of(context_, handle_, DeviceAttribute::concurrent_managed_access) != 0};
};

}  // namespace

backend::Devices discover() {
  const Driver driver = Driver::open();
  const auto check = [&](Result result) {
    if (result != Result::success) fail(errc::unsupported, "NVIDIA's driver lists no GPU: ", driver.explain(result));
  };
  int count = 0;
  check(driver.device_count(&count));
  if (count == 0) check(Result::no_device);
  backend::Devices devices;
  for (int ordinal = 0; ordinal < count; ++ordinal) {  // The driver puts the fastest first.
    DeviceHandle device = 0;
    check(driver.device_at(&device, ordinal));
    devices.push_back(std::make_unique<Device>(driver, device, ordinal));
  }
  return devices;
}

constinit const backend::Backend registration = {target::cuda, discover};

}  // namespace weft::runtime::cuda
