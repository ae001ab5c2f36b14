// Which arguments stay the same all through a recursion, and which always point into the same object. The first need no
// saving. The second are saved as offsets, so that later passes still know what memory they reach.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

struct Origin {
  enum class Kind : std::uint8_t {
    none,    ///< no call has been seen to give it a value
    equal,   ///< it is the first call's argument at `index`
    within,  ///< it points into the same object as the first call's argument at `index`
    any,
  };
  Kind kind = Kind::none;
  unsigned index = 0;

  /// Returns what is known of a value that has either origin.
  Origin merged(Origin other) const;
  friend bool operator==(const Origin&, const Origin&) = default;
};

using Origins = DenseMap<const Value*, Origin>;

/// Returns the origin of each parameter of functions that call each other, when the first of them is called.
Origins find_argument_origins(ArrayRef<Function*> functions);

/// Returns a value's origin, given those of the values that it may be computed from.
Origin origin_of(const Value* value, const Origins& known);

}  // namespace weft::compiler
