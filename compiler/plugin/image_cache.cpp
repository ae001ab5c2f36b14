#include "compiler/plugin/image_cache.hpp"

#include "compiler/passes/importer.hpp"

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
/// LLVM's pruning removes only files whose names start so.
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

/// Other than those whose effect shows in a key.
bool llvm_has_options() {
  return any_of(cl::getRegisteredOptions(), [](const auto& entry) {
    return entry.second->getNumOccurrences() != 0 &&
           !is_contained({"weft-targets", "weft-rocm-chips"}, entry.second->ArgStr);
  });
}

std::optional<Variants> load(const Twine& path) {
  const auto file = MemoryBuffer::getFile(path, false, false);
  if (!file) return std::nullopt;
  try {
    return image::decode((*file)->getBuffer()).variants;
  } catch (const image::FormatError&) {
    return std::nullopt;
  }
}

/// Readers see the whole file or none of it.
void store(StringRef path, StringRef bytes) {
  int descriptor = -1;
  SmallString<256> temporary;
  if (sys::fs::createUniqueFile(path + "-%%%%%%", descriptor, temporary)) return;
  raw_fd_ostream stream(descriptor, true);
  stream << bytes;
  stream.close();
  if (stream.has_error() || sys::fs::rename(temporary, path)) std::ignore = sys::fs::remove(temporary);
  stream.clear_error();
}

}  // namespace

ImageCache::ImageCache(LLVMContext& host) {
  if (const char* const chosen = std::getenv("WEFT_CACHE_DIR")) {
    folder_ = chosen;
  } else if (sys::path::cache_directory(folder_)) {
    sys::path::append(folder_, "weft");
  }
  const bool wants_remarks =
      host.getDiagHandlerPtr()->isMissedOptRemarkEnabled("weft") || host.getLLVMRemarkStreamer() != nullptr;
  if (folder_.empty() || llvm_has_options() || wants_remarks) return;
  sys::path::append(folder_, "kernels");
  if (sys::fs::create_directories(folder_)) return;
  compiler_ = identify_compiler();
  // This does nothing unless twenty minutes have passed since it last ran.
  pruneCache(folder_, {.MaxSizePercentageOfAvailableSpace = 0, .MaxSizeBytes = capacity_bytes});
}

std::string ImageCache::fingerprint(Module& module) const {
  if (compiler_.empty()) return "";
  const std::unique_ptr<Module> copy = clone_kernel(module);
  for (Function& function : *copy) stripDebugInfo(function);
  std::string text;
  raw_string_ostream(text) << *copy;
  return hash_of({text});
}

Expected<Variants> ImageCache::find_or(ArrayRef<StringRef> inputs,
                                       function_ref<Expected<Variants>(bool& keep)> compile) const {
  bool keep = true;
  if (compiler_.empty()) return compile(keep);
  SmallString<256> path(folder_);
  sys::path::append(path, file_prefix + hash_of({compiler_, hash_of(inputs)}));
  if (std::optional<Variants> kept = load(path)) return std::move(*kept);

  Expected<Variants> variants = compile(keep);
  if (!variants || !keep || any_of(*variants, [](const image::Variant& variant) { return !variant.refusal.empty(); }))
    return variants;
  // The size only has to admit every pointer slot.
  store(path, image::encode({.name = "", .argument_bytes = UINT32_MAX, .variants = *variants}));
  return variants;
}

}  // namespace weft::compiler
