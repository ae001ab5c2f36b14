#include "compiler/analysis/target_support.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"

namespace weft::compiler {

void check_target_support(Module& module, const image::Variant& variant, Diagnostics& diagnostics) {
  for (const CallInst* call : all<CallInst>(entry_of(module)))
    if (const std::optional<target> other = assembly_target(*call); other && to_string(*other) != variant.target)
      return diagnostics.error(
          formatv("it has assembly for {0}; guard that with weft::on, or declare weft::only_for", to_string(*other)),
          call->getDebugLoc());
}

void check_atomic_widths(Function& entry, const Profile& profile, const image::Variant& variant,
                         Diagnostics& diagnostics) {
  for (Instruction& access : instructions(entry))
    if (access.isAtomic() && address_of(access) != nullptr &&
        accessed_type(access)->getPrimitiveSizeInBits() > profile.widest_atomic)
      return diagnostics.error("it has a 64-bit atomic operation, and " + variant.target + " lacks int64_atomics",
                               access.getDebugLoc());
}

}  // namespace weft::compiler
