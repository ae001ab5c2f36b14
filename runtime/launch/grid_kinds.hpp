// What indirect and cooperative launches add to an ordinary one.
#pragma once

#include "runtime/launch/kernel.hpp"

namespace weft::runtime {

enum class GridKind : std::uint8_t { ordinary, indirect, cooperative };

/// Turns a validated launch into one of this kind, and throws if the kernel or the device does not allow that.
void apply_grid_kind(GridKind kind, const LoadedKernel& loaded, backend::Launch& launch);

/// Returns how many groups like those of the launch are certain to run at the same time.
std::uint32_t max_cooperative_groups(const LoadedKernel& loaded, const backend::Launch& launch);

}  // namespace weft::runtime
