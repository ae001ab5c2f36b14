// Keeps what the compiler has made of kernels, so that a rebuild compiles only those that changed.
#pragma once

#include "compiler/llvm.hpp"
#include "contract/kernel.hpp"

namespace weft::compiler {

/// A disk cache of compiled kernels. Any number of compilers and threads may share its folder. A file-system error
/// counts as a miss.
class ImageCache {
 public:
  /// Uses `kernels` in WEFT_CACHE_DIR, else in the user's cache folder under `weft`. Keeps nothing if that variable is
  /// empty, or unless it `is_wanted`.
  explicit ImageCache(bool is_wanted);

  /// Returns a hash of the inputs and of this build of the compiler, or an empty string if caching is off.
  std::string key(ArrayRef<StringRef> inputs) const;

  /// A key for what the module computes, whichever file and lines it came from.
  std::string fingerprint(Module& module) const;

  std::optional<image::Kernel> find(StringRef key) const;
  void store(StringRef key, const image::Kernel& kernel) const;

 private:
  std::string path_of(StringRef key) const;

  SmallString<128> folder_;
  std::string compiler_;
};

/// Whether -mllvm has changed how LLVM compiles, or has asked it to print.
bool llvm_has_options();

}  // namespace weft::compiler
