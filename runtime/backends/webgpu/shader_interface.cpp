#include "runtime/backends/webgpu/shader_interface.hpp"

#include "runtime/memory/address.hpp"

#include <bit>
#include <cctype>
#include <charconv>
#include <utility>

namespace weft::runtime::webgpu {
namespace {

using Tokens = std::span<const std::string_view>;
using Attributes = std::map<std::string_view, Tokens>;

template <class... Parts> [[noreturn]] void refuse(const Parts&... why) { throw std::invalid_argument(concat(why...)); }

/// Splits the source into words and single signs, without its comments.
std::vector<std::string_view> tokens_of(std::string_view source) {
  const auto is_in_word = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter > 127;
  };
  std::vector<std::string_view> tokens;
  for (std::size_t comments = 0, size = 0; !source.empty(); source.remove_prefix(size)) {
    size = 1;
    if (source.starts_with("/*") || (comments != 0 && source.starts_with("*/"))) {
      source.front() == '/' ? ++comments : --comments;
      size = 2;
    } else if (comments == 0 && source.starts_with("//")) {
      size = std::min(source.find_first_of("\r\n"), source.size());
    } else if (comments == 0 && std::isspace(static_cast<unsigned char>(source.front())) == 0) {
      while (is_in_word(source.front()) && size < source.size() && is_in_word(source[size])) ++size;
      tokens.push_back(source.substr(0, size));
    }
  }
  return tokens;
}

/// Removes and returns the tokens before the first `end` outside `brackets`, and removes that too.
Tokens take_until(Tokens& tokens, std::string_view end, std::string_view brackets = "(){}<>") {
  std::size_t count = 0;
  for (int depth = 0; count < tokens.size() && (depth != 0 || tokens[count] != end); ++count)
    if (const std::size_t at = brackets.find(tokens[count]); at != std::string_view::npos)
      depth += at % 2 == 0 ? 1 : -1;
  const Tokens taken = tokens.first(count);
  tokens = tokens.subspan(std::min(count + 1, tokens.size()));
  return taken;
}

std::string_view take(Tokens& tokens) {
  return tokens.empty() ? std::string_view() : std::exchange(tokens, tokens.subspan(1)).front();
}

bool skip(Tokens& tokens, std::string_view token) {
  return !tokens.empty() && tokens.front() == token && !take(tokens).empty();
}

Attributes take_attributes(Tokens& tokens) {
  Attributes attributes;
  while (skip(tokens, "@")) {
    const std::string_view name = take(tokens);
    attributes[name] = skip(tokens, "(") ? take_until(tokens, ")", "()") : Tokens();
  }
  return attributes;
}

struct Layout {
  std::uint64_t bytes, alignment;
  std::vector<ShaderInterface::Member> members = {};
};

/// The declarations at a module's top level.
class Module {
 public:
  struct Declaration {
    Attributes attributes;
    std::string_view keyword, name;
    Tokens address_space, rest;
  };

  explicit Module(Tokens tokens) {
    while (!tokens.empty()) {
      if (skip(tokens, ";")) continue;
      Declaration next;
      next.attributes = take_attributes(tokens);
      next.keyword = take(tokens);
      if (next.keyword == "var" && skip(tokens, "<")) next.address_space = take_until(tokens, ">");
      next.name = take(tokens);
      const bool has_body = next.keyword == "fn" || next.keyword == "struct";
      if (has_body) take_until(tokens, "{", "");
      next.rest = has_body ? take_until(tokens, "}", "{}") : take_until(tokens, ";", "");
      declarations[next.name] = next;
    }
  }

