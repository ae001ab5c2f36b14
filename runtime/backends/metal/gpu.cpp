#include "runtime/backends/metal/gpu.hpp"

#include "contract/dispatch.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>

namespace weft::runtime::metal {
namespace {

/// Returns the Apple GPU family: 7 for the M1, and 0 for an AMD or Intel GPU.
long apple_generation(Id device) {
  for (long family = MTLGPUFamilyApple11; family >= MTLGPUFamilyApple7; --family)
    if (api().supports_family(device, family)) return family - MTLGPUFamilyApple7 + 7;
  return 0;
}

bool is_macos_at_least(long major) {
  return api().system_is_at_least(api().process_info(api().objc_getClass("NSProcessInfo")), {major, 0, 0});
}

/// Returns the shading language version. The parts of 3.2 that Weft uses exist only on Apple's own GPUs.
std::uint32_t language_version(bool is_apple) {
  if (is_apple && is_macos_at_least(15)) return 320;
  return is_macos_at_least(14) ? 310 : 300;
}

/// Detects a virtual Mac's GPU, which reports the family Apple 5 and no Metal 3, though it runs on Apple silicon.
bool is_virtual(Id device, const std::string& model) {
  return model.find("Paravirtual") != std::string::npos && api().supports_family(device, MTLGPUFamilyApple5);
}

/// Returns the usable memory. A virtual GPU may report no recommended working set size.
std::uint64_t memory_bytes(Id device) {
  const std::uint64_t recommended = api().working_set_size(device);
  return recommended != 0 ? recommended : api().max_buffer_length(device);
}

/// Estimates the GPU's core count from its name, since Metal has no query for it.
std::uint32_t estimated_cores(const std::string& model, bool is_unified) {
  if (model.ends_with("Ultra")) return 64;
  if (model.ends_with("Max") || !is_unified) return 32;
  return model.ends_with("Pro") ? 16 : 8;
}

}  // namespace

Gpu Gpu::query(Id device) {
  using detail::feature_bit;
  const std::string model = from_ns_string(api().name(device));
  const bool is_passed_on = is_virtual(device, model);
  if (is_passed_on && !is_macos_at_least(15)) fail(errc::unsupported, "it gives buffers no addresses before macOS 15");
  if (!is_passed_on && !api().supports_family(device, MTLGPUFamilyMetal3))
    fail(errc::unsupported, "it lacks Metal 3, which takes macOS 13 and a GPU of about 2018 or later");
  const long generation = apple_generation(device);
  const bool is_unified = api().has_unified_memory(device);
  const bool is_apple = generation != 0 || is_passed_on;
  const Size group = api().max_group_size(device);
  const auto narrow = [](UInt count) {
    return static_cast<std::uint32_t>(std::min<UInt>(count, image::max_group_threads));
  };

  const device_limits limits = {.memory_bytes = memory_bytes(device),
                                .compute_units = estimated_cores(model, is_unified),
                                // The narrowest that a pipeline may have: Intel's are 8 to 32 wide, and AMD's 32 or 64.
                                .subgroup_size = !is_apple && is_unified ? 8U : 32U,
                                .max_group_threads = narrow(group.width),
                                .max_group_size = {narrow(group.width), narrow(group.height), narrow(group.depth)},
                                .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
                                .max_shared_bytes = static_cast<std::uint32_t>(api().max_group_memory(device)),
                                .max_argument_bytes = max_argument_bytes};
  return {.device = Owned::retain(device),
          .description = {.model = model,
                          .architecture = is_apple ? concat("apple", is_passed_on ? 5 : generation) : "mac2",
                          .version = language_version(is_apple),
                          .features = feature_bit(feature::fp16) | feature_bit(feature::float_atomics) |
                                      feature_bit(feature::stored_pointers) | feature_bit(feature::narrow_storage) |
                                      feature_bit(feature::exact_fma) | feature_bit(feature::exact_division) |
                                      feature_bit(feature::unified_memory) |
                                      // Only Metal 3 promises that a buffer can hold textures.
                                      (is_passed_on ? 0 : feature_bit(feature::texture_units)) |
                                      (generation != 0 ? detail::tile_features & ~feature_bit(feature::int8_tiles) : 0),
                          .limits = limits,
                          .software = api().is_replaced},
          .is_unified = is_unified,
          .max_buffer_bytes = api().max_buffer_length(device)};
}

}  // namespace weft::runtime::metal
