#include "runtime/backends/opencl/slots_by_address.hpp"

#include "contract/kernel.hpp"
#include "runtime/core/message.hpp"

namespace weft::runtime::opencl {

std::string with_slots_by_address(const image::OpenClProgram& program) {
  const auto found = [](std::size_t position) {
    if (position == std::string::npos) throw image::FormatError("a kernel's OpenCL C is damaged");
    return position;
  };
  constexpr std::string_view opening = ") {\n";
  std::string source = program.source, prologue;
  std::size_t next = found(source.find(concat("void ", image::entry_symbol, "(")));
  for (const auto [kind, offset] : program.parameters) {
    if (kind != image::OpenClProgram::Parameter::Kind::slot) continue;
    const std::string name = concat("buffer", offset);
    const std::size_t end = found(source.find(name, next)) + name.size(), start = found(source.rfind("global ", end));
    const std::string declaration = source.substr(start, end - start), number = concat("ulong ", name, "_start");
    prologue +=
        concat("  ", declaration, " = (", declaration.substr(0, declaration.find('*') + 1), ")", name, "_start;\n");
    source.replace(start, end - start, number);
    next = start + number.size();
  }
  return source.insert(found(source.find(opening, next)) + opening.size(), prologue);
}

}  // namespace weft::runtime::opencl
