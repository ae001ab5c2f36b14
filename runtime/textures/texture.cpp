#include "runtime/textures/texture.hpp"

#include "runtime/backends/common/texture_limits.hpp"
#include "runtime/core/message.hpp"
#include "runtime/memory/pitched_copy.hpp"
#include "runtime/os/driver_lifetime.hpp"

#include <algorithm>
#include <bit>

namespace weft::runtime {
namespace {

using detail::texture_shape, detail::abi::box;

/// A `float` position cannot tell the parts of a texel apart on a much longer side.
constexpr std::uint32_t max_side = 1 << 17;

Texture::Description checked(const Texture::Description& described, const Device& device) {
  const auto [width, height, third] = described.size.along;
  if (described.size.texels() == 0)
    fail(errc::invalid_argument, "cannot create a texture of ", backend::to_text(described.size, described.type.shape),
         ": each size must be at least 1");
  backend::check_texture_size(described, {{max_side, max_side, max_side}}, device.name());
  const std::uint32_t most =
      std::bit_width(std::max({width, height, described.type.shape == texture_shape::volume ? third : 1}));
  if (described.levels == 0 || described.levels > most)
    fail(errc::invalid_argument, "a texture of ", backend::to_text(described.size, described.type.shape), " has 1 to ",
         most, " levels, and not ", described.levels);
  return described;
}

/// Describes the `wanted` texels from `start` on, among those of `whole`, which have no gaps.
box box_within(Address start, Texture::Size wanted, Texture::Size whole) {
  const std::ptrdiff_t row = whole.along[0];
  return {reinterpret_cast<const void*>(start),
          {wanted.along[2], wanted.along[1], wanted.along[0]},
          {row * whole.along[1], row, 1}};
}

bool has_no_gaps(const box& texels) {
  std::size_t expected = 1;
  for (int d = 2; d >= 0; expected *= texels.extents[d--])
    if (texels.extents[d] != 1 && static_cast<std::size_t>(texels.strides[d]) != expected) return false;
  return true;
}

}  // namespace

Texture::Texture(Queue& queue, const Description& described)
    : device_(queue.device()), described_(checked(described, device_)) {
  if ((device_.info().features & detail::feature_bit(feature::texture_units)) != 0)
    entry_.in_units = create_in_units(queue);
  entry_.bytes = entry_.in_units ? 1 : bytes_before(described.levels);
  entry_.start = queue.allocate(entry_.bytes, 1);
  try {
    device_.textures().add(entry_);
  } catch (...) {
    device_.memory().deallocate(entry_.start);
    throw;
  }
}

Texture::~Texture() {
  device_.textures().remove(entry_);
  try {
    device_.memory().deallocate(entry_.start);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the memory is merely not reused
  }
}

std::size_t Texture::bytes_before(std::uint32_t level) const {
  std::size_t texels = 0;
  for (std::uint32_t larger = 0; larger < level; ++larger) texels += size_of(larger).texels();
  return texels * texel_bytes();
}

std::shared_ptr<backend::Texture> Texture::create_in_units(Queue& queue) const {
  MemoryPool& pool = device_.memory();
  const auto create = [&] {
    const DriverSetup setup;
    return device_.backend().create_texture(described_);
  };
  pool.trim();  // Destroys the textures that were waiting for finished work.
  backend::IfSupported<std::unique_ptr<backend::Texture>> created = create();
  if (!created) return nullptr;
  if (*created == nullptr) {
    if (queue.recording() == nullptr) queue.timeline().finish();
    pool.trim_to(0);
    created = create();
  }
  if (*created == nullptr)
    fail(errc::out_of_memory, "out of memory on ", device_.name(), " for a texture of ",
         backend::to_text(described_.size, described_.type.shape), ", which takes ", bytes_before(described_.levels),
         " bytes");
  // A graph may be the last owner.
  return {created->release(), [&pool](backend::Texture* texture) noexcept {
            try {
              pool.after_submitted_work([texture] { delete texture; });
            } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the memory is merely not reused
            }
          }};
}

