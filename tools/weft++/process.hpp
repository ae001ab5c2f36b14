// Runs other programs, and handles the files that they read and write.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/Twine.h>

#include <span>
#include <string>
#include <vector>

namespace weft::driver {

using Words = std::vector<std::string>;

/// Prints an error and exits.
[[noreturn]] void fail(const llvm::Twine& message);

/// Replaces this process with the command.
[[noreturn]] void become(Words command);

struct Outcome {
  int status;
  std::string output, errors;  ///< what it wrote to its standard output and its standard error

  /// Prints both as the command would have, and returns its status.
  int replay() const;
};

/// Runs a command and waits for it.
Outcome run(const Words& command);

/// Replaces each `@file` with the words in that file.
Words expand_response_files(std::span<const std::string> words);

/// Returns an empty string if the file cannot be read.
std::string read_file(const llvm::Twine& path);
Words lines_of(llvm::StringRef text);

/// A temporary folder, which is removed with its contents.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& path() const { return path_; }
  std::string path_of(llvm::StringRef name) const { return path_ + "/" + name.str(); }
  void write_lines(llvm::StringRef name, const Words& lines) const;

 private:
  std::string path_;
};

}  // namespace weft::driver
