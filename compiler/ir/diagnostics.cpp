#include "compiler/ir/diagnostics.hpp"

#include "compiler/ir/source_location.hpp"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

namespace weft::compiler {
namespace {

void collect(const DiagnosticInfo* diagnostic, void* errors) {
  if (diagnostic->getSeverity() != DS_Error) return;
  raw_string_ostream stream(static_cast<std::vector<Diagnostic>*>(errors)->emplace_back().message);
  DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

}  // namespace

Diagnostic Diagnostic::of(const Violation& violation) {
  Diagnostic result{.message = violation.message,
                    .calls = call_chain(violation.location),
                    .missing_symbol = violation.missing_symbol};
  if (const DILocation* place = user_location(violation.location)) {
    result.file = place->getFilename();
    result.directory = place->getDirectory();
    result.line = place->getLine();
    result.column = place->getColumn();
  }
  return result;
}

void collect_llvm_errors(LLVMContext& context, std::vector<Diagnostic>& errors) {
  context.setDiagnosticHandlerCallBack(collect, &errors);
}

}  // namespace weft::compiler
