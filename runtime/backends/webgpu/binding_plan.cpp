#include "runtime/backends/webgpu/binding_plan.hpp"

#include <algorithm>
#include <numeric>

namespace weft::runtime::webgpu {
namespace {

using Slot = image::WebGpuProgram::Slot;

constexpr std::uint32_t unassigned = UINT32_MAX;

void absorb(BindingPlan::Piece& piece, const BindingPlan::Piece& other) {
  const Address end = std::max(piece.span.start + piece.span.bytes, other.span.start + other.span.bytes);
  piece.span.start = std::min(piece.span.start, other.span.start);
  piece.span.bytes = end - piece.span.start;
  piece.is_written |= other.is_written;
}

bool is_written(const Slot& slot) { return slot.is_written() || slot.has(image::WebGpuProgram::Access::atomic_load); }

}  // namespace

bool BindingPlan::make(std::span<const Slot> slots, const Reach& reach, const Limits& limits) {
  pieces_.clear();
  slot_pieces_.clear();
  const bool reaches_all = std::ranges::count(slots, Slot::Kind::any, &Slot::kind) != 0;
  const bool joins_chunks = reaches_all || std::ranges::any_of(slots, &Slot::takes_whole_range);
  bool writes_all = false;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const bool is_any = slots[i].kind == Slot::Kind::any;
    writes_all |= is_any && is_written(slots[i]);
    slot_pieces_.push_back(is_any ? 0 : add(reach.buffers[i], is_written(slots[i]), joins_chunks));
  }
  if (reaches_all) {
    for (const Span& part : reach.used_parts) add(part, false, true);
    if (pieces_.empty()) add(placeholder, false, true);
    for (Piece& piece : pieces_) piece.is_written |= writes_all;
  }

  const std::uint32_t limit = limits.max_storage_buffers_per_shader_stage;
  for (std::uint32_t piece = 0; piece < pieces_.size() && pieces_.size() > limit; ++piece) merge_chunk_of(piece);
  if (pieces_.size() <= limit) return gather(0, limits);

  by_size_.resize(pieces_.size());
  std::iota(by_size_.begin(), by_size_.end(), 0);
  std::ranges::sort(by_size_, {}, [&](std::uint32_t piece) { return std::pair(pieces_[piece].span.bytes, piece); });
  for (std::size_t count = pieces_.size() - limit + 1; count <= pieces_.size(); ++count)
    if (gather(count, limits)) return true;
  return false;
}

std::uint64_t BindingPlan::read_only_bindings() const {
  std::uint64_t bits = 0;
  for (const Piece& piece : pieces_) {
    // A dispatch may not bind one WebGPU buffer as both read-only and writable, even in different ranges.
    const auto conflicts = [&](const Piece& other) {
      return other.is_written && range_of(other.span.start) == range_of(piece.span.start);
    };
    if (!is_gathered(piece) && piece.binding < 64 && std::ranges::none_of(pieces_, conflicts))
      bits |= std::uint64_t{1} << piece.binding;
  }
  return bits;
}

std::uint32_t BindingPlan::add(Span span, bool is_written, bool joins_chunk) {
  const Piece added{{span.start, round_up(span.bytes, 16)}, is_written};
  for (std::uint32_t i = 0; i < pieces_.size(); ++i) {
    const Address start = pieces_[i].span.start;
    if (joins_chunk ? range_of(start) != range_of(span.start) : start != span.start) continue;
    absorb(pieces_[i], added);
    return i;
  }
  pieces_.push_back(added);
  return pieces_.size() - 1;
}

/// Joins the later pieces of the same chunk to this one.
void BindingPlan::merge_chunk_of(std::uint32_t piece) {
  for (std::uint32_t other = pieces_.size() - 1; other > piece; --other) {
    if (range_of(pieces_[other].span.start) != range_of(pieces_[piece].span.start)) continue;
    absorb(pieces_[piece], pieces_[other]);
    pieces_.erase(pieces_.begin() + other);
    for (std::uint32_t& each : slot_pieces_) each = each == other ? piece : each > other ? each - 1 : each;
  }
}

/// Gathers this many of the smallest pieces, and gives the others bindings of their own.
bool BindingPlan::gather(std::size_t count, const Limits& limits) {
  direct_count_ = pieces_.size() - count;
  scratch_bytes_.clear();
  for (Piece& piece : pieces_) piece = {piece.span, piece.is_written, unassigned};
  // The largest go first, each into the first buffer that has room.
  while (count-- != 0) {
    Piece& piece = pieces_[by_size_[count]];
    auto scratch = std::ranges::find_if(scratch_bytes_, [&](std::uint64_t used) {
      return round_up(used, binding_alignment) + piece.span.bytes <= limits.max_storage_buffer_binding_size;
    });
    if (scratch == scratch_bytes_.end()) scratch = scratch_bytes_.insert(scratch, 0);
    piece.binding = direct_count_ + (scratch - scratch_bytes_.begin());
    piece.offset = round_up(*scratch, binding_alignment);
    *scratch = piece.offset + piece.span.bytes;
  }
  for (std::uint32_t next = 0; Piece& piece : pieces_)
    if (piece.binding == unassigned) piece.binding = next++;
  return binding_count() <= limits.max_storage_buffers_per_shader_stage;
}

}  // namespace weft::runtime::webgpu
