// Decides how a launch's buffers share a device's few bindings.
#pragma once

#include "contract/dispatch.hpp"
#include "contract/programs/webgpu.hpp"
#include "runtime/backends/backend.hpp"
#include "runtime/backends/webgpu/gpu.hpp"

namespace weft::runtime::webgpu {

using backend::Span;

inline constexpr Address range_bytes = Address{1} << image::virtual_range_bits;
constexpr Address range_of(Address address) { return address - address % range_bytes; }
constexpr std::uint32_t range_index_of(Address address) {
  return address / range_bytes % (std::uint32_t{1} << image::range_index_bits);
}

/// Stands in for the buffer of an address that has none.
inline constexpr Span placeholder = {0, 16};
/// Where a program's constants are taken to start.
inline constexpr Address constants_start = image::first_object_address;

/// The memory that one launch may reach. Spans start at multiples of `binding_alignment`.
struct Reach {
  /// Each slot's buffer. Two are equal or apart. That of a slot of kind `any` is ignored.
  std::vector<Span> buffers;
  /// With a slot of kind `any`, one span in each chunk that has buffers.
  std::vector<Span> used_parts;
};

/// Each buffer gets a binding of its own if there are enough. Otherwise the buffers of a chunk share one, and if that
/// is not enough either, the smallest are gathered in scratch buffers for the launch.
class BindingPlan {
 public:
  /// A range of one chunk, whose size is a multiple of 16.
  struct Piece {
    Span span;
    bool is_written = false;  ///< or read atomically
    std::uint32_t binding = 0;
    std::uint64_t offset = 0;  ///< in its binding

    /// What turns the low half of an address in the piece into an offset in its binding.
    std::uint32_t bias() const { return static_cast<std::uint32_t>(offset - span.start); }
  };

  /// Replaces the plan. Returns false if the buffers do not fit the limits. Allocates no memory once warmed up.
  bool make(std::span<const image::WebGpuProgram::Slot> slots, const Reach& reach, const Limits& limits);

  /// The pieces that are not gathered have the first bindings, in this order.
  std::span<const Piece> pieces() const { return pieces_; }
  const Piece& piece_of_slot(std::size_t slot) const { return pieces_[slot_pieces_[slot]]; }
  bool is_gathered(const Piece& piece) const { return piece.binding >= direct_count_; }
  /// The sizes of the scratch buffers, which have the last bindings.
  std::span<const std::uint64_t> scratch_bytes() const { return scratch_bytes_; }
  std::uint32_t binding_count() const { return direct_count_ + scratch_bytes_.size(); }
  /// As `WgslSettings` has them.
  std::uint64_t read_only_bindings() const;

 private:
  std::uint32_t add(Span span, bool is_written, bool joins_chunk);
  void merge_chunk_of(std::uint32_t piece);
  bool gather(std::size_t count, const Limits& limits);

  std::vector<Piece> pieces_;
  std::vector<std::uint32_t> slot_pieces_, by_size_;
  std::vector<std::uint64_t> scratch_bytes_;
  std::uint32_t direct_count_ = 0;
};

}  // namespace weft::runtime::webgpu
