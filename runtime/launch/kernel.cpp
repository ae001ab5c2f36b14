#include "runtime/launch/kernel.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/core/message.hpp"
#include "runtime/core/publish.hpp"
#include "runtime/launch/launch_checks.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <weft/contract/tile_layout.hpp>

#include <algorithm>
#include <bit>
#include <set>
#include <unordered_map>

namespace weft::runtime {
namespace {

struct Kernel {
  explicit Kernel(std::string_view bytes) : encoded(bytes), decoded(image::decode(encoded)) {}

  const std::string encoded;
  const image::Kernel decoded;
  detail::abi::kernel handle{reinterpret_cast<const std::byte*>(encoded.data()), this, nullptr};
  std::mutex loading;
  const LoadedKernel* loaded = nullptr;  ///< the head of a list with one entry per device; read with `published`
};

struct Registry {
  std::mutex mutex;
  std::unordered_map<std::string_view, std::unique_ptr<Kernel>> by_content;
  std::vector<std::unique_ptr<const LoadedKernel>> by_number;
};

Kernel& intern(std::string_view bytes) {
  auto& registry = leaked<Registry>();
  const std::lock_guard lock(registry.mutex);
  auto entry = registry.by_content.find(bytes);
  if (entry == registry.by_content.end()) {
    auto kernel = std::make_unique<Kernel>(bytes);
    const std::string_view key = kernel->encoded;
    entry = registry.by_content.emplace(key, std::move(kernel)).first;
  }
  return *entry->second;
}

Kernel& kernel_of(detail::abi::kernel& code) {
  if (void* const state = published(code.state)) return *static_cast<Kernel*>(state);
  Kernel& kernel = intern(image::extent_of(code.image));
  publish<void>(code.state, &kernel);
  return kernel;
}

std::string feature_names(std::uint64_t features) {
  std::string names;
  for (int i = 0; i < detail::feature_count; ++i) {
    const auto each = static_cast<feature>(i);
    if ((features & detail::feature_bit(each)) != 0) names += concat(names.empty() ? "" : ", ", to_string(each));
  }
  return names.empty() ? "a feature that this version of Weft does not know" : names;
}

bool is_for(const image::Variant& variant, const detail::abi::device_info& device) {
  // Code for one family of matrix units would give wrong results on another.
  const bool has_layout = (variant.features & (detail::tile_features | detail::tiles::family_bits)) != 0;
  if (has_layout && ((variant.features ^ device.features) & detail::tiles::family_bits) != 0) return false;
  return variant.target == to_string(device.target) &&
         (variant.subgroup_size == 0 || variant.subgroup_size == device.limits.subgroup_size);
}

/// Returns whether a variant matches the device's chip. A refusal has no code, and so no architecture to match.
bool suits_chip(const image::Variant& variant, Device& device) {
  return variant.min_version <= device.info().version && (!variant.refusal.empty() || device.backend().runs(variant));
}

bool can_run(const image::Variant& variant, Device& device) {
  return is_for(variant, device.info()) && suits_chip(variant, device) &&
         (variant.features & ~device.info().features) == 0;
}

/// Throws the error for a missing variant. `others` are the kernel's variants for other chips of the device's target.
[[noreturn]] void fail_without_code(const image::Kernel& kernel, Device& device,
                                    std::span<const image::Variant* const> others) {
  const detail::abi::device_info& info = device.info();
  std::string advice = device.backend().advice(others);
  if (advice.empty())
    advice = concat("; rebuild with ", info.target == target::check ? "-g, or with " : "",
                    "--weft-targets=", to_string(info.target));
  if (others.empty())
    fail(errc::unsupported, "kernel ", kernel.name, " was not compiled for ", to_string(info.target), advice);
  std::string listed;
  for (std::set<std::string_view> seen; const image::Variant* other : others)
    if (seen.insert(other->architecture).second) listed += concat(listed.empty() ? "" : ", ", other->architecture);
  fail(errc::unsupported, "kernel ", kernel.name, " was compiled for ", listed, ", but ", info.name, " is ",
       info.architecture, advice);
}

/// Returns the variant that the device would rather run where a launch's buffers suit it, or null.
const image::Variant* conditional_variant(const image::Kernel& kernel, Device& device) {
  const auto first =
      std::ranges::find_if(kernel.variants, [&](const image::Variant& each) { return can_run(each, device); });
  return first != kernel.variants.end() && first->is_conditional() ? &*first : nullptr;
}

const image::Variant& choose_variant(const image::Kernel& kernel, Device& device, const void* arguments) {
  const detail::abi::device_info& info = device.info();
  if (!kernel.variants.empty() && !kernel.variants.front().foreign_entry.empty()) {
    const image::Variant& only = kernel.variants.front();
    if (only.target != to_string(info.target))
      fail(errc::invalid_argument, "foreign kernel ", kernel.name, " was loaded for ", only.target,
           ", but the queue is on ", info.name);
    return only;
  }
  std::vector<const image::Variant*> others;
  std::uint64_t missing_features = 0;  // the fewest that would let the device run some variant
  std::string refusal;
  for (const image::Variant& variant : kernel.variants) {
    if (!is_for(variant, info) || variant.is_conditional()) continue;
    if (!suits_chip(variant, device)) {
      if (variant.refusal.empty()) others.push_back(&variant);
      continue;
    }
    const std::uint64_t missing = variant.features & ~info.features;
    if (!variant.refusal.empty()) {
      refusal = concat(": ", variant.refusal);
      if (missing == 0) break;
    } else if (missing == 0) {
      return variant;
    } else if (missing_features == 0 || std::popcount(missing) < std::popcount(missing_features)) {
      // Capturing by reference also makes a kernel follow stored pointers, and is the likelier mistake.
      check_pointers(kernel, variant, device, static_cast<const std::byte*>(arguments));
      missing_features = missing;
    }
  }
  if (missing_features != 0)
    fail(errc::unsupported, "kernel ", kernel.name, " needs ", feature_names(missing_features), ", which ", info.name,
         " (", info.model, ") lacks", refusal);
  // The user has written a call of an algorithm, and knows of no kernel.
  if (!refusal.empty() && kernel.host_access.is_optional) fail(errc::unsupported, refusal.substr(2));
  if (!refusal.empty()) fail(errc::unsupported, "kernel ", kernel.name, " cannot run on ", info.name, refusal);
  fail_without_code(kernel, device, others);
}

/// Returns the loaded code that suits the launch, or null if that is yet to be loaded.
const LoadedKernel* find_loaded(Kernel& kernel, Device& device, const void* arguments, bool may_be_conditional) {
  std::optional<bool> suits;
  for (const LoadedKernel* loaded = published(kernel.loaded); loaded != nullptr; loaded = loaded->next) {
    if (&loaded->device != &device) continue;
    if (loaded->conditional == nullptr) return loaded;
    if (!suits) suits = may_be_conditional && buffers_suit(*loaded->conditional, device, arguments);
    if (suits == (&loaded->variant == loaded->conditional)) return loaded;
  }
  return nullptr;
}

[[gnu::noinline]] const LoadedKernel& load_on(Kernel& kernel, Device& device, const void* arguments,
                                              bool may_be_conditional) {
  const std::lock_guard loading(kernel.loading);
  if (const LoadedKernel* const loaded = find_loaded(kernel, device, arguments, may_be_conditional)) return *loaded;

  const image::Kernel& decoded = kernel.decoded;
  const image::Variant* const conditional = conditional_variant(decoded, device);
  const image::Variant& variant =
      conditional != nullptr && may_be_conditional && buffers_suit(*conditional, device, arguments)
          ? *conditional
          : choose_variant(decoded, device, arguments);
  // A driver would also reject a kernel over these limits, but with a less helpful message.
  const device_limits& limits = device.limits();
  if (decoded.argument_bytes > limits.max_argument_bytes)
    fail(errc::invalid_argument, "kernel ", decoded.name, " has ", decoded.argument_bytes,
         " bytes of arguments or captures, and the limit on ", device.name(), " is ", limits.max_argument_bytes,
         "; put large data in a buffer");
  if (variant.shared_bytes > limits.max_shared_bytes)
    fail(errc::invalid_argument, "kernel ", decoded.name, " has ", variant.shared_bytes,
         " bytes of shared memory, and the limit on ", device.name(), " is ", limits.max_shared_bytes);

  const DriverSetup setup;
  backend::IfSupported<std::unique_ptr<backend::Program>> code = variant.foreign_entry.empty()
                                                                     ? device.backend().load(decoded, variant)
                                                                     : device.backend().load_foreign(decoded, variant);
  if (!code)
    fail(errc::unsupported, "cannot load foreign kernel ", decoded.name, ": ", device.name(),
         " does not support foreign kernels");
  std::unique_ptr<backend::Program> program = std::move(*code);
  const auto fixed_group_size = program->fixed_group_size().value_or(variant.fixed_group_size);
  const std::uint32_t max_group_threads = program->max_group_threads();

  auto& registry = leaked<Registry>();
  const std::lock_guard lock(registry.mutex);
  const auto number = static_cast<std::uint32_t>(registry.by_number.size() + 1);
  const auto& loaded = registry.by_number.emplace_back(
      std::make_unique<LoadedKernel>(LoadedKernel{decoded, variant, device, std::move(program), max_group_threads,
                                                  fixed_group_size, number, kernel.loaded, conditional}));
  publish(kernel.loaded, loaded.get());
  return *loaded;
}

}  // namespace

const LoadedKernel& load_kernel(detail::abi::kernel& code, Device& device, const void* arguments,
                                bool may_be_conditional) {
  Kernel& kernel = kernel_of(code);
  const LoadedKernel* const loaded = find_loaded(kernel, device, arguments, may_be_conditional);
  return loaded != nullptr ? *loaded : load_on(kernel, device, arguments, may_be_conditional);
}

bool has_code_for(const image::Kernel& kernel, Device& device) {
  const auto chosen =
      std::ranges::find_if(kernel.variants, [&](const image::Variant& variant) { return can_run(variant, device); });
  return chosen != kernel.variants.end() && chosen->refusal.empty();
}

detail::abi::kernel& intern_kernel(std::string_view encoded) { return intern(encoded).handle; }

const image::Kernel& decoded_kernel(detail::abi::kernel& code) { return kernel_of(code).decoded; }

const LoadedKernel* kernel_numbered(std::uint32_t number) {
  auto& registry = leaked<Registry>();
  const std::lock_guard lock(registry.mutex);
  return number == 0 || number > registry.by_number.size() ? nullptr : registry.by_number[number - 1].get();
}

}  // namespace weft::runtime
