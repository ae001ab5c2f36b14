#include "compiler/ir/signature.hpp"

#include <cstdlib>

namespace weft::compiler {
namespace {

std::string take(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return text != nullptr ? text : "";
}

/// Splits "(a, b<c, d>)" at its outermost commas.
SmallVector<std::string> split_parameters(StringRef list) {
  SmallVector<std::string> parameters;
  if (list.size() <= 2) return parameters;
  parameters.emplace_back();
  int depth = 0;
  for (const char letter : list.drop_front().drop_back()) {
    depth += static_cast<int>(letter == '<' || letter == '(') - static_cast<int>(letter == '>' || letter == ')');
    if (letter == ',' && depth == 0) {
      parameters.emplace_back();
    } else if (letter != ' ' || !parameters.back().empty()) {
      parameters.back() += letter;
    }
  }
  return parameters;
}

}  // namespace

Signature::Signature(StringRef symbol) : name(symbol) {
  const std::string mangled = symbol.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction()) return;
  scope = take(demangler.getFunctionDeclContextName(nullptr, nullptr));
  name = take(demangler.getFunctionBaseName(nullptr, nullptr));
  parameters = split_parameters(take(demangler.getFunctionParameters(nullptr, nullptr)));
  is_destructor = name.starts_with('~');
  is_constructor = demangler.isCtorOrDtor() && !is_destructor;
  is_const = symbol.starts_with("_ZNK");
}

StringRef Signature::type_of_argument(const CallBase& call, unsigned index) const {
  // Only the result's address and `this` come first. More arguments than that mean that a class was split.
  const std::size_t count = call.arg_size(), most_hidden = call.hasStructRetAttr() ? 2 : 1;
  if (count < parameters.size() || count > parameters.size() + most_hidden || index + parameters.size() < count)
    return "";
  return parameters[index + parameters.size() - count];
}

}  // namespace weft::compiler