detail::abi::texture_handle Texture::handle_for(detail::abi::texture_use use) {
  device_.throw_if_lost();
  if (use.is_writable && !described_.is_writable)
    fail(errc::invalid_argument, "kernels cannot store to this texture; create it with .writable = true");
  if (use.sampler.filter > filter_mode::linear || use.sampler.level_filter > filter_mode::linear ||
      use.sampler.edge > edge_mode::border)
    fail(errc::invalid_argument, "a sampler's filter or edge mode is none of the named values");
  const bool is_integer = described_.type.format.is_integer();
  if (is_integer && !use.is_writable && use.sampler.filter == filter_mode::linear)
    fail(errc::invalid_argument,
         "integer texels cannot be blended; sample them with filter_mode::nearest, or use a normalised format");
  if (is_integer || use.levels == 1) use.sampler.level_filter = filter_mode::nearest;

  detail::abi::texture_handle handle{reinterpret_cast<std::byte*>(entry_.start), 0, size_of(use.first_level), use};
  if (!entry_.in_units) {
    handle.memory += bytes_before(use.first_level);
    return handle;
  }
  const std::lock_guard lock(mutex_);
  std::uint64_t& native = native_handles_[std::bit_cast<decltype(native_handles_)::key_type>(use)];
  if (native == 0) native = entry_.in_units->create_handle(use);
  handle.native = native;
  return handle;
}

void Texture::copy(Queue& queue, std::uint32_t level, Size origin, const box& texels, bool is_to_texture) {
  if (&queue.device() != &device_)
    fail(errc::invalid_argument, "cannot copy with a texture of ", device_.name(), " on a queue of ",
         queue.device().name());
  const Size whole = size_of(level);
  Size size{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t extent = texels.extents[2 - axis], side = whole.along[axis], first = origin.along[axis];
    const char* const name =
        axis == 2 && described_.type.shape == texture_shape::layers ? "layer" : std::array{"x", "y", "z"}[axis];
    if (first > side || extent > side - first)
      fail(errc::invalid_argument, "a copy of ", extent, " texels from ", name, " = ", first, " on runs past level ",
           level, " of its texture, which has ", backend::to_text(whole, described_.type.shape),
           "; a view's last index is x");
    size.along[axis] = static_cast<std::uint32_t>(extent);
  }
  if (size.texels() == 0) return;
  if (entry_.in_units)
    return copy_in_units(queue, {entry_.in_units, level, origin, size, 0, size.texels() * texel_bytes(), is_to_texture},
                         texels);
  const auto [x, y, z] = origin.along;
  const std::size_t first = (std::size_t{z} * whole.along[1] + y) * whole.along[0] + x;
  const box own = box_within(entry_.start + bytes_before(level) + first * texel_bytes(), size, whole);
  copy_strided(queue, is_to_texture ? texels : own, is_to_texture ? own : texels, texel_bytes(), true);
}

/// A driver copies only with aligned device memory that has no gaps. Any other view goes through a temporary buffer.
void Texture::copy_in_units(Queue& queue, backend::TexelCopy copy, const box& texels) const {
  const auto submit = [&] { queue.submit([&](backend::Stream& stream) { stream.copy_texels(copy); }); };
  copy.texels = address_of(texels.data);
  const Location location = device_.locate(copy.texels);
  if (location.kind == Location::Kind::buffer && !location.is_host_accessible && location.bytes_left >= copy.bytes &&
      copy.texels % 16 == 0 && has_no_gaps(texels))
    return submit();

  copy.texels = queue.allocate(copy.bytes, 1);
  const std::shared_ptr<void> release(nullptr, [&](void*) { device_.memory().deallocate(copy.texels); });
  const box packed = box_within(copy.texels, copy.size, copy.size);
  if (copy.is_to_texture) copy_strided(queue, texels, packed, texel_bytes(), true);
  submit();
  if (!copy.is_to_texture) copy_strided(queue, packed, texels, texel_bytes(), true);
}

}  // namespace weft::runtime
