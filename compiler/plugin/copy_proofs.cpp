#include "compiler/plugin/copy_proofs.hpp"

#include "compiler/analysis/plain_copies.hpp"
#include "compiler/frontend/ast/annotations.hpp"
#include "compiler/frontend/host_ir.hpp"
#include "compiler/ir/diagnostics.hpp"
#include "compiler/plugin/reporting.hpp"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace weft::compiler {
namespace {

bool is_probe(const Constant* value) {
  return isa<Function>(value) && (value->getName().starts_with("_ZN4weft6detail10copy_probeI") ||
                                  value->getName().starts_with("_ZN4weft6detail13destroy_probeI"));
}

}  // namespace

CopyProofs prove_copies(Module& host) {
  const auto probes = filter_to_vector(make_pointer_range(host), is_probe);
  if (probes.empty()) return {};
  removeFromUsedLists(host, is_probe);
  std::set<std::pair<StringRef, StringRef>> refused;  // One error for each place is enough.
  for (Function* probe : probes) {
    SmallVector<StringRef, 3> lines;
    annotation_of(*probe, frontend::probe_annotation).rtrim('\0').split(lines, '\n', 2);
    if (lines.size() != 3 || refused.contains({lines[0], lines[1]})) continue;
    const std::optional<std::string> effect = find_effect_beyond_copy(*probe);
    if (!effect) continue;
    refused.emplace(lines[0], lines[1]);
    Diagnostics diagnostics;
    diagnostics.error(lines[2] + " " + *effect +
                      "; use a buffer's span() in place of a container, or specialise weft::copyable_as_bytes if a "
                      "copy of the bytes is right");
    diagnostics.errors.back().file = lines[0];
    to_integer(lines[1], diagnostics.errors.back().line);
    report(diagnostics, *all<CallBase>(*probe).front());
  }
  for (Function* probe : probes) {
    probe->removeDeadConstantUsers();
    if (probe->use_empty()) probe->eraseFromParent();
  }
  return {.has_probes = true, .all_hold = refused.empty()};
}

}  // namespace weft::compiler
