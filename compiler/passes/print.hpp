// printf in a kernel.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The texts that a kernel's reports refer to by index.
class Texts {
 public:
  std::uint32_t index_of(StringRef text);
  const std::vector<std::string>& all() const { return texts_; }

 private:
  std::vector<std::string> texts_;
  StringMap<std::uint32_t> indices_;
};

/// Turns each `print` marker into code that appends a record to the queue's output (see
/// image/report.hpp), or into a refusal if its arguments do not fit its format. The host formats it.
///
///   before:  call i32 @weft.print(ptr "x = %d\n", i32 %x)
///   after:   %record = reserve 5 words;  if it fits, store the format's index and %x
///
/// Says whether there was any. The result needs `Library::link_reporting`.
bool lower_printing(Function& entry, Texts& texts);

}  // namespace weft::compiler
