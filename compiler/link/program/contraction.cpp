#include "compiler/link/program/contraction.hpp"

#include "compiler/frontend/ast/annotations.hpp"
#include "compiler/frontend/ast/file_contraction.hpp"
#include "compiler/ir/kernel_module.hpp"

namespace weft::compiler {

void mark_uncontracted_functions(Module& host) {
  const std::string assembly = host.getModuleInlineAsm();
  const auto [before, comment] = StringRef(assembly).split(frontend::contraction_comment);
  if (comment.empty()) return;
  const auto [list, after] = comment.split("*/\n");
  host.setModuleInlineAsm((before + after).str());
  const std::string limited = fromHex(list);
  for (Function& function : host) {
    const DISubprogram* const source = function.getSubprogram();
    const std::string key =
        source != nullptr ? frontend::body_key(source->getFilename(), source->getScopeLine()) : frontend::body_key();
    if (!function.isDeclaration() && (limited.empty() || StringRef(limited).contains(key)))
      function.addFnAttr(uncontracted_attribute);
  }
}

}  // namespace weft::compiler
