#include "compiler/plugin/reporting.hpp"

#include "compiler/ir/source_location.hpp"

#include <llvm/IR/DiagnosticInfo.h>

namespace weft::compiler {
namespace {

/// Returns where the user's code calls `launch`: the first call in user code on the way up from the builtin.
const DILocation* launch_site(const CallBase& call) {
  const Function* const caller = call.getFunction();
  const DILocation* const place = call.getDebugLoc();
  if (place != nullptr && place->getLine() != 0 && is_user_code(*place->getScope(), caller->getName())) return place;
  for (const User* user : caller->users()) {
    const auto* const outer = dyn_cast<CallBase>(user);
    if (outer != nullptr && outer->getFunction() != caller && caller->getName().contains("4weft"))
      return launch_site(*outer);
  }
  return nullptr;
}

/// The diagnostic's place in the host's context, or else that of the launch. Null if neither is known.
const DILocation* place_of(const Diagnostic& diagnostic, const CallBase& launch) {
  if (diagnostic.line == 0) return launch_site(launch);
  LLVMContext& context = launch.getContext();
  DIFile* const file = DIFile::get(context, diagnostic.file, diagnostic.directory);
  DISubprogram* const scope = DISubprogram::get(context, file, "", "", file, 0, nullptr, 0, nullptr, 0, 0,
                                                DINode::FlagZero, DISubprogram::SPFlagZero, nullptr);
  return DILocation::get(context, diagnostic.line, diagnostic.column, scope);
}

}  // namespace

void report(const Diagnostics& diagnostics, const CallBase& launch) {
  LLVMContext& context = launch.getContext();
  for (const Diagnostic& error : diagnostics.errors) {
    std::string message = "weft: " + error.message + error.calls;
    if (const DILocation* site = launch_site(launch)) message += "\n    launched at " + file_and_line(*site);
    context.diagnose(DiagnosticInfoUnsupported(*launch.getFunction(), message,
                                               DiagnosticLocation(DebugLoc(place_of(error, launch)))));
  }
  std::set<std::pair<std::string, StringRef>> reported;
  for (const Diagnostic& remark : diagnostics.remarks) {
    const DILocation* const place = place_of(remark, launch);
    if (reported.emplace(place != nullptr ? file_and_line(*place) : "", remark.message).second)
      context.diagnose(OptimizationRemarkMissed("weft", "Slow", DebugLoc(place), launch.getParent()) << remark.message);
  }
}

bool wants_remarks(LLVMContext& host) {
  return host.getDiagHandlerPtr()->isMissedOptRemarkEnabled("weft") || host.getLLVMRemarkStreamer() != nullptr;
}

}  // namespace weft::compiler
