// Keeps what targets have made of kernels, so that a rebuild compiles only those that changed.
#pragma once

#include "compiler/targets/target.hpp"

namespace weft::compiler {

/// Any number of compilers may share the folder. A failure of the file system is only a miss.
class ImageCache {
 public:
  /// Uses `kernels` in WEFT_CACHE_DIR, else in the user's cache folder under `weft`. Keeps nothing if that
  /// variable is empty, if -mllvm has changed how LLVM compiles, or if `host` wants the targets' remarks.
  explicit ImageCache(LLVMContext& host);

  /// What `module` computes, whichever file and lines it came from. Empty if nothing is kept.
  std::string fingerprint(Module& module) const;

  /// What was stored under these `inputs` by this very compiler, or else what `compile` gives.
  /// A refusal may name a line, so it is not stored.
  Expected<Variants> find_or(ArrayRef<StringRef> inputs, function_ref<Expected<Variants>(bool& keep)> compile) const;

 private:
  SmallString<128> folder_;
  std::string compiler_;
};

}  // namespace weft::compiler
