#include "compiler/lower/global_addresses.hpp"

#include "compiler/analysis/escaping_constants.hpp"
#include "compiler/analysis/points_to.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/dispatch.hpp"

namespace weft::compiler {
namespace {

/// Functions and virtual tables have the host's addresses, and types are compared by name.
bool is_copied(const GlobalVariable& variable) {
  return variable.getAddressSpace() != shared_space && !marked_address(variable) &&
         !variable.getName().starts_with("_ZT");
}

std::string describe(const GlobalVariable& variable) {
  return variable.hasGlobalUnnamedAddr() ? "a literal" : "'" + demangle(variable.getName()) + "'";
}

}  // namespace

void refuse_exposed_globals(Function& entry, KernelInfo& info) {
  image::HostAccess& access = info.host_access;
  if (!access.is_optional) return;
  const PointsTo points_to(entry);
  MapVector<Instruction*, std::string> refusals;
  for (GlobalVariable& variable : entry.getParent()->globals()) {
    if (!is_copied(variable)) continue;
    if (Instruction* place = first_exposure_to_host(entry, points_to, variable))
      refusals.try_emplace(place, "the address of " + describe(variable) +
                                      " meets the host's pointers, but a kernel has only a copy of it; use an index");
  }
  const auto is_global = [](const Value* object) {
    return isa_and_present<GlobalVariable>(object) && is_copied(*cast<GlobalVariable>(object));
  };
  for (LoadInst* load : all<LoadInst>(entry))
    if (load->getType()->isPointerTy() && any_of(points_to.objects(load->getPointerOperand()), is_global))
      access.exposes_pointers_of_globals |= first_exposure_to_host(entry, points_to, *load) != nullptr;
  for (const auto& [place, why] : refusals) refuse(*place, why);
}

}  // namespace weft::compiler
