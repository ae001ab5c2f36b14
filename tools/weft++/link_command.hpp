// A command that links, which the link step runs again with additions.
#pragma once

#include "tools/weft++/process.hpp"

#include <cstdint>
#include <string>

namespace weft::driver {

class LinkCommand {
 public:
  enum class Kind : std::uint8_t {
    compiler,  ///< a compiler's driver, such as g++, that is given no source files
    linker,
  };

  LinkCommand(Kind kind, Words words);

  /// Runs it with further arguments for the linker, which come behind the user's inputs.
  Outcome run_with(const Words& additions) const;
  /// Replaces this process with the unchanged command.
  [[noreturn]] void hand_over() const { become(words_); }

  const std::string& output() const { return output_; }
  /// Whether its output is an object for a later link.
  bool is_partial() const { return is_partial_; }
  /// The lines of `link_protocol::options_file`.
  const Words& symbol_options() const { return symbol_options_; }

  /// Asks the linker which files and members of archives it loads, in which order. That may overwrite the output.
  Words trace_inputs(const Words& additions) const;

 private:
  Words trace_mold(Words additions) const;

  Kind kind_;
  Words words_;
  std::string output_ = "a.out";
  bool is_partial_ = false;
  Words symbol_options_;
};

}  // namespace weft::driver
