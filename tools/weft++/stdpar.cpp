#include "tools/weft++/stdpar.hpp"

#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace weft::driver {

Words stdpar_options(const std::string& folder, llvm::StringRef standard) {
  // libc++ declares its execution policies only as an experiment.
  Words options{"-DWEFT_STDPAR", "-D_LIBCPP_ENABLE_EXPERIMENTAL", "-isystem",
                folder + "/../include/weft/stdpar/standard"};
  // Most parallel programs ask for the standard that brought the policies, and Weft's headers need the next.
  if (standard.consume_back("17") || standard.consume_back("1z")) options.push_back(standard.str() + "20");
  return options;
}

std::string heap_configuration(const std::string& folder, bool for_macos) {
  return folder + (for_macos ? "/weft-stdpar-macos.cfg" : "/weft-stdpar.cfg");
}

Words with_heap_options(Words command, const std::string& folder, bool for_macos) {
  const auto option = std::ranges::find(command, stdpar_option);
  if (option == command.end()) return command;
  const std::string path = heap_configuration(folder, for_macos);
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) fail("cannot read " + path + ": " + file.getError().message());
  Words options{"-L" + folder};
  // The file marks each line as one for linking alone.
  for (llvm::line_iterator line(**file, true, '#'); !line.is_at_end(); ++line) options.emplace_back(line->ltrim('$'));
  command.insert(command.erase(option), options.begin(), options.end());
  return command;
}

}  // namespace weft::driver
