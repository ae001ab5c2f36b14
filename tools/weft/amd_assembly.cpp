// Disassembles AMD code objects with the llvm-objdump of the LLVM that Weft was built with.
#include "tools/weft/commands.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <fstream>

namespace weft::tool {

std::string amd_assembly_of(std::string_view code_object) {
  auto program = llvm::sys::findProgramByName("llvm-objdump", {WEFT_LLVM_TOOLS});
  if (!program) program = llvm::sys::findProgramByName("llvm-objdump");
  if (!program)
    throw std::runtime_error("AMD assembly needs llvm-objdump, which is neither in " WEFT_LLVM_TOOLS
                             " nor on the PATH; --output-dir writes the code objects without it");

  llvm::SmallString<128> input, output;
  llvm::FileRemover input_remover, output_remover;
  for (const auto& [path, remover] : {std::pair(&input, &input_remover), std::pair(&output, &output_remover)}) {
    if (const std::error_code problem = llvm::sys::fs::createTemporaryFile("weft", "", *path))
      throw std::runtime_error("cannot create a temporary file: " + problem.message());
    remover->setFile(*path);
  }
  if (!(std::ofstream(input.c_str(), std::ios::binary) << code_object).flush())
    throw std::runtime_error("cannot write a temporary file");

  const int status = llvm::sys::ExecuteAndWait(*program, {*program, "--disassemble", "--symbolize-operands", input},
                                               std::nullopt, {llvm::StringRef(), output.str(), output.str()});
  const auto listing = llvm::MemoryBuffer::getFile(output);
  const llvm::StringRef text = listing ? (*listing)->getBuffer() : "";
  if (status != 0) throw std::runtime_error(*program + " failed: " + text.trim().str());
  // What comes first names the temporary file, and what comes last is padding.
  llvm::StringRef code = text.split("section .text:\n\n").second.rtrim();
  for (auto cut = code.rsplit('\n'); cut.second.starts_with("\ts_nop") || cut.second.starts_with("\ts_code_end");
       cut = code.rsplit('\n'))
    code = cut.first;
  return code.str() + "\n";
}

}  // namespace weft::tool
