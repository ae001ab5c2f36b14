// What a kernel's own `weft::assembly` asks of the code around it.
#pragma once

#include "compiler/convergence/scope.hpp"

namespace weft::compiler {

struct InlinePtx {
  bool is_present = false;
  bool needs_exact_chip = false;  ///< it has instructions that sm_90a has and later chips lack
  bool reads_tensor_maps = false;
  bool has_collectives = false;
  bool reads_grid_position = false;
  /// Whether the assembly waits at barriers of its own, which nothing could release after a thread has failed.
  bool has_own_barriers = false;

  void fields(auto& visit) {
    visit("is_present", is_present);
    visit("needs_exact_chip", needs_exact_chip);
    visit("reads_tensor_maps", reads_tensor_maps);
    visit("has_collectives", has_collectives);
    visit("reads_grid_position", reads_grid_position);
    visit("has_own_barriers", has_own_barriers);
  }
};

/// Fills in the `InlinePtx` fact from the opcodes in the user's assembly, so that later passes need not parse it.
void classify_inline_ptx(Function& entry, InlinePtx& ptx);

}  // namespace weft::compiler
