#include "runtime/launch/grid_kinds.hpp"

#include "runtime/core/message.hpp"

#include <algorithm>
#include <cstring>

namespace weft::runtime {
namespace {

std::uint32_t group_threads(const backend::Launch& launch) {
  return launch.group_size[0] * launch.group_size[1] * launch.group_size[2];
}

backend::IfSupported<std::uint32_t> concurrent_groups(const LoadedKernel& loaded, const backend::Launch& launch) {
  return loaded.program->concurrent_groups(group_threads(launch), launch.context.dynamic_shared_bytes,
                                           loaded.device.limits().compute_units);
}

/// Returns enough groups to fill the device. Where the driver does not say how many fit, this assumes a large GPU.
std::uint32_t groups_to_fill(const LoadedKernel& loaded, const backend::Launch& launch) {
  constexpr std::uint32_t threads_per_unit = 2048, groups_per_unit = 32;
  const std::uint32_t estimate =
      loaded.device.limits().compute_units * std::min(threads_per_unit / group_threads(launch), groups_per_unit);
  return std::max(concurrent_groups(loaded, launch).value_or(estimate), 1U);
}

void make_indirect(const LoadedKernel& loaded, backend::Launch& launch) {
  if (loaded.variant.loops_over_groups) {
    launch.groups = {groups_to_fill(loaded, launch), 1, 1};
  } else {
    std::memcpy(&launch.indirect_groups, launch.arguments, sizeof launch.indirect_groups);
  }
}

void make_cooperative(const LoadedKernel& loaded, backend::Launch& launch) {
  const auto [x, y, z] = launch.groups;
  const std::uint64_t groups = std::uint64_t{x} * y * z;
  if (groups == 1) return;
  const backend::IfSupported<std::uint32_t> limit = concurrent_groups(loaded, launch);
  if (!limit)
    fail(errc::unsupported, "cannot launch ", loaded.kernel.name, " cooperatively with ", groups,
         " groups: ", loaded.device.name(),
         " does not promise that groups run at the same time; launch one group, or use a launch ", "for each phase");
  if (groups > *limit)
    fail(errc::invalid_argument, "cannot launch ", loaded.kernel.name, " cooperatively with ", groups,
         " groups: ", loaded.device.name(), " runs at most ", *limit,
         " of them at the same time; see weft::max_cooperative_groups");
  launch.is_cooperative = true;
}

}  // namespace

void apply_grid_kind(GridKind kind, const LoadedKernel& loaded, backend::Launch& launch) {
  if (kind == GridKind::indirect) make_indirect(loaded, launch);
  if (kind == GridKind::cooperative) make_cooperative(loaded, launch);
}

std::uint32_t max_cooperative_groups(const LoadedKernel& loaded, const backend::Launch& launch) {
  return std::max(concurrent_groups(loaded, launch).value_or(1), 1U);
}

}  // namespace weft::runtime
