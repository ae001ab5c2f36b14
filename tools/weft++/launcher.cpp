#include "tools/weft++/launcher.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace weft::driver {
namespace {

using llvm::StringRef;

/// GCC's, which only steer its messages and its optimiser, and which Clang would refuse.
constexpr StringRef harmless_options[] = {"-fanalyzer",
                                          "-fconcepts",
                                          "-fdevirtualize",
                                          "-fdiagnostics-all",
                                          "-fdiagnostics-plain",
                                          "-fdiagnostics-urls",
                                          "-fgcse",
                                          "-fgraphite",
                                          "-fipa-",
                                          "-floop-",
                                          "-flto",
                                          "-fpredictive-commoning",
                                          "-ftree-",
                                          "-fvect-cost-model"};

bool is_harmless(StringRef argument) {
  const std::string positive = argument.consume_front("-fno-") ? "-f" + argument.str() : argument.str();
  return llvm::any_of(harmless_options, [&](StringRef start) { return positive.starts_with(start); });
}

}  // namespace

bool is_for_kernels(std::span<char*> command) { return llvm::is_contained(command, StringRef("-DWEFT_KERNEL_SOURCE")); }

std::vector<std::string> translate_command(std::span<char*> arguments) {
  std::vector<std::string> taken{"-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
                                 "-Wno-unused-command-line-argument"};
  for (const StringRef argument : arguments)
    if (!is_harmless(argument)) taken.emplace_back(argument);
  return taken;
}

}  // namespace weft::driver
