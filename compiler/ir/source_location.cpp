#include "compiler/ir/source_location.hpp"

#include "compiler/ir/system_header_flag.hpp"

#include <llvm/Support/Path.h>

namespace weft::compiler {
namespace {

/// Strips a mangled name's prefix, so that it starts with its outermost namespace.
StringRef outermost_scope(StringRef symbol) {
  symbol.consume_front("_Z");
  return symbol.ltrim("ZNKVRO");
}

}  // namespace

bool is_weft_internal(StringRef symbol) { return outermost_scope(symbol).starts_with("4weft6detail"); }

bool is_standard_kernel(StringRef symbol) { return outermost_scope(symbol).starts_with("4weft6detail10algorithms"); }

bool is_user_code(const DIScope& place, StringRef symbol) {
  const StringRef scope = outermost_scope(symbol);
  if (symbol.starts_with("_Z") && (scope.starts_with("S") || scope.starts_with("9__gnu_cxx"))) return false;
  if (const auto* local = dyn_cast<DILocalScope>(&place))
    if ((local->getSubprogram()->getFlags() & system_header_flag) != 0) return false;
  SmallString<128> path(place.getFilename());
  sys::path::make_absolute(place.getDirectory(), path);
  if (scope.starts_with("4weft") && path.str().contains("include/weft/")) return false;
  if (path.str().contains(".sdk/usr/include/") || path.str().contains("/include/c++/")) return false;
  return !path.starts_with("/usr/include/") && !path.starts_with("/usr/lib/") && !path.starts_with("/usr/bin/../");
}

const DILocation* user_location(const DILocation* location) {
  for (const DILocation* frame = location; frame != nullptr; frame = frame->getInlinedAt())
    if (frame->getLine() != 0 && is_user_code(*frame->getScope(), frame->getScope()->getSubprogram()->getLinkageName()))
      return frame;
  return nullptr;
}

std::string call_chain(const DILocation* location) {
  constexpr std::size_t max_name_length = 160;
  std::string chain;
  for (const DILocation* frame = location; frame != nullptr; frame = frame->getInlinedAt()) {
    const DISubprogram* const subprogram = frame->getScope()->getSubprogram();
    const StringRef symbol = subprogram->getLinkageName();
    if (is_weft_internal(symbol)) continue;
    const std::string name = readable_name(subprogram, symbol);
    chain += formatv("\n    {0} {1} ({2})", chain.empty() ? "in" : "called from",
                     name.size() > max_name_length ? subprogram->getName() : name, file_and_line(*frame));
  }
  return chain;
}

std::string readable_name(const DISubprogram* subprogram, StringRef symbol) {
  const bool is_local_call_operator = symbol.starts_with("_ZZ") || symbol.contains("$_") || symbol.contains("Ul");
  if (subprogram != nullptr && subprogram->getName().starts_with("operator()") && is_local_call_operator)
    return formatv("lambda at {0}:{1}", sys::path::filename(subprogram->getFilename()), subprogram->getLine());
  const std::string demangled = demangle(symbol);
  StringRef name = demangled;
  name.consume_front("void ");
  // A standard kernel's template arguments would fill a page.
  if (name.consume_front("weft::detail::algorithms::"))
    return "weft::" + name.substr(0, name.find_first_of("<(")).str();
  // Nobody writes a span's default extent.
  return join(split(name, ", 18446744073709551615ul>"), ">");
}

std::string file_and_line(const DILocation& location) {
  return formatv("{0}:{1}", location.getFilename(), location.getLine());
}

}  // namespace weft::compiler
