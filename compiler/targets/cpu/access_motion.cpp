#include "compiler/targets/cpu/access_motion.hpp"

#include "compiler/ir/facts.hpp"
#include "compiler/targets/cpu/accesses.hpp"
#include "compiler/targets/cpu/affine_address.hpp"
#include "compiler/targets/cpu/instruction_set.hpp"

#include <cmath>

namespace weft::compiler {
namespace {

constexpr StringLiteral motion_metadata = "weft.motion";

/// A group that moves on by more bytes than this has gone to another row.
constexpr double max_group_stride = 16 << 10;
/// The smallest loop stride, in bytes, that sets `leaps`. With shorter strides, a group's vectors stay within the
/// cache.
constexpr double min_large_stride = 2048;
constexpr double max_stencil_radius = 8;  // In rows and planes.
/// Every load of a block is compared with every other, up to this many.
constexpr std::size_t max_compared_loads = 256;

AccessMotion::NextGroup next_group_of(const AffineAddress& address) {
  using enum AccessMotion::NextGroup;
  const double step = address.per_group.constant().value_or(INFINITY);
  if (step <= 0) return unknown;
  return step > max_group_stride ? another_row : address.has_rows_in_group ? along_rows : along_row;
}

bool trails(const AffineAddress& behind, const AffineAddress& ahead) {
  if (behind.per_row != ahead.per_row || behind.per_plane != ahead.per_plane) return false;
  Polynomial rest = ahead.value;
  rest.add(behind.value, -1);
  double lead = 0;  // Has the sign of the most significant difference: planes, then rows.
  for (const Polynomial* stride : {&behind.per_plane, &behind.per_row}) {
    const double strides = std::clamp(std::round(rest.multiple_of(*stride)), -max_stencil_radius, max_stencil_radius);
    rest.add(*stride, -strides);
    if (lead == 0) lead = strides;
  }
  const double bytes = rest.constant().value_or(INFINITY);
  return std::abs(bytes) < cache_line_bytes && (lead != 0 ? lead : bytes) > 0;
}

}  // namespace

ArrayRef<StringLiteral> names_of(AccessMotion::NextGroup /*place*/) {
  static constexpr StringLiteral names[] = {"unknown", "along_row", "along_rows", "another_row"};
  return names;
}

void note_access_motion(Function& step) {
  AffineAddresses addresses(step);
  for (BasicBlock& block : step) {
    std::vector<std::pair<Instruction*, AffineAddress>> accesses;
    for (Instruction& each : block)
      if (isa<LoadInst, StoreInst>(each) && !is_local_memory(getLoadStorePointerOperand(&each)))
        accesses.emplace_back(&each, addresses.of(each));
    SmallVector<const AffineAddress*> loads;
    for (const auto& [access, address] : accesses)
      if (isa<LoadInst>(access) && loads.size() < max_compared_loads) loads.push_back(&address);

    for (const auto& [access, address] : accesses) {
      const auto is_ahead = [&](const AffineAddress* other) { return trails(address, *other); };
      const AccessMotion motion{
          .next_group = next_group_of(address),
          .is_trailing = is_contained(loads, &address) && any_of(loads, is_ahead),
          .leaps = std::abs(address.per_iteration.constant().value_or(INFINITY)) >= min_large_stride};
      auto* const node = cast<MDNode>(facts::write(motion, step.getContext()));
      if (node->getNumOperands() != 0) access->setMetadata(motion_metadata, node);
    }
  }
}

AccessMotion motion_of(const Instruction& access) {
  AccessMotion motion;
  if (MDNode* node = access.getMetadata(motion_metadata)) facts::read(node, motion);
  return motion;
}

}  // namespace weft::compiler
