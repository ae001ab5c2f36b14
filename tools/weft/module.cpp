// `weft module`.
#include "contract/module.hpp"

#include "tools/weft/commands.hpp"

#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <map>

namespace weft::tool {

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

  std::map<std::string, std::string> by_name;
  for (const std::string& input : inputs) {
    if (std::error_code absent; std::filesystem::equivalent(input, output, absent))
      throw UsageError(output + " is both an input and the output");
    const std::string contents = read_file(input);
    for (const std::string_view bytes : images_in(input, contents)) {
      const image::Kernel kernel = image::decode(bytes);
      if (kernel.is_exported && by_name.emplace(kernel.name, bytes).first->second != bytes)
        throw std::runtime_error("two different kernels are exported as '" + kernel.name + "'; the second is in " +
                                 input);
    }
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