  /// Evaluates a literal, or the name of one.
  std::uint32_t number(Tokens tokens, int depth = 0) const {
    if (tokens.size() == 1 && depth < max_depth) {
      std::string_view text = tokens.front();
      if (const auto named = declarations.find(text); named != declarations.end()) {
        Tokens value = named->second.rest;
        take_until(value, "=");
        return number(value, depth + 1);
      }
      const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
      if (text.ends_with('u') || text.ends_with('i')) text.remove_suffix(1);
      std::uint32_t value = 0;
      const char* const end = std::to_address(text.end());
      const auto [stop, problem] =
          std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), end, value, is_hexadecimal ? 16 : 10);
      if (problem == std::errc() && stop == end) return value;
    }
    std::string text;
    for (const std::string_view token : tokens) text += token;
    refuse("Weft reads sizes and binding numbers only as literals or their names, and one is '", text, "'");
  }

  /// An array without a size counts as having one element.
  Layout layout_of(Tokens type, int depth = 0) const {
    const std::string_view name = take(type);
    if (depth == max_depth) refuse("the type ", name, " contains itself");
    if (const auto named = declarations.find(name); named != declarations.end()) {
      Tokens rest = named->second.rest;
      return skip(rest, "=") ? layout_of(rest, depth + 1) : layout_of_members(rest, depth + 1);
    }
    if (name == "array" && skip(type, "<")) {
      Tokens parameters = take_until(type, ">");
      const Layout element = layout_of(take_until(parameters, ","), depth + 1);
      const std::uint64_t count = parameters.empty() ? 1 : number(take_until(parameters, ","));
      return {count * round_up(element.bytes, element.alignment), element.alignment};
    }
    if (name == "f32" || name == "i32" || name == "u32" || name == "atomic") return {4, 4};
    const auto side = [&](std::size_t at) {
      return at < name.size() && name[at] >= '2' && name[at] <= '4' ? name[at] - '0' : 0U;
    };
    if (name.starts_with("vec") && side(3) != 0)
      return {std::uint64_t{side(3)} * 4, std::uint64_t{std::bit_ceil(side(3))} * 4};
    const std::uint64_t column_bytes = std::uint64_t{std::bit_ceil(side(5))} * 4;
    if (name.starts_with("mat") && side(3) != 0 && side(5) != 0) return {side(3) * column_bytes, column_bytes};
    refuse("a binding has the type '", name, "', which no buffer can hold");
  }

  std::map<std::string_view, Declaration> declarations;

 private:
  static constexpr int max_depth = 32;

  Layout layout_of_members(Tokens members, int depth) const {
    Layout whole{0, 1};
    while (!members.empty()) {
      Tokens member = take_until(members, ",");
      const Attributes attributes = take_attributes(member);
      take_until(member, ":");
      const Layout part = layout_of(member, depth);
      const auto chosen = [&](std::string_view name, std::uint64_t usual) -> std::uint64_t {
        return attributes.contains(name) ? std::max(number(attributes.at(name)), 1U) : usual;
      };
      const std::uint64_t alignment = chosen("align", part.alignment), offset = round_up(whole.bytes, alignment);
      whole.members.push_back({offset, part.bytes});
      whole.bytes = offset + chosen("size", part.bytes);
      whole.alignment = std::max(whole.alignment, alignment);
    }
    whole.bytes = round_up(whole.bytes, whole.alignment);
    return whole;
  }
};

BindingLayout::Kind kind_of(const Module::Declaration& variable) {
  using enum BindingLayout::Kind;
  if (variable.address_space.empty()) refuse("'", variable.name, "' is not a buffer");
  if (variable.address_space.front() == "uniform") return uniform;
  return std::ranges::count(variable.address_space, "read_write") != 0 ? storage : read_only_storage;
}

}  // namespace

ShaderInterface::ShaderInterface(std::string_view source, std::string_view entry) {
  const std::vector<std::string_view> tokens = tokens_of(source);
  const Module module(tokens);
  const auto function = module.declarations.find(entry);
  if (function == module.declarations.end() || !function->second.attributes.contains("workgroup_size"))
    refuse("the code has no compute shader of that name");
  Tokens sizes = function->second.attributes.at("workgroup_size");
  for (int axis = 0; axis < 3 && !sizes.empty(); ++axis) group_size[axis] = module.number(take_until(sizes, ","));

  for (const auto& [name, declaration] : module.declarations) {
    const Attributes& attributes = declaration.attributes;
    if (!attributes.contains("binding")) continue;
    if (!attributes.contains("group") || module.number(attributes.at("group")) != 0)
      refuse("'", name, "' is not in group 0");
    const BindingLayout::Kind kind = kind_of(declaration);
    Tokens type = declaration.rest;
    skip(type, ":");
    Layout layout = module.layout_of(type);
    if (layout.members.empty()) layout.members = {{0, layout.bytes}};
    const std::uint32_t binding = module.number(attributes.at("binding"));
    if (!variables.emplace(binding, Variable{kind, layout.bytes, std::move(layout.members)}).second)
      refuse("two variables have binding ", binding);
  }
}

}  // namespace weft::runtime::webgpu
