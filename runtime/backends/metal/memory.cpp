#include "runtime/backends/metal/memory.hpp"

#include "contract/programs/metal.hpp"
#include "runtime/core/message.hpp"

namespace weft::runtime::metal {
namespace {

constexpr std::size_t range_count = std::size_t{1} << image::range_index_bits;
constexpr Address range_bytes = Address{1} << image::virtual_range_bits;
/// OpenCL's ranges start where Metal's end.
constexpr Address first_address = image::first_virtual_address - Memory::max_devices * range_count * range_bytes;
/// The range indices of the host's addresses. A stray one in a kernel thus cannot hit a buffer's chunk.
constexpr std::size_t unused_indices = 256;
/// The strictest alignment of a binding's offset.
constexpr std::size_t placeholder_bytes = 256;

}  // namespace

const Buffer* Chunks::find(Address address) const {
  const auto found = by_start.find(address - address % range_bytes);
  return found != by_start.end() ? &found->second : nullptr;
}

BufferOffset Chunks::resolve(Address address) const { return find(address)->at(address % range_bytes); }

Memory::Memory(const Gpu& gpu, std::size_t ordinal)
    : gpu_(gpu),
      first_range_(first_address + ordinal * range_count * range_bytes),
      range_table_(Buffer::for_constants(gpu, range_count * sizeof(std::uint64_t))),
      placeholders_(Buffer::create(gpu, image::MetalProgram::max_buffers * placeholder_bytes,
                                   gpu.is_unified ? Storage::shared : Storage::gpu_only)) {}

backend::Unified Memory::allocate(std::size_t bytes, bool is_unified) {
  const AutoreleasePool pool;
  const std::lock_guard allocating(allocating_);
  std::map<Address, Buffer> by_start = chunks()->by_start;
  // Metal would go on into swap space, and then fail a command buffer.
  if (allocated_bytes_ + bytes > gpu_.description.limits.memory_bytes ||
      by_start.size() == range_count - unused_indices)
    return {};
  if (bytes > gpu_.max_buffer_bytes)
    fail(errc::out_of_memory, "cannot allocate ", bytes, " bytes in one piece on ", gpu_.description.model,
         ": Metal's limit is ", gpu_.max_buffer_bytes, "; use several smaller buffers");
  const Buffer buffer =
      Buffer::try_create(gpu_, bytes, gpu_.is_unified || is_unified ? Storage::shared : Storage::gpu_only);
  if (!buffer) return {};

  const Address alias = is_unified ? alias_at_host_range(buffer) : 0;
  if (alias == 0 && is_unified && !aliases_.empty()) return {};
  Address range = alias;
  // Cycles through all ranges before it reuses one, so that a stale address rarely belongs to another buffer.
  while (range == 0 || !by_start.emplace(range, buffer).second)
    range = first_range_ + (unused_indices + next_index_++ % (range_count - unused_indices)) * range_bytes;
  const std::uint64_t start = api().gpu_address(buffer.get());
  range_table_.write(range / range_bytes % range_count, std::span(&start, 1));
  replace_chunks(std::move(by_start));
  allocated_bytes_ += bytes;
  return {range, alias != 0 ? reinterpret_cast<std::byte*>(alias) : buffer.host_bytes()};
}

/// Maps a shared buffer again at the start of a range, and returns that, or 0 if it cannot.
Address Memory::alias_at_host_range(const Buffer& buffer) {
  for (Address start = range_bytes; start < unused_indices * range_bytes; start += range_bytes) {
    std::optional<HostReservation> pages = HostReservation::of(start, buffer.size());
    if (!pages || !*pages) continue;
    if (!pages->alias(buffer.host_bytes())) return 0;
    aliases_.emplace(start, std::move(*pages));
    return start;
  }
  return 0;
}

void Memory::free(Address chunk) noexcept try {
  const AutoreleasePool pool;
  const std::lock_guard allocating(allocating_);
  std::map<Address, Buffer> by_start = chunks()->by_start;
  const std::size_t bytes = by_start.extract(chunk).mapped().size();
  replace_chunks(std::move(by_start));
  allocated_bytes_ -= bytes;
  aliases_.erase(chunk);
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the chunk merely stays
}

std::shared_ptr<const Chunks> Memory::chunks() {
  const std::lock_guard lock(mutex_);
  return chunks_;
}

void Memory::replace_chunks(std::map<Address, Buffer> by_start) {
  Chunks next{std::move(by_start), {}};
  for (const auto& [start, buffer] : next.by_start) next.buffers.push_back(buffer.get());
  auto other = std::make_shared<const Chunks>(std::move(next));
  const std::lock_guard lock(mutex_);
  chunks_.swap(other);
}

std::byte* Memory::allocate_pinned(std::size_t bytes) {
  const Buffer buffer = Buffer::create(gpu_, bytes, Storage::shared);
  const std::lock_guard lock(mutex_);
  pinned_.emplace(address_of(buffer.host_bytes()), buffer);
  return buffer.host_bytes();
}

void Memory::free_pinned(std::byte* start) noexcept {
  const AutoreleasePool pool;
  const std::lock_guard lock(mutex_);
  pinned_.erase(address_of(start));
}

BufferOffset Memory::resolve_pinned(const void* pointer) {
  const std::lock_guard lock(mutex_);
  const auto after = pinned_.upper_bound(address_of(pointer));
  if (after == pinned_.begin()) return {};
  const auto& [start, buffer] = *std::prev(after);
  const std::size_t offset = address_of(pointer) - start;
  return offset < buffer.size() ? buffer.at(offset) : BufferOffset();
}

BufferOffset Memory::placeholder(std::size_t index) const { return placeholders_.at(index * placeholder_bytes); }

}  // namespace weft::runtime::metal
