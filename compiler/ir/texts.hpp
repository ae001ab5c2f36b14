// The texts that a kernel's reports refer to by index.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// Adds texts to a list, each only once.
class Texts {
 public:
  explicit Texts(std::vector<std::string>& texts) : texts_(texts) {
    for (const auto [index, text] : enumerate(texts)) indices_.try_emplace(text, index);
  }

  std::uint32_t index_of(StringRef text) {
    const auto [entry, is_new] = indices_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(text.str());
    return entry->second;
  }

 private:
  std::vector<std::string>& texts_;
  StringMap<std::uint32_t> indices_;
};

}  // namespace weft::compiler
