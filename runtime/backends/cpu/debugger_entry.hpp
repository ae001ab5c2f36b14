// Tells gdb and lldb of code that is in no file, through the interface that they offer to JIT compilers.
#pragma once

#include "runtime/memory/address.hpp"

#include <cstdint>
#include <span>
#include <string>

namespace weft::runtime::cpu {

/// Shows an ELF file to debuggers for as long as it lives.
class DebuggerEntry {
 public:
  /// Adds the address of the code to the file's 64-bit words at `fixups`.
  DebuggerEntry(std::string file, std::span<const std::uint32_t> fixups, Address code);
  DebuggerEntry(const DebuggerEntry&) = delete;
  DebuggerEntry& operator=(const DebuggerEntry&) = delete;
  ~DebuggerEntry();

 private:
  /// The layout of `jit_code_entry`, from "JIT Interface" in gdb's manual.
  struct Link {
    Link *next = nullptr, *previous = nullptr;
    const char* file = nullptr;
    std::uint64_t bytes = 0;
  };

  std::string file_;
  Link link_;
};

}  // namespace weft::runtime::cpu
