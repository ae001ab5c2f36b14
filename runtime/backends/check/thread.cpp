#include "runtime/backends/check/thread.hpp"

#include "runtime/backends/check/launch.hpp"
#include "runtime/core/message.hpp"

namespace weft::runtime::check {
namespace {

/// Keeps a message short after deep recursion.
constexpr std::size_t max_lines = 24;

}  // namespace

std::string location_of(const Thread& thread, std::uint32_t site) {
  const image::CheckProgram& program = thread.group->launch.program;
  std::vector<std::string> lines;
  const auto add = [&](std::uint32_t index) {
    if (!program.sites[index].in_library) lines.push_back(program.texts[program.sites[index].position]);
  };
  add(site);
  for (std::size_t depth = thread.stack->calls.size(); depth-- != 0 && lines.size() <= max_lines;)
    add(thread.stack->calls[depth].site);
  if (lines.size() > max_lines) lines.back() = "and more";
  if (lines.empty()) return program.texts[program.sites[site].position];
  std::string text = lines[0];
  for (std::size_t i = 1; i < lines.size(); ++i) text += (i == 1 ? " (called from " : ", ") + lines[i];
  return lines.size() > 1 ? text + ")" : text;
}

std::string coordinates(std::uint64_t index, const std::uint32_t (&sizes)[3]) {
  return concat("(", index % sizes[0], ", ", index / sizes[0] % sizes[1], ", ", index / sizes[0] / sizes[1], ")");
}

}  // namespace weft::runtime::check
