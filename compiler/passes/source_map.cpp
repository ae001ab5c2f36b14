#include "compiler/passes/source_map.hpp"

#include <llvm/Support/Path.h>

namespace weft::compiler {
namespace {

/// The symbol from its outermost namespace on.
StringRef outermost_scope(StringRef symbol) {
  symbol.consume_front("_Z");
  return symbol.ltrim("ZNKVRO");
}

bool is_library(const DIScope& place, StringRef symbol) {
  const StringRef scope = outermost_scope(symbol);
  if (symbol.starts_with("_Z") && (scope.starts_with("S") || scope.starts_with("9__gnu_cxx"))) return true;
  SmallString<128> path(place.getFilename());
  sys::path::make_absolute(place.getDirectory(), path);
  if (scope.starts_with("4weft") && path.str().contains("include/weft/")) return true;
  if (path.str().contains(".sdk/usr/include/") || path.str().contains("/include/c++/")) return true;
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") || path.starts_with("/usr/bin/../");
}

}  // namespace

bool is_weft_internal(StringRef symbol) { return outermost_scope(symbol).starts_with("4weft6detail"); }

bool is_standard_kernel(StringRef symbol) { return outermost_scope(symbol).starts_with("4weft6detail10algorithms"); }

bool has_debug_information(const Module& host) { return !host.debug_compile_units().empty(); }

SourceMap::SourceMap(const Module& host) {
  for (const Function& function : host)
    if (const DISubprogram* subprogram = function.getSubprogram()) symbols_[subprogram] = function.getName();
}

const DILocation* SourceMap::user_location(const DILocation* location) const {
  for (const DILocation* frame = location; frame != nullptr; frame = frame->getInlinedAt())
    if (frame->getLine() != 0 && !is_library(*frame->getScope(), symbols_.lookup(frame->getScope()->getSubprogram())))
      return frame;
  return nullptr;
}

bool SourceMap::is_users(const Function& function) const {
  const DISubprogram* const subprogram = function.getSubprogram();
  return subprogram != nullptr && !is_library(*subprogram, symbols_.lookup(subprogram));
}

std::string SourceMap::call_chain(const DILocation* location) const {
  constexpr std::size_t longest_name = 160;
  std::string chain;
  for (const DILocation* frame = location; frame != nullptr; frame = frame->getInlinedAt()) {
    const DISubprogram* const subprogram = frame->getScope()->getSubprogram();
    const StringRef symbol = symbols_.lookup(subprogram);
    if (is_weft_internal(symbol)) continue;
    const std::string name = name_of(subprogram, symbol);
    chain += formatv("\n    {0} {1} ({2})", chain.empty() ? "in" : "called from",
                     name.size() > longest_name ? subprogram->getName() : name, position(*frame));
  }
  return chain;
}

std::string SourceMap::name_of(const Function& function) const {
  return name_of(function.getSubprogram(), function.getName());
}

std::string SourceMap::name_of(const DISubprogram* subprogram, StringRef symbol) const {
  const bool is_local_call_operator = symbol.starts_with("_ZZ") || symbol.contains("$_") || symbol.contains("Ul");
  if (subprogram != nullptr && subprogram->getName().starts_with("operator()") && is_local_call_operator)
    return formatv("lambda at {0}:{1}", sys::path::filename(subprogram->getFilename()), subprogram->getLine());
  const std::string demangled = demangle(symbol);
  StringRef name = demangled;
  name.consume_front("void ");
  // Its shape and types would fill a page.
  if (name.consume_front("weft::detail::algorithms::"))
    return "weft::" + name.substr(0, name.find_first_of("<(")).str();
  // Nobody writes a span's default extent.
  return join(split(name, ", 18446744073709551615ul>"), ">");
}

std::string SourceMap::position(const DILocation& location) {
  return formatv("{0}:{1}", location.getFilename(), location.getLine());
}

}  // namespace weft::compiler
