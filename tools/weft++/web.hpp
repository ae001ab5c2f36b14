// Builds a program for a web page: Emscripten drives Weft's Clang, and compiles the runtime as one of its ports.
#pragma once

#include "tools/weft++/process.hpp"

#include <string>

namespace weft::driver {

/// Emscripten runs weft++ under this name, in the linker's place.
inline constexpr llvm::StringRef web_linker_name = "wasm-ld";

struct WebBuild {
  std::string self, clang, library_folder;
  bool links;
};

/// Replaces this process with Emscripten, which gets its own settings and then `arguments`.
[[noreturn]] void become_emscripten(const WebBuild& build, const Words& arguments);

/// Returns the path of the real linker.
std::string find_web_linker();

}  // namespace weft::driver
