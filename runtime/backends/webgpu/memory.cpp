#include "runtime/backends/webgpu/memory.hpp"

#include "runtime/backends/common/virtual_ranges.hpp"
#include "runtime/core/leaked.hpp"

#include <algorithm>
#include <bit>

namespace weft::runtime::webgpu {
namespace {

/// Hands out the virtual ranges of all devices. Each has the lowest free index, since a launch copies the table of
/// ranges. The bits above the index keep changing, so that a stale address rarely belongs to another buffer.
class VirtualRanges {
 public:
  /// Returns 0 if every index is taken.
  Address take() {
    const std::lock_guard lock(mutex_);
    auto entry = std::find_if(entries_.begin() + 1, entries_.end(), [](const Entry& each) { return !each.is_taken; });
    if (entry == entries_.end() && entries_.size() == index_count) return 0;
    if (entry == entries_.end()) entry = entries_.emplace(entry);
    entry->is_taken = true;
    return first_webgpu_address + (entry->uses++ % rounds * index_count + (entry - entries_.begin())) * range_bytes;
  }

  void release(Address range) {
    const std::lock_guard lock(mutex_);
    entries_[range_index_of(range)].is_taken = false;
  }

 private:
  struct Entry {
    bool is_taken = false;
    std::uint8_t uses = 0;
  };

  static constexpr std::size_t index_count = std::size_t{1} << image::range_index_bits;
  static constexpr std::size_t rounds =
      (image::first_object_address - first_webgpu_address) / range_bytes / index_count;

  std::mutex mutex_;
  std::vector<Entry> entries_{1};  ///< index 0 is that of null
};

}  // namespace

Memory::~Memory() {
  for (const auto& [range, buffer] : chunks_) {
    encoder_.gpu().destroy(buffer);
    leaked<VirtualRanges>().release(range);
  }
  for (const BufferRange& each : scratch_)
    if (each.buffer != Buffer::none) encoder_.gpu().destroy(each.buffer);
  if (placeholder_ != Buffer::none) encoder_.gpu().destroy(placeholder_);
}

Address Memory::allocate(std::size_t bytes) {
  if (bytes > limits_.max_buffer_size) return 0;
  Buffer buffer = encoder_.gpu().create_buffer(BufferKind::storage, bytes);
  if (buffer == Buffer::none) {
    // A destroyed buffer keeps its memory until the commands that use it have finished.
    trim();
    encoder_.finish();
    buffer = encoder_.gpu().create_buffer(BufferKind::storage, bytes);
  }
  if (buffer == Buffer::none) return 0;
  const Address range = leaked<VirtualRanges>().take();
  range != 0 ? void(chunks_.emplace(range, buffer)) : encoder_.gpu().destroy(buffer);
  return range;
}

void Memory::free(Address chunk) {
  const Buffer buffer = chunks_.extract(chunk).mapped();
  leaked<VirtualRanges>().release(chunk);
  encoder_.destroy(buffer);
}

BufferRange Memory::resolve(Span span) {
  if (span.start != placeholder.start) return {chunks_.at(range_of(span.start)), span.start % range_bytes, span.bytes};
  if (placeholder_ == Buffer::none) placeholder_ = encoder_.create_buffer(BufferKind::storage, placeholder.bytes);
  return {placeholder_, 0, placeholder.bytes};
}

Buffer Memory::scratch(std::size_t index, std::uint64_t bytes) {
  constexpr std::uint64_t smallest = 64 << 10;
  if (index >= scratch_.size()) scratch_.resize(index + 1);
  BufferRange& kept = scratch_[index];
  if (kept.bytes >= bytes) return kept.buffer;
  if (kept.buffer != Buffer::none) encoder_.destroy(std::exchange(kept, {}).buffer);
  const std::uint64_t size = std::clamp(std::bit_ceil(bytes), smallest, limits_.max_buffer_size);
  kept = {encoder_.create_buffer(BufferKind::storage, size), 0, size};
  return kept.buffer;
}

void Memory::trim() {
  for (BufferRange& each : scratch_)
    if (each.buffer != Buffer::none) encoder_.destroy(std::exchange(each, {}).buffer);
  encoder_.trim();
}

}  // namespace weft::runtime::webgpu
