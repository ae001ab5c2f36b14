#include "runtime/backends/metal/texture_table.hpp"

#include "runtime/core/message.hpp"

namespace weft::runtime::metal {
namespace {

struct Entry {
  ResourceId texture, sampler;
};

constexpr std::uint32_t entry_count = 1 << 15;

}  // namespace

TextureTable::TextureTable(const Gpu& gpu)
    : gpu_(gpu), entries_(Buffer::for_constants(gpu, entry_count * sizeof(Entry))) {
  for (std::uint32_t index = entry_count - 1; index > 0; --index) unused_.push_back(index);
}

std::shared_ptr<const ResidentTextures> TextureTable::residents() {
  const std::lock_guard lock(mutex_);
  if (residents_) return residents_;
  auto fresh = std::make_shared<ResidentTextures>();
  for (const auto& [index, texture] : textures_) fresh->textures.push_back(fresh->owners.emplace_back(texture).get());
  return residents_ = fresh;
}

std::uint32_t TextureTable::add(Owned texture, sampler how) {
  const std::lock_guard lock(mutex_);
  if (unused_.empty())
    fail(errc::out_of_memory, gpu_.description.model, " has room for ", entry_count - 1,
         " different texture handles, and all are in use; destroy some textures, or join them as layers");
  const std::uint32_t index = unused_.back();
  const Entry entry{api().texture_id(texture.get()), api().sampler_id(sampler_for(how))};
  entries_.write(index, std::span(&entry, 1));
  textures_.emplace(index, std::move(texture));
  unused_.pop_back();
  residents_ = nullptr;
  return index;
}

void TextureTable::remove(std::uint32_t index) noexcept {
  const std::lock_guard lock(mutex_);
  textures_.erase(index);
  unused_.push_back(index);
  residents_ = nullptr;
}

Id TextureTable::sampler_for(sampler how) {
  Owned& known = samplers_[{how.filter, how.edge, how.level_filter}];
  if (known) return known.get();
  const Owned described = Owned::instance_of("MTLSamplerDescriptor");
  for (const auto& set : {api().set_min_filter, api().set_mag_filter})
    set(described.get(),
        how.filter == filter_mode::linear ? MTLSamplerMinMagFilterLinear : MTLSamplerMinMagFilterNearest);
  api().set_mip_filter(described.get(), how.level_filter == filter_mode::linear ? MTLSamplerMipFilterLinear
                                                                                : MTLSamplerMipFilterNearest);
  constexpr UInt by_edge[] = {MTLSamplerAddressModeClampToEdge, MTLSamplerAddressModeRepeat,
                              MTLSamplerAddressModeMirrorRepeat, MTLSamplerAddressModeClampToZero};
  for (const auto& set : {api().set_x_edge, api().set_y_edge, api().set_z_edge})
    set(described.get(), by_edge[static_cast<int>(how.edge)]);
  api().set_for_argument_buffers(described.get(), true);
  known = Owned(api().new_sampler(gpu_.device.get(), described.get()));
  if (!known) fail(errc::out_of_memory, "Metal cannot make a sampler");
  return known.get();
}

}  // namespace weft::runtime::metal
