#include "runtime/backends/cpu/command_ring.hpp"

#include <cstring>

namespace weft::runtime::cpu {
namespace {

std::size_t padded_bytes(const Payload& payload) { return payload.bytes + payload.alignment - 1; }

}  // namespace

bool CommandRing::has_room(const Payload& payload) const {
  static_assert(arena_bytes >= 4 * max_argument_bytes, "room for padding, and for the part skipped at the end");
  return pushed_ - popped_ < slot_count && end_of(payload) - arena_begin_ <= arena_bytes;
}

const std::byte* CommandRing::keep(const Payload& payload) {
  arena_end_ = end_of(payload);
  std::size_t space = padded_bytes(payload);
  void* start = &arena_[(arena_end_ - space) % arena_bytes];
  std::align(payload.alignment, payload.bytes, start, space);
  return static_cast<const std::byte*>(std::memcpy(start, payload.start, payload.bytes));
}

void CommandRing::push(Command command) { slots_[pushed_++ % slot_count] = {std::move(command), arena_end_}; }

void CommandRing::pop() {
  Slot& slot = slots_[popped_++ % slot_count];
  slot.command = Copy{};  // Releases any fence.
  arena_begin_ = slot.arena_end;
}

std::uint64_t CommandRing::end_of(const Payload& payload) const {
  const std::size_t bytes = padded_bytes(payload);
  const bool would_wrap = arena_end_ % arena_bytes + bytes > arena_bytes;
  return (would_wrap ? round_up(arena_end_, arena_bytes) : arena_end_) + bytes;
}

}  // namespace weft::runtime::cpu
