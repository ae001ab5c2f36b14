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
  /// A stencil reads each element several times. This load follows another of its block by a few elements, rows or
  /// planes, so it should not prefetch: a core can have only a few requests open.
  bool is_trailing = false;
  /// Each iteration of its loop takes it to another page.
  bool leaps = false;

  void fields(auto& visit) {
    visit("next_group", next_group);
    visit("is_trailing", is_trailing);
    visit("leaps", leaps);
  }
};

ArrayRef<StringLiteral> names_of(AccessMotion::NextGroup place);

/// Notes its `AccessMotion` on each load and store of a buffer.
void note_access_motion(Function& step);

AccessMotion motion_of(const Instruction& access);

}  // namespace weft::compiler
