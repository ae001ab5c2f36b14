// What the vectoriser needs to know about where later vectors will access memory.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct AccessMotion {
  /// Where the next group along x makes the same access.
  enum class NextGroup : std::uint8_t {
    unknown,
    along_row,    ///< further on in the same run of memory
    along_rows,   ///< further on in each of the group's several rows
    another_row,  ///< far away
  };

  NextGroup next_group = NextGroup::unknown;
  /// Whether this is a trailing stencil load, which follows another load of its block by a few elements, rows or
  /// planes. It should not prefetch, since its data is already requested and a core allows only a few outstanding
  /// misses.
  bool is_trailing = false;
  /// Whether the address advances by half a page or more in each iteration of its loop.
  bool leaps = false;

  void fields(auto& visit) {
    visit("next_group", next_group);
    visit("is_trailing", is_trailing);
    visit("leaps", leaps);
  }
};

ArrayRef<StringLiteral> names_of(AccessMotion::NextGroup place);

/// Attaches an `AccessMotion` to each load and store of a buffer, as metadata.
void note_access_motion(Function& step);

AccessMotion motion_of(const Instruction& access);

}  // namespace weft::compiler
