// Avoids the instructions that ptxas miscompiles, as of CUDA 13.0.
#pragma once

#include "compiler/targets/common/machine_workarounds.hpp"

namespace weft::compiler {

/// Returns the workaround that rewrites each miscompiled instruction in a form that costs the same, or one instruction
/// more:
///
///   before:  neg.s16 %rs2, %rs1;
///   after:   mul.lo.s16 %rs2, %rs1, -1;
ArrayRef<MachineWorkaround> ptxas_workarounds();

}  // namespace weft::compiler
