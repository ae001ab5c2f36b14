#include "compiler/plugin/stdpar/optional_kernels.hpp"

namespace weft::compiler {

void refuse_instead_of_failing(CompiledKernel& compiled, ArrayRef<SelectedTarget> targets) {
  if (compiled.diagnostics.errors.empty()) return;
  Diagnostic why = compiled.diagnostics.errors.front();
  CompiledKernel refused;
  refused.kernel.host_access.is_optional = true;
  for (const SelectedTarget& selected : targets) {
    image::Variant& variant = refused.kernel.variants.emplace_back();
    variant.target = to_string(selected.target.kind);
    variant.refusal = why.message + (why.line != 0 ? formatv(" ({0}:{1})", why.file, why.line).str() : "");
  }
  why.message = "this algorithm runs on the host: " + why.message;
  refused.diagnostics.remarks.push_back(std::move(why));
  compiled = std::move(refused);
}

}  // namespace weft::compiler
