#include "runtime/backends/check/device.hpp"

#include "runtime/backends/check/host_guard.hpp"
#include "runtime/backends/check/program.hpp"
#include "runtime/backends/check/stream.hpp"
#include "runtime/backends/cpu/device.hpp"

namespace weft::runtime::check {
namespace {

class Device final : public backend::Device {
 public:
  explicit Device(const Settings& settings) { device_.settings = settings; }

  backend::Description describe() const override {
    backend::Description description = processor_->describe();
    description.model = "Weft's checker on " + description.model;
    description.version = 0;
    description.features = (std::uint64_t{1} << detail::feature_count) - 1;
    description.limits.compute_units = 1;
    description.limits.subgroup_size = device_.settings.subgroup_size;
    // No two buffers may share a page, and the gap between them ensures that only for small pages.
    if (page_bytes() > Buffers::gap_bytes) description.alignment = page_bytes();
    return description;
  }

  std::unique_ptr<backend::Stream> create_stream(priority level) override {
    return make_stream(processor_->create_stream(level), device_);
  }

  Address allocate(std::size_t bytes) override {
    const Address chunk = processor_->allocate(bytes);
    if (chunk != 0) guard_chunk(chunk, bytes);
    return chunk;
  }

  void free(Address chunk, std::size_t bytes) noexcept override {
    device_.buffers.forget(chunk, bytes);
    forget_chunk(chunk);
    processor_->free(chunk, bytes);
  }

  std::byte* allocate_pinned(std::size_t bytes) override { return processor_->allocate_pinned(bytes); }
  void free_pinned(std::byte* start, std::size_t bytes) noexcept override { processor_->free_pinned(start, bytes); }

  backend::IfSupported<backend::Unified> allocate_unified(std::size_t bytes, bool /*is_one_array*/) override {
    const Address start = allocate(bytes + Buffers::gap_bytes);
    if (start == 0) return backend::Unified{};
    // The chunk is one buffer here, and a launch asks the pool for its blocks.
    device_.buffers.created(start, bytes);
    device_.buffers.share_with_host(start);
    // The host's writes cannot be tracked, so all bytes count as written.
    std::fill_n(OpenBuffer(device_.buffers, start).shadow_at(start), bytes, 1);
    return backend::Unified{start, reinterpret_cast<std::byte*>(start)};
  }

  void free_unified(Address start, std::size_t bytes) noexcept override { free(start, bytes + Buffers::gap_bytes); }

  native_range native(Address address) override {
    device_.buffers.share_with_host(address);
    return {reinterpret_cast<void*>(address), 0};
  }

  backend::BufferWatcher* buffer_watcher() override { return &device_.buffers; }
  bool runs(const image::Variant& variant) const override { return processor_->runs(variant); }

  std::unique_ptr<backend::Program> load(const image::Kernel& kernel, const image::Variant& variant) override {
    return std::make_unique<Program>(kernel, variant, device_);
  }

 private:
  const std::unique_ptr<backend::Device> processor_ = std::move(cpu::discover().front());
  DeviceState device_;
};

}  // namespace

backend::Devices discover() {
  backend::Devices devices;
  devices.push_back(std::make_unique<Device>(Settings{}));
  return devices;
}

std::unique_ptr<backend::Device> configure(std::string_view settings) {
  return std::make_unique<Device>(parse_settings(settings));
}

constinit const backend::Backend registration = {target::check, discover, configure};

}  // namespace weft::runtime::check
