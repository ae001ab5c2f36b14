#include "runtime/memory/heap_sweep.hpp"

#include "contract/heap.hpp"

#include <algorithm>
#include <bit>

namespace weft::runtime {
namespace {

using image::heap_word_units;
using image::HeapBlock;
using image::HeapHeader;

/// How much of the heap one download brings to the host.
constexpr std::uint32_t window_units = 1 << 18;
/// The most free units between two swept blocks that are wiped with them, to save a command.
constexpr std::uint32_t max_wiped_gap_units = 4096;
constexpr std::byte zeros[4] = {};

template <class T> std::vector<T> download(Queue& queue, Address from, std::size_t count) {
  std::vector<T> items(count);
  queue.copy(reinterpret_cast<const void*>(from), count, items.data(), count, sizeof(T), true);
  return items;
}

class Bitmap {
 public:
  Bitmap(Queue& queue, Address heap, std::uint32_t count)
      : address(heap + image::heap_bitmap_offset(count)), words(download<std::uint32_t>(queue, address, count)) {}

  std::uint32_t units() const { return words.size() * heap_word_units; }

  /// Returns the first allocated unit from `unit` on, or `units()`.
  std::uint32_t next_allocated(std::uint32_t unit) const {
    for (; unit < units(); unit += heap_word_units - unit % heap_word_units)
      if (const std::uint32_t rest = words[unit / heap_word_units] >> unit % heap_word_units; rest != 0)
        return unit + std::countr_zero(rest);
    return units();
  }

  void clear(std::uint32_t unit, std::uint32_t count) {
    for (std::uint32_t bits = 0; count != 0; unit += bits, count -= bits) {
      bits = std::min(count, heap_word_units - unit % heap_word_units);
      words[unit / heap_word_units] &= ~(~0U >> (heap_word_units - bits) << unit % heap_word_units);
    }
  }

  const Address address;
  std::vector<std::uint32_t> words;
};

struct UnitRange {
  std::uint32_t first, end;
};

/// Clears the failed owners' blocks in `bitmap`. Returns ranges that cover those blocks and no others.
std::vector<UnitRange> free_failed_blocks(Queue& queue, Address heap, const HeapHeader& header, Bitmap& bitmap) {
  std::vector<UnitRange> freed;
  std::vector<HeapBlock> window;
  std::uint32_t window_start = 0;
  bool follows_freed = false;
  for (std::uint32_t unit = bitmap.next_allocated(0); unit < bitmap.units();) {
    if (unit - window_start >= window.size()) {
      window_start = unit;
      window = download<HeapBlock>(queue, heap + image::heap_unit_offset(unit),
                                   std::min(window_units, bitmap.units() - unit));
    }
    const HeapBlock& block = window[unit - window_start];
    // A unit without a header belongs to a thread that another's failure stopped while it was allocating or freeing.
    const bool is_header = block.seal == image::heap_seal(unit) && block.first == unit && block.units != 0 &&
                           block.units <= bitmap.units() - unit;
    const std::uint32_t units = is_header ? block.units : 1;
    const bool is_lost = !is_header || header.failed[block.owner % image::heap_failure_slots] == block.owner;
    if (is_lost) {
      bitmap.clear(unit, units);
      if (!follows_freed || unit - freed.back().end > max_wiped_gap_units) freed.push_back({unit, unit});
      freed.back().end = unit + units;
    }
    follows_freed = is_lost;
    unit = bitmap.next_allocated(unit + units);
  }
  return freed;
}

}  // namespace

void sweep_heap(Queue& queue, Address heap) {
  const std::vector<HeapHeader> downloaded = download<HeapHeader>(queue, heap, 1);
  const HeapHeader& header = downloaded.front();
  if (std::ranges::count(header.failed, 0U) == image::heap_failure_slots) return;
  Bitmap bitmap(queue, heap, header.words);
  // Wiping the blocks leaves no header that a later `free` or sweep could take for a live one.
  for (const auto [first, end] : free_failed_blocks(queue, heap, header, bitmap))
    queue.fill(heap + image::heap_unit_offset(first), (end - first) * (sizeof(HeapBlock) / sizeof zeros), zeros);
  queue.fill(heap + offsetof(HeapHeader, failed), image::heap_failure_slots, zeros);
  queue.copy(bitmap.words.data(), header.words, reinterpret_cast<void*>(bitmap.address), header.words,
             sizeof(std::uint32_t), true);
}

std::uint64_t allocated_heap_bytes(Queue& queue, Address heap) {
  const Bitmap bitmap(queue, heap, download<std::uint32_t>(queue, heap + offsetof(HeapHeader, words), 1).front());
  std::uint64_t units = 0;
  for (const std::uint32_t word : bitmap.words) units += std::popcount(word);
  return units * image::heap_unit_bytes;
}

}  // namespace weft::runtime
