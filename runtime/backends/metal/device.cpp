#include "runtime/backends/metal/device.hpp"

#include "runtime/backends/metal/foreign_program.hpp"
#include "runtime/backends/metal/program.hpp"
#include "runtime/backends/metal/stream.hpp"
#include "runtime/backends/metal/texture.hpp"
#include "runtime/os/environment.hpp"

namespace weft::runtime::metal {
namespace {

std::optional<Library> load_precompiled(const Gpu& gpu) {
  const char* const path = trusted_variable("WEFT_METAL_LIBRARY");
  if (path == nullptr || *path == '\0') return std::nullopt;
  return Library::load(gpu, path);
}

class Device final : public backend::Device {
 public:
  Device(Gpu gpu, std::size_t ordinal) : gpu_(std::move(gpu)), ordinal_(ordinal) {}

  backend::Description describe() const override { return gpu_.description; }

  std::unique_ptr<backend::Stream> create_stream(priority /*level*/) override {
    const AutoreleasePool pool;
    const std::lock_guard lock(opening_);
    if (!open_) open_ = std::make_unique<Open>(gpu_, ordinal_);
    return make_stream(*this, gpu_, open_->memory, open_->transfers);
  }

  Address allocate(std::size_t bytes) override { return open_->memory.allocate(bytes); }
  void free(Address chunk, std::size_t /*bytes*/) noexcept override { open_->memory.free(chunk); }
  std::byte* allocate_pinned(std::size_t bytes) override { return open_->memory.allocate_pinned(bytes); }
  void free_pinned(std::byte* start, std::size_t /*bytes*/) noexcept override { open_->memory.free_pinned(start); }

  backend::IfSupported<backend::Unified> allocate_unified(std::size_t bytes, bool /*is_one_array*/) override {
    return open_->memory.allocate_unified(bytes);
  }
  std::size_t max_unified_chunks() const override { return Memory::max_unified_chunks; }

  native_range native(Address address) override {
    auto [buffer, offset] = open_->memory.chunks()->resolve(address);
    return {buffer, offset};
  }

  backend::IfSupported<std::unique_ptr<backend::Texture>> create_texture(
      const detail::abi::texture_description& described) override {
    const AutoreleasePool pool;
    return Texture::create(gpu_, textures(), described);
  }

  bool runs(const image::Variant& variant) const override {
    return variant.architecture == "metal3.0" || variant.architecture == "metal3.2";
  }

  std::unique_ptr<backend::Program> load(const image::Kernel& kernel, const image::Variant& variant) override {
    const AutoreleasePool pool;
    const bool has_textures = (variant.features & detail::feature_bit(feature::texture_units)) != 0;
    return std::make_unique<Program>(gpu_, open_->memory, kernel, variant, open_->precompiled,
                                     has_textures ? &textures() : nullptr);
  }

  backend::IfSupported<std::unique_ptr<backend::Program>> load_foreign(const image::Kernel& kernel,
                                                                       const image::Variant& variant) override {
    const AutoreleasePool pool;
    return std::make_unique<ForeignProgram>(gpu_, open_->memory, kernel, variant);
  }

 private:
  struct Open {
    Open(const Gpu& gpu, std::size_t ordinal)
        : precompiled(load_precompiled(gpu)), memory(gpu, ordinal), transfers(gpu) {}

    const std::optional<Library> precompiled;
    Memory memory;
    const Transfers transfers;
  };

  TextureTable& textures() {
    const std::lock_guard lock(opening_);
    return textures_ ? *textures_ : textures_.emplace(gpu_);
  }

  const Gpu gpu_;
  const std::size_t ordinal_;
  std::mutex opening_;
  std::unique_ptr<Open> open_;
  std::optional<TextureTable> textures_;
};

}  // namespace

backend::Devices discover() {
  const AutoreleasePool pool;
  // Unlike MTLCreateSystemDefaultDevice, this needs no CoreGraphics and does not switch a laptop's display.
  const Owned all(api().MTLCopyAllDevices());
  std::multimap<bool, Gpu> discrete_first;
  backend::Devices devices;
  for (UInt i = 0; all && i < api().count(all.get()); ++i) {
    Id device = api().object_at(all.get(), i);
    try {
      const Gpu gpu = Gpu::query(device);
      discrete_first.emplace(gpu.is_unified, gpu);
    } catch (const error& reason) {
      devices.leave_out(from_ns_string(api().name(device)), reason.what());
    }
  }
  for (const auto& [is_unified, gpu] : discrete_first)
    if (devices.size() < Memory::max_devices) devices.push_back(std::make_unique<Device>(gpu, devices.size()));
  devices.require_one("Metal finds no GPU");
  return devices;
}

constinit const backend::Backend registration = {target::metal, discover};

}  // namespace weft::runtime::metal
