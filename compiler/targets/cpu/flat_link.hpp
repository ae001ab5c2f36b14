// Links a kernel's object file, so that the runtime needs no linker and the program no extra file.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/programs/cpu.hpp"

namespace weft::compiler {

/// The offsets of sections and symbols in the linked program, by name.
struct FlatLayout {
  StringMap<std::uint32_t> sections, symbols;
};

/// Lays out an ELF object's code and constants as one block and resolves all that is relative.
/// Absolute addresses, those of C library functions among them, become fixups.
Expected<image::CpuProgram> link_flat(StringRef object, FlatLayout* layout = nullptr);

}  // namespace weft::compiler
