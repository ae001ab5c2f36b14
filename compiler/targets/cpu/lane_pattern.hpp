// How a value differs among the threads of one vector.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Unless it is `varying`, the value in each active lane is one scalar, its base, plus that lane's offset:
///
///   n                 uniform: no offsets         &tile[lane / 2]   offsets 0, 0, 4, 4, 8, 8 ...
///   first + lane      offsets 0, 1, 2, 3 ...      &a[u32(first + lane)]   offsets 0, 4, 8 ..., guarded
///
/// The base is what the same instruction gives for its operands' bases.
struct LanePattern {
  using Offsets = SmallVector<std::int64_t, 0>;

  Offsets offsets = {};  ///< empty if all are 0; the first always is
  bool varying = false;
  /// Whether the offsets hold only if a run-time test passes, for example that a 32-bit index does not wrap.
  bool guarded = false;
  bool ordered = true;  ///< adding an offset to the base does not wrap, as unsigned
  unsigned zeros = 0;   ///< known trailing zero bits of the base

  bool is_uniform() const { return is_exact() && offsets.empty(); }
  bool is_exact() const { return !varying && !guarded; }
  std::int64_t offset(unsigned lane) const { return offsets.empty() ? 0 : offsets[lane]; }
  std::int64_t min_offset() const { return offsets.empty() ? 0 : *min_element(offsets); }
  std::int64_t max_offset() const { return offsets.empty() ? 0 : *max_element(offsets); }

  /// Returns the pattern of a value that may have either this pattern or `other`.
  LanePattern meet(const LanePattern& other) const;

  friend bool operator==(const LanePattern&, const LanePattern&) = default;
};

/// The pattern of any instruction but a phi, in a vector of `width` lanes.
LanePattern pattern_of_result(Instruction& instruction, unsigned width,
                              function_ref<const LanePattern&(const Value*)> pattern_of);

/// Whether the instruction's offsets need a run-time test beyond those of its operands. The result must not be varying.
bool adds_guard(Instruction& instruction, unsigned width, function_ref<const LanePattern&(const Value*)> pattern_of);

}  // namespace weft::compiler
