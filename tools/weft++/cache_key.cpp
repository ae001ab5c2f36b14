#include "tools/weft++/cache_key.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <cstdlib>

namespace weft::driver {

llvm::Expected<std::string> cache_key(const std::string& library_folder) {
  const auto hash = [](llvm::StringRef bytes) { return llvm::utohexstr(llvm::xxh3_64bits(bytes)); };
  std::string key = hash(std::getenv("WEFT_ROCM_CHIPS"));
  for (const char* name : {"weft-plugin.so", "weft-compile.cfg"}) {
    const std::string path = library_folder + "/" + name;
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) return llvm::createFileError(path, file.getError());
    key += "-" + hash((*file)->getBuffer());
  }
  return key;
}

}  // namespace weft::driver
