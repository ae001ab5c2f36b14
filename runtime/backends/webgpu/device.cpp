// Describes WebGPU's adapters as devices.
#include "runtime/backends/webgpu/foreign_program.hpp"
#include "runtime/backends/webgpu/probe.hpp"
#include "runtime/backends/webgpu/program.hpp"
#include "runtime/backends/webgpu/stream.hpp"
#include "runtime/os/system.hpp"

#include <cstdlib>

namespace weft::runtime::webgpu {
namespace {

using detail::feature_bit;

constexpr std::string_view architecture = "wgsl";
constexpr std::uint32_t version = 100, max_argument_bytes = 32 << 10;
constexpr std::align_val_t pinned_alignment{detail::abi::buffer_alignment};

/// Returns whether to run as a browser on the least adapter would.
bool wants_baseline() {
  const char* const setting = std::getenv("WEFT_WEBGPU_BASELINE");
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

Limits usable_limits(Limits limits) {
  // Kernels compute offsets in 32 bits.
  constexpr std::uint64_t max_binding_bytes = std::uint64_t{2} << 30;
  limits.max_storage_buffer_binding_size =
      std::min({limits.max_storage_buffer_binding_size, limits.max_buffer_size, max_binding_bytes}) / 16 * 16;
  limits.max_uniform_buffer_binding_size =
      std::min<std::uint64_t>(limits.max_uniform_buffer_binding_size, Encoder::max_input_bytes);
  // maxBindingsPerBindGroup is at least 1000.
  limits.max_storage_buffers_per_shader_stage = std::min(limits.max_storage_buffers_per_shader_stage, 512U);
  return limits;
}

backend::BufferLimit buffer_limit(const Limits& limits) {
  const std::uint64_t allocated = limits.max_buffer_size - backend::chunk_overhead_bytes;
  if (allocated < limits.max_storage_buffer_binding_size) return {allocated, "WebGPU's maxBufferSize"};
  return {limits.max_storage_buffer_binding_size, "WebGPU's maxStorageBufferBindingSize"};
}

class Device final : public backend::Device {
 public:
  /// Throws with the reason if the adapter cannot be used.
  Device(std::unique_ptr<Adapter> adapter, std::size_t ordinal)
      : adapter_(std::move(adapter)),
        ordinal_(ordinal),
        behaviour_(probe(*adapter_, *this)),
        profile_{adapter_->facts()} {
    if (!behaviour_.finishes_long_loops)
      fail(errc::unsupported, "its driver silently cuts long loops short, which gives wrong results; update Mesa");
    AdapterFacts& facts = profile_.facts;
    const bool is_baseline = wants_baseline();
    facts.limits = usable_limits(is_baseline ? Limits() : facts.limits);
    profile_.subgroup_size = is_baseline ? 1 : behaviour_.subgroup_size;
    profile_.proves_uniformity = facts.is_strict || is_baseline;
  }

  backend::Description describe() const override {
    const AdapterFacts& facts = profile_.facts;
    const std::uint32_t threads = max_group_threads(facts.limits);
    // WebGPU tells neither the size of the memory nor the number of compute units.
    constexpr std::uint32_t guessed_units = 32, guessed_bindings_in_memory = 4;
    return {.model = facts.model,
            .architecture = std::string(architecture),
            .version = version,
            .features = feature_bit(feature::narrow_storage) | feature_bit(feature::stored_pointers) |
                        feature_bit(feature::int64_atomics) |
                        (behaviour_.fuses_multiply_add ? feature_bit(feature::exact_fma) : 0),
            .limits = {.memory_bytes = guessed_bindings_in_memory * facts.limits.max_storage_buffer_binding_size,
                       .compute_units = facts.is_software ? os::core_count() : guessed_units,
                       .subgroup_size = profile_.subgroup_size,
                       .max_group_threads = threads,
                       .max_group_size = {threads, threads, threads},
                       .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
                       .max_shared_bytes = facts.limits.max_compute_workgroup_storage_size,
                       .max_argument_bytes = max_argument_bytes},
            .software = facts.is_software,
            .driver = concat(facts.driver, profile_.proves_uniformity ? " strict" : ""),
            .buffer_limit = buffer_limit(facts.limits)};
  }

  std::unique_ptr<backend::Stream> create_stream(priority /*level*/) override { return make_stream(open()); }

  Address allocate(std::size_t bytes) override {
    return context_->locked([&] { return context_->memory().allocate(bytes); });
  }

  void free(Address chunk, std::size_t /*bytes*/) noexcept override {
    try {
      context_->locked([&] { context_->memory().free(chunk); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next command reports the loss
    }
  }

  void trim() override {
    const std::lock_guard lock(opening_);
    if (context_ && loss_reason() == nullptr) context_->locked([&] { context_->memory().trim(); });
  }

  // Any host memory will do, since every transfer goes through a buffer of WebGPU's.
  std::byte* allocate_pinned(std::size_t bytes) override {
    void* const start = operator new(bytes, pinned_alignment, std::nothrow);
    if (start == nullptr)
      fail(errc::out_of_memory, "out of memory: cannot allocate ", bytes, " bytes of pinned memory");
    return static_cast<std::byte*>(start);
  }
  void free_pinned(std::byte* start, std::size_t /*bytes*/) noexcept override {
    operator delete(start, pinned_alignment);
  }

  native_range native(Address address) override {
    const BufferRange range = context_->locked([&] { return context_->memory().resolve({address, 0}); });
    return {context_->encoder().gpu().native_buffer(range.buffer), range.offset};
  }

  bool runs(const image::Variant& variant) const override { return variant.architecture == architecture; }

  std::unique_ptr<backend::Program> load(const image::Kernel& kernel, const image::Variant& variant) override {
    return std::make_unique<Program>(open(), kernel, variant);
  }

  backend::IfSupported<std::unique_ptr<backend::Program>> load_foreign(const image::Kernel& kernel,
                                                                       const image::Variant& variant) override {
    return make_foreign_program(open(), kernel, variant);
  }

 private:
  Context& open() {
    const std::lock_guard lock(opening_);
    if (!context_) context_ = std::make_unique<Context>(*adapter_, profile_, *this, concat("webgpu:", ordinal_));
    return *context_;
  }

  const std::unique_ptr<Adapter> adapter_;
  const std::size_t ordinal_;
  const Behaviour behaviour_;
  Profile profile_;
  std::mutex opening_;
  std::unique_ptr<Context> context_;
};

backend::Devices discover() {
  backend::Devices devices;
  for (std::unique_ptr<Adapter>& adapter : find_adapters()) {
    const std::string model = adapter->facts().model;
    try {
      devices.push_back(std::make_unique<Device>(std::move(adapter), devices.size()));
    } catch (const error& reason) {
      devices.leave_out(model, reason.what());
    }
  }
  devices.require_one("WebGPU finds no adapter");
  return devices;
}

}  // namespace

constinit const backend::Backend registration = {target::webgpu, discover};

}  // namespace weft::runtime::webgpu
