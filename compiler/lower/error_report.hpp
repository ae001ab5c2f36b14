// Describes the failure that an error path leads to.
#pragma once

#include "compiler/analysis/doomed_code.hpp"
#include "compiler/lower/skipped_code.hpp"

namespace weft::compiler {

/// The failure that takes the place of a doomed instruction and of all that follows it. Making one changes no code.
class ErrorReport {
 public:
  ErrorReport(Instruction& cut, DoomedCode& doomed);

  /// Whether the code after the cut chooses among several ways to fail.
  bool is_ambiguous() const { return whats_.size() > 1; }

  /// Inserts the `fail` builtin before the cut.
  CallInst& emit();

 private:
  void note_endings(BasicBlock& start, bool is_caught, unsigned depth);

  Instruction& cut_;
  DoomedCode& doomed_;
  SkippedCode code_;
  Message message_;
  std::set<std::string> whats_;
  SmallPtrSet<const Function*, 4> entered_;
  DebugLoc place_;
  bool throws_ = false, is_caught_ = false;
};

}  // namespace weft::compiler
