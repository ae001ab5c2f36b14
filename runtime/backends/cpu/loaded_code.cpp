#include "runtime/backends/cpu/loaded_code.hpp"

#include "runtime/core/message.hpp"
#include "runtime/memory/address.hpp"

#include <cstring>

namespace weft::runtime::cpu {

os::Pages load_code(image::CpuProgram program, const std::string& kernel_name, void* (*find)(const char*)) {
  os::Pages code = os::make_code_pages(program.bytes.size());
  for (const auto& [offset, symbol] : program.fixups) {
    const void* const base = symbol.empty() ? code.get() : find(symbol.c_str());
    if (base == nullptr)
      fail(errc::unsupported, "kernel ", kernel_name, " calls ", symbol, ", which this system's libraries lack");
    Address word = 0;
    std::memcpy(&word, &program.bytes[offset], sizeof word);
    word += address_of(base);
    std::memcpy(&program.bytes[offset], &word, sizeof word);
  }
  os::install_code(code, program.bytes);
  return code;
}

}  // namespace weft::runtime::cpu
