// Keeps ptxas from the instructions that it gets wrong, as of CUDA 13.0.
#pragma once

#include "compiler/targets/common/machine_workarounds.hpp"

namespace weft::compiler {

/// Spells each such instruction in a way that costs the same, or one instruction more:
///
///   before:  neg.s16 %rs2, %rs1;
///   after:   mul.lo.s16 %rs2, %rs1, -1;
ArrayRef<MachineWorkaround> ptxas_workarounds();

}  // namespace weft::compiler
