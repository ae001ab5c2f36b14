#include "runtime/backends/check/heap.hpp"

#include "contract/heap.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>
#include <vector>

namespace weft::runtime::check {
namespace {

constexpr std::uint64_t red_zone_bytes = 32, max_quarantined_bytes = 64 << 20;
/// About what the host spends on a block, beside its contents.
constexpr std::uint64_t overhead_bytes = 384;

/// The bytes that a block takes in the heap of another device.
std::uint64_t footprint(std::uint64_t bytes) {
  const std::uint64_t with_header = round_up(bytes, image::heap_unit_bytes) + sizeof(image::HeapBlock);
  return with_header <= image::heap_word_bytes ? with_header : round_up(with_header, image::heap_word_bytes);
}

}  // namespace

Address Blocks::allocate(std::uint64_t bytes, std::uint64_t alignment, std::uint64_t capacity, std::uint32_t launch,
                         const std::string& position) {
  if (bytes > capacity || alignment > capacity || live_bytes_ + footprint(bytes) > capacity) return 0;
  alignment = std::max<std::uint64_t>(alignment, image::heap_unit_bytes);
  auto memory = std::make_unique_for_overwrite<std::byte[]>(bytes + alignment + 2 * red_zone_bytes);
  const Address start = round_up(address_of(memory.get()) + red_zone_bytes, alignment);
  Block& block = blocks_[start] = {.object = {},
                                   .name = "the block allocated at " + position,
                                   .launch = launch,
                                   .memory = std::move(memory),
                                   .written = std::make_unique<std::uint8_t[]>(bytes)};
  // No two blocks share a part of the history, so reusing an address is no race.
  block.object = {.start = start,
                  .bytes = bytes,
                  .kind = Object::Kind::block,
                  .name = block.name.c_str(),
                  .written = block.written.get(),
                  .history_offset = history_end_};
  history_end_ += round_up(bytes, image::heap_unit_bytes);
  live_bytes_ += footprint(bytes);
  return start;
}

void Blocks::free(Block& block, const std::string& position) {
  block.name += " and freed " + position;
  block.object.name = block.name.c_str();
  block.object.kind = Object::Kind::freed_block;
  live_bytes_ -= footprint(block.object.bytes);
  quarantined_bytes_ += block.object.bytes + overhead_bytes;
  quarantined_.push_back(block.object.start);
  while (quarantined_bytes_ > max_quarantined_bytes && quarantined_.size() > 1) {
    quarantined_bytes_ -= blocks_.extract(quarantined_.front()).mapped().object.bytes + overhead_bytes;
    quarantined_.pop_front();
  }
}

void Blocks::free_all_of(std::uint32_t launch) {
  std::vector<Block*> lost;
  for (auto& [start, block] : blocks_)
    if (block.launch == launch && block.object.kind == Object::Kind::block) lost.push_back(&block);
  for (Block* block : lost) free(*block, "when its launch failed");
}

Blocks::Block* Blocks::find(Address address, bool with_slack) {
  const std::uint64_t slack = with_slack ? red_zone_bytes - 1 : 0;
  const auto after = blocks_.upper_bound(address + slack);
  if (after == blocks_.begin()) return nullptr;
  Block& block = std::prev(after)->second;
  return block.object.contains(address + slack, 2 * slack) ? &block : nullptr;
}

}  // namespace weft::runtime::check
