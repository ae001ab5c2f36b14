#include "compiler/targets/cuda/machine_code.hpp"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

namespace weft::compiler {

std::string assemble_ptx(StringRef ptx, StringRef chip) {
  const ErrorOr<std::string> ptxas = sys::findProgramByName("ptxas");
  SmallString<128> input, output;
  if (!ptxas || sys::fs::createTemporaryFile("weft", "ptx", input)) return "";
  const FileRemover input_remover(input);
  if (sys::writeFileWithEncoding(input, ptx) || sys::fs::createTemporaryFile("weft", "cubin", output)) return "";
  const FileRemover output_remover(output);
  if (sys::ExecuteAndWait(*ptxas, {*ptxas, "--gpu-name", chip, "--output-file", output, input}, std::nullopt,
                          {StringRef(), StringRef(), StringRef()}) != 0)
    return "";
  const auto assembled = MemoryBuffer::getFile(output);
  return assembled ? (*assembled)->getBuffer().str() : "";
}

}  // namespace weft::compiler
