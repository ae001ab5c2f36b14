// nvcc takes a launch's brackets with a space in them, as some editors write them: `kernel << <1, 1>> > ()`.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace weft::frontend {

/// A token watcher that joins such brackets.
class LaunchBracketJoiner {
 public:
  explicit LaunchBracketJoiner(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void operator()(const clang::Token& token);

 private:
  clang::Preprocessor& preprocessor_;
  bool follows_operator_ = false, is_in_launch_ = false;
};

}  // namespace weft::frontend
