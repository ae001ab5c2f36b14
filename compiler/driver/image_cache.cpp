#include "compiler/driver/image_cache.hpp"

#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_file.hpp"
#include "compiler/ir/kernel_module.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <dlfcn.h>

namespace weft::compiler {
namespace {

constexpr std::uint64_t capacity_bytes = std::uint64_t{512} << 20;
/// LLVM's cache pruning removes only files whose names have this prefix.
constexpr StringLiteral file_prefix = "llvmcache-";

std::string hash_of(ArrayRef<StringRef> parts) {
  BLAKE3 hash;
  for (const StringRef part : parts) {
    hash.update(utostr(part.size()) + ":");
    hash.update(part);
  }
  return toHex(hash.final(), true);
}

const char* file_holding(const void* code) {
  Dl_info found{};
  return dladdr(code, &found) != 0 ? found.dli_fname : "";
}

/// The plugin's bytes, and the size and date of LLVM, which is too large to read. Empty if either is not found.
std::string identify_compiler() {
  const auto plugin = MemoryBuffer::getFile(file_holding(&capacity_bytes), false, false);
  sys::fs::file_status llvm;
  if (!plugin || sys::fs::status(file_holding(reinterpret_cast<const void*>(&pruneCache)), llvm)) return "";
  return hash_of(
      {(*plugin)->getBuffer(), utostr(llvm.getSize()), itostr(sys::toTimeT(llvm.getLastModificationTime()))});
}

bool is_from_emscripten(StringRef option) {
  const cl::Option* const always_given = cl::getRegisteredOptions().lookup("wasm-enable-eh");
  return always_given != nullptr && always_given->getNumOccurrences() != 0 &&
         (option.starts_with("wasm-") || is_contained({"combiner-global-alias-analysis", "disable-lsr"}, option));
}

}  // namespace

bool llvm_has_options() {
  // Weft's options are already part of the cache keys. Emscripten always passes the others, which reach no WGSL.
  return any_of(cl::getRegisteredOptions(), [](const auto& entry) {
    return entry.second->getNumOccurrences() != 0 &&
           !is_contained({"weft-targets", "weft-rocm-chips", "weft-cache-key"}, entry.second->ArgStr) &&
           !is_from_emscripten(entry.second->ArgStr);
  });
}

ImageCache::ImageCache(bool is_wanted) {
  if (const char* const chosen = std::getenv("WEFT_CACHE_DIR")) {
    folder_ = chosen;
  } else if (sys::path::cache_directory(folder_)) {
    sys::path::append(folder_, "weft");
  }
  if (folder_.empty() || !is_wanted) return;
  sys::path::append(folder_, "kernels");
  if (sys::fs::create_directories(folder_)) return;
  compiler_ = identify_compiler();
  // This does nothing unless twenty minutes have passed since it last ran.
  pruneCache(folder_, {.MaxSizePercentageOfAvailableSpace = 0, .MaxSizeBytes = capacity_bytes});
}

std::string ImageCache::key(ArrayRef<StringRef> inputs) const {
  return compiler_.empty() ? "" : hash_of({compiler_, hash_of(inputs)});
}

std::string ImageCache::fingerprint(Module& module) const {
  if (compiler_.empty()) return "";
  const std::unique_ptr<Module> copy = clone_kernel(module);
  for (Function& function : *copy) stripDebugInfo(function);
  // A lambda's name holds its line.
  update_facts<KernelInfo>(*copy, [](KernelInfo& info) { info.name.clear(); });
  return key({save_kernel(*copy)});
}

std::string ImageCache::path_of(StringRef key) const { return (folder_ + "/" + file_prefix + key).str(); }

std::optional<image::Kernel> ImageCache::find(StringRef key) const {
  if (key.empty()) return std::nullopt;
  const auto file = MemoryBuffer::getFile(path_of(key), false, false);
  if (!file) return std::nullopt;
  try {
    return image::decode((*file)->getBuffer());
  } catch (const image::FormatError&) {
    return std::nullopt;
  }
}

void ImageCache::store(StringRef key, const image::Kernel& kernel) const {
  if (key.empty()) return;
  // `writeToOutput` uses a temporary file, so readers see the whole file or none of it.
  consumeError(writeToOutput(path_of(key), [&](raw_ostream& out) {
    out << image::encode(kernel);
    return Error::success();
  }));
}

}  // namespace weft::compiler
