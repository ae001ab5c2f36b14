#include "tools/weft/vendor_tools.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <fstream>
#include <regex>
#include <stdexcept>
#include <vector>

namespace weft::tool {
namespace {

using llvm::StringRef;

struct ToolOutput {
  bool succeeded;
  std::string text;
};

/// Runs a tool with the options, followed by a temporary file that holds the code.
ToolOutput run_tool(const std::string& program, std::vector<StringRef> options, std::string_view code) {
  llvm::SmallString<128> input, output;
  llvm::FileRemover input_remover, output_remover;
  for (const auto& [path, remover] : {std::pair(&input, &input_remover), std::pair(&output, &output_remover)}) {
    if (const std::error_code problem = llvm::sys::fs::createTemporaryFile("weft", "", *path))
      throw std::runtime_error("cannot create a temporary file: " + problem.message());
    remover->setFile(*path);
  }
  if (!(std::ofstream(input.c_str(), std::ios::binary) << code).flush())
    throw std::runtime_error("cannot write a temporary file");
  options.insert(options.begin(), program);
  options.emplace_back(input);
  const int status =
      llvm::sys::ExecuteAndWait(program, options, std::nullopt, {StringRef(), output.str(), output.str()});
  const auto listing = llvm::MemoryBuffer::getFile(output);
  return {status == 0, listing ? (*listing)->getBuffer().str() : ""};
}

std::string run_llvm_tool(std::string_view code_object, const char* name, std::vector<StringRef> options) {
  auto program = llvm::sys::findProgramByName(name, {WEFT_LLVM_TOOLS});
  if (!program) program = llvm::sys::findProgramByName(name);
  if (!program)
    throw std::runtime_error("AMD assembly needs " + std::string(name) +
                             ", which is neither in " WEFT_LLVM_TOOLS
                             " nor on the PATH; --output-dir writes the code objects without it");
  const auto [succeeded, text] = run_tool(*program, std::move(options), code_object);
  if (!succeeded) throw std::runtime_error(*program + " failed: " + StringRef(text).trim().str());
  return text;
}

std::string number_in(const std::string& text, const char* pattern) {
  std::smatch found;
  return std::regex_search(text, found, std::regex(pattern)) ? found.str(1) : "0";
}

}  // namespace

std::string amd_assembly_of(std::string_view code_object) {
  const std::string text = run_llvm_tool(code_object, "llvm-objdump", {"--disassemble", "--symbolize-operands"});
  // Drop the header, which names the temporary file, and the padding at the end.
  StringRef code = StringRef(text).split("section .text:\n\n").second.rtrim();
  for (auto cut = code.rsplit('\n'); cut.second.starts_with("\ts_nop") || cut.second.starts_with("\ts_code_end");
       cut = code.rsplit('\n'))
    code = cut.first;
  return code.str() + "\n";
}

std::string amd_resources_of(std::string_view code_object) {
  const std::string notes = run_llvm_tool(code_object, "llvm-readobj", {"--notes"});
  return number_in(notes, R"(\.vgpr_count: +(\d+))") + " vector and " + number_in(notes, R"(\.sgpr_count: +(\d+))") +
         " scalar registers; " + number_in(notes, R"(\.vgpr_spill_count: +(\d+))") + " and " +
         number_in(notes, R"(\.sgpr_spill_count: +(\d+))") + " spilled";
}

std::string ptx_resources_of(std::string_view ptx, const std::string& chip) {
  auto program = llvm::sys::findProgramByName("ptxas");
  if (!program) program = llvm::sys::findProgramByName("ptxas", {"/usr/local/cuda/bin"});
  if (!program) return "registers and spills are not known without ptxas";
  const auto [succeeded, text] =
      run_tool(*program, {"--verbose", "--gpu-name", chip, "--output-file", "/dev/null"}, ptx);
  if (!succeeded)
    return "registers and spills on " + chip + " are not known: " + StringRef(text).split('\n').first.str();
  return number_in(text, R"(Used (\d+) registers)") + " registers and " +
         number_in(text, R"((\d+) bytes spill stores)") + " bytes of spills on " + chip;
}

}  // namespace weft::tool
