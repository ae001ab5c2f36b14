// `weft module`.
#include "contract/module.hpp"

#include "compiler/link/program/protocol.hpp"
#include "tools/weft/commands.hpp"

#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <filesystem>
#include <map>

namespace weft::tool {
namespace {

using ExportedKernels = std::map<std::string, std::string>;

void add_exported(const std::vector<std::string_view>& images, const std::string& place, ExportedKernels& by_name) {
  for (const std::string_view bytes : images) {
    const image::Kernel kernel = image::decode(bytes);
    if (kernel.is_exported && by_name.emplace(kernel.name, bytes).first->second != bytes)
      throw std::runtime_error("two different kernels are exported as '" + kernel.name + "'; the second is in " +
                               place);
  }
}

/// An archive, a thin archive, bitcode, or an ELF or Mach-O file.
bool is_linker_input(std::string_view contents) {
  constexpr std::string_view starts[] = {"!<arch>", "!<thin>", "BC\xC0\xDE", "\177ELF", "\xCF\xFA\xED\xFE"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return contents.starts_with(start); });
}

/// Has the weft++ beside this program run the link step, and returns the objects that it makes.
std::string finish_exported_kernels(const std::vector<std::string>& inputs) {
  const std::filesystem::path self =
      llvm::sys::fs::getMainExecutable("weft", reinterpret_cast<void*>(&finish_exported_kernels));
  const std::string driver = self.parent_path() / "weft++";
  llvm::SmallString<128> objects;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("weft", "o", objects))
    throw std::runtime_error("cannot make a temporary file: " + error.message());
  const llvm::FileRemover remover(objects);
  std::vector<llvm::StringRef> command{driver, "--weft-finish-exports", objects};
  command.insert(command.end(), inputs.begin(), inputs.end());
  if (std::string problem; llvm::sys::ExecuteAndWait(driver, command, std::nullopt, {}, 0, 0, &problem) != 0)
    throw std::runtime_error("cannot finish the kernels that call other files" +
                             (problem.empty() ? "" : ": " + problem));
  return read_file(objects.str().str());
}

}  // namespace

void write_module(Arguments arguments) {
  std::string output;
  std::vector<std::string> inputs;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    if (*argument == "-o") {
      if (++argument == arguments.end()) throw UsageError("-o needs a file");
      output = *argument;
    } else if (argument->starts_with('-')) {
      throw UsageError("unknown option '" + std::string(*argument) + "'");
    } else {
      inputs.emplace_back(*argument);
    }
  }
  if (inputs.empty() || output.empty())
    throw UsageError("module needs at least one file, and -o with the module's name");

  ExportedKernels by_name;
  bool needs_link_step = false;
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent))
      throw UsageError(output + " is both an input and the output");
    const std::string contents = read_file(input);
    // A thin archive has its members' contents elsewhere.
    needs_link_step |=
        contents.starts_with("!<thin>") || contents.find(link_protocol::kernel_symbol_prefix) != std::string::npos;
    // A file without kernels may hold the functions that another's call.
    add_exported(is_linker_input(contents) ? image::find_all(contents) : images_in(input, contents), input, by_name);
  }
  if (needs_link_step) {
    const std::string objects = finish_exported_kernels(inputs);
    add_exported(image::find_all(objects), "a file whose kernels call other files", by_name);
  }
  if (by_name.empty())
    throw std::runtime_error(
        R"(no kernel is exported; add a line such as: template class weft::exported<"saxpy", saxpy>;)");

  std::vector<std::string_view> kernels;
  kernels.reserve(by_name.size());
  for (const auto& [name, bytes] : by_name) kernels.emplace_back(bytes);
  // `writeToOutput` replaces the file only after everything has been written.
  if (llvm::Error problem = llvm::writeToOutput(output, [&](llvm::raw_ostream& file) {
        file << image::encode_module(kernels);
        return llvm::Error::success();
      }))
    throw std::runtime_error("cannot write " + toString(std::move(problem)));
}

}  // namespace weft::tool
