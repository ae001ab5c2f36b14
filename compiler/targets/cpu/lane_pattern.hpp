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
  /// The offsets hold only where a test at run time passes, as that a 32-bit index does not wrap.
  bool guarded = false;
  bool ordered = true;  ///< adding an offset to the base does not wrap, as unsigned
  unsigned zeros = 0;   ///< low bits of the base

  bool is_uniform() const { return is_exact() && offsets.empty(); }
  bool is_exact() const { return !varying && !guarded; }
  std::int64_t offset(unsigned lane) const { return offsets.empty() ? 0 : offsets[lane]; }
  std::int64_t least() const { return offsets.empty() ? 0 : *min_element(offsets); }
  std::int64_t greatest() const { return offsets.empty() ? 0 : *max_element(offsets); }

  /// What holds for a value that may have either pattern.
  LanePattern meet(const LanePattern& other) const;

  friend bool operator==(const LanePattern&, const LanePattern&) = default;
};

/// The pattern of any instruction but a phi, in a vector of `width` lanes.
LanePattern pattern_of_result(Instruction& instruction, unsigned width,
                              function_ref<const LanePattern&(const Value*)> pattern_of);

/// Whether the instruction's offsets need a test beyond those of its operands. Expects it not to be varying.
bool adds_guard(Instruction& instruction, unsigned width, function_ref<const LanePattern&(const Value*)> pattern_of);

}  // namespace weft::compiler
