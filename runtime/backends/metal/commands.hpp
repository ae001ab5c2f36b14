// One command buffer. The caller holds an autorelease pool.
#pragma once

#include "runtime/backends/metal/memory.hpp"
#include "runtime/backends/metal/texture_table.hpp"

namespace weft::runtime::metal {

/// Encodes one command buffer. Consecutive dispatches share a serial encoder, which orders them and is cheaper than one
/// each.
class Commands {
 public:
  Commands() = default;
  explicit Commands(Id queue);

  Id get() const { return buffer_.get(); }

  Id compute_encoder();
  void set_buffer(BufferOffset place, UInt index) {
    api().set_buffer(compute_encoder(), place.buffer, place.offset, index);
  }
  void set_group_memory(UInt index, UInt bytes);

  /// Returns whether `make_resident` may be given these chunks. A command buffer keeps only one set of chunks alive.
  bool admits(const std::shared_ptr<const Chunks>& chunks) const {
    return !residents_ || !chunks || residents_ == chunks;
  }
  /// Makes the chunks resident for the next dispatch, which may read and write any of them.
  void make_resident(const std::shared_ptr<const Chunks>& chunks);
  /// Makes the textures resident for the next dispatch, which may read any of them.
  void make_resident(std::shared_ptr<const ResidentTextures> textures);

  /// Encodes a copy. The offsets and the size must be multiples of 4.
  void blit_copy(BufferOffset to, BufferOffset from, std::size_t bytes);
  /// Encodes a fill. The offset and the size must be multiples of 4.
  void blit_fill(BufferOffset to, std::size_t bytes, std::uint8_t value);

  /// Returns a new encoder, which the caller must end.
  Id blit_encoder();
  void end_encoding();

 private:
  Owned buffer_, compute_;
  std::shared_ptr<const Chunks> residents_;
  bool encoder_has_residents_ = false;
  std::vector<std::shared_ptr<const ResidentTextures>> textures_;
  bool encoder_has_textures_ = false;      ///< the last of `textures_` is resident
  std::array<UInt, 2> group_memory_ = {};  ///< the lengths that are set on the current encoder
};

}  // namespace weft::runtime::metal
