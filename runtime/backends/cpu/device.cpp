#include "runtime/backends/cpu/device.hpp"

#include "contract/dispatch.hpp"
#include "runtime/backends/cpu/command_ring.hpp"
#include "runtime/backends/cpu/instruction_set.hpp"
#include "runtime/backends/cpu/program.hpp"
#include "runtime/backends/cpu/stream.hpp"
#include "runtime/os/quota.hpp"

namespace weft::runtime::cpu {
namespace {

class Device final : public backend::Device {
 public:
  backend::Description describe() const override {
    using detail::feature_bit;
    constexpr std::uint32_t threads = image::max_group_threads;
    return {.model = os::processor_model(),
            .architecture = std::string(instructions_.name),
            .version = instructions_.version,
            .features = feature_bit(feature::fp64) | feature_bit(feature::fp16) | feature_bit(feature::int64_atomics) |
                        feature_bit(feature::exact_double_division) | feature_bit(feature::shared_int64_atomics) |
                        feature_bit(feature::clock) | feature_bit(feature::stored_pointers) |
                        feature_bit(feature::narrow_storage) | feature_bit(feature::exact_division) |
                        feature_bit(feature::unified_memory) |
                        (instructions_.fma ? feature_bit(feature::exact_fma) : 0),
            .limits = {.memory_bytes = memory_bytes_,
                       .compute_units = pool_.cores(),
                       .subgroup_size = image::cpu_subgroup_size,
                       .max_group_threads = threads,
                       .max_group_size = {threads, threads, threads},
                       .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
                       .max_shared_bytes = image::cpu_max_shared_bytes,
                       .max_argument_bytes = max_argument_bytes}};
  }

  std::unique_ptr<backend::Stream> create_stream(priority level) override { return make_stream({pool_, level}); }

  Address allocate(std::size_t bytes) override {
    // The system would overcommit, and then kill the process when the memory was touched.
    const bool fits = allocated_bytes_.fetch_add(bytes) + bytes <= memory_bytes_;
    std::byte* const chunk = fits ? os::map_pages(bytes) : nullptr;
    if (chunk == nullptr) {
      allocated_bytes_ -= bytes;
      return 0;
    }
    os::prefer_huge_pages(chunk, bytes, true);
    return address_of(chunk);
  }

  void free(Address chunk, std::size_t bytes) noexcept override {
    os::unmap_pages(reinterpret_cast<std::byte*>(chunk), bytes);
    allocated_bytes_ -= bytes;
  }

  std::byte* allocate_pinned(std::size_t bytes) override {
    return os::make_pages(bytes, "page-locked memory").release();
  }
  void free_pinned(std::byte* start, std::size_t bytes) noexcept override { os::unmap_pages(start, bytes); }

  backend::IfSupported<backend::Unified> allocate_unified(std::size_t bytes, bool /*is_one_array*/) override {
    const Address start = allocate(bytes);
    return backend::Unified{start, reinterpret_cast<std::byte*>(start)};
  }

  backend::IfSupported<bool> can_access(Address /*start*/, std::size_t /*bytes*/) override { return true; }

  bool runs(const image::Variant& variant) const override { return is_own_architecture(variant.architecture); }

  std::unique_ptr<backend::Program> load(const image::Kernel& kernel, const image::Variant& variant) override {
    return std::make_unique<Program>(kernel, variant);
  }

 private:
  const InstructionSet instructions_ = choose_instruction_set();
  const std::uint64_t memory_bytes_ = os::usable_memory_bytes();
  std::atomic<std::uint64_t> allocated_bytes_ = 0;
  WorkerPool pool_{std::min(os::core_count(), os::cores_in_quota().value_or(UINT32_MAX))};
};

}  // namespace

backend::Devices discover() {
  backend::Devices devices;
  devices.push_back(std::make_unique<Device>());
  return devices;
}

constinit const backend::Backend registration = {target::cpu, discover};

}  // namespace weft::runtime::cpu
