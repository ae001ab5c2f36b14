// What Clang's front end tells the IR pass about a CUDA file. docs/internals/cuda.md has the design.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace weft::frontend {

/// A variable's qualifier becomes a section of this name, followed by "device", "constant", "shared" or "managed".
/// Unlike an annotation, a section also reaches the IR of a mere declaration.
inline constexpr llvm::StringLiteral cuda_section_prefix = "weft.cuda.";

/// Clang reads an `asm` statement as the host's. In PTX, each of these characters is therefore hidden from it as the
/// character at the same position of `ptx_stand_ins`. A percent sign is hidden only where it starts a name.
inline constexpr llvm::StringLiteral ptx_punctuation = ";{}|%", ptx_stand_ins = "\x1b\x1c\x1d\x1e\x1f";

struct CudaFile {
  unsigned architecture = 0;  ///< the value of `__CUDA_ARCH__`, or 0 if this is no CUDA file
  /// The bitcode of a second parse, with `__CUDA_ARCH__` defined. It is empty if the file never names that macro.
  std::string device_view;
};

/// The file that this process is compiling.
inline CudaFile& cuda_file() {
  static CudaFile file;
  return file;
}

}  // namespace weft::frontend
