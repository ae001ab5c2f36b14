#include "tools/weft++/link_command.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <optional>

namespace weft::driver {
namespace {

using llvm::is_contained, llvm::StringRef;

/// Takes the words out of `-Wl,` and `-Xlinker`. The options that matter here are spelled alike on both sides.
Words as_linker_words(const Words& words) {
  Words plain;
  for (StringRef word : words) {
    if (word.consume_front("-Wl,")) {
      for (const StringRef part : llvm::split(word, ',')) plain.emplace_back(part);
    } else if (word != "-Xlinker") {
      plain.emplace_back(word);
    }
  }
  return expand_response_files(plain);
}

/// Returns the value of the long option at `words[at]`, which may have one dash or two, and `=` or a further word.
std::optional<std::string> value_of(StringRef option, const Words& words, std::size_t at) {
  StringRef word = words[at];
  if (!word.consume_front("-")) return std::nullopt;
  word.consume_front("-");
  if (!word.consume_front(option)) return std::nullopt;
  if (word.consume_front("=")) return word.str();
  return word.empty() && at + 1 < words.size() ? std::optional(words[at + 1]) : std::nullopt;
}

/// Writes a member of an archive as `archive(member)`. GNU ld prints `(archive)member`, and Apple's linker
/// `archive[index](member)`.
std::string input_named_by(StringRef line) {
  if (line.starts_with("(") && line.contains(')') && !line.ends_with(")")) {
    const std::size_t usual_end = line.rfind(".a)");
    const std::size_t end = usual_end != StringRef::npos ? usual_end + 2 : line.rfind(')');
    return (line.slice(1, end) + "(" + line.drop_front(end + 1) + ")").str();
  }
  if (const auto [before, member] = line.rsplit("]("); member.ends_with(")"))
    return (before.rsplit('[').first + "(" + member).str();
  return line.str();
}

bool is_bitcode_file(StringRef path) {
  const auto file = llvm::MemoryBuffer::getFile(path, false, false);
  return file && (*file)->getBuffer().starts_with("BC\xC0\xDE");
}

/// Nothing may follow the C library's closing objects, which end the lists of their sections.
bool closes_program(StringRef word) {
  const StringRef name = llvm::sys::path::filename(word);
  return name.ends_with(".o") &&
         (name.starts_with("crtend") || name.starts_with("clang_rt.crtend") || name == "crtn.o");
}

}  // namespace

LinkCommand::LinkCommand(Kind kind, Words words) : kind_(kind), words_(std::move(words)) {
  const Words plain = as_linker_words(expand_response_files(words_));
  for (std::size_t at = 1; at < plain.size(); ++at) {
    const StringRef word = plain[at];
    if (word == "-o" && at + 1 < plain.size()) {
      output_ = plain[++at];
    } else if (const std::optional<std::string> output = value_of("output", plain, at)) {
      output_ = *output;
    } else if (word.starts_with("-o") && !word.starts_with("-obj") && !word.starts_with("-order_file") &&
               !word.starts_with("-oso_prefix")) {
      output_ = word.drop_front(2);
    }
    is_partial_ |= is_contained<StringRef>({"-r", "-Ur", "--relocatable"}, word);
    if (is_contained<StringRef>({"-shared", "--shared", "-dylib", "-dynamiclib", "-bundle"}, word))
      symbol_options_.emplace_back("-shared");
    for (const std::string option : {"wrap", "defsym"})
      if (const std::optional<std::string> value = value_of(option, plain, at))
        symbol_options_.push_back("--" + option + "=" + *value);
  }
}

Outcome LinkCommand::run_with(const Words& additions) const {
  Words words = words_;
  if (kind_ == Kind::compiler) {
    for (const std::string& addition : additions) words.insert(std::ranges::find(words, "--"), {"-Xlinker", addition});
    return run(words);
  }
  words.insert(std::ranges::find_if(words, closes_program), additions.begin(), additions.end());
  if (llvm::sys::commandLineFitsWithinSystemLimits(words.front(), std::vector<StringRef>(words.begin(), words.end())))
    return run(words);
  Words quoted;
  for (const std::string& word : llvm::drop_begin(words)) {
    llvm::raw_string_ostream line(quoted.emplace_back());
    llvm::sys::printArg(line, word, true);
  }
  const Scratch scratch;
  scratch.write_lines("arguments", quoted);
  return run({words.front(), "@" + scratch.path_of("arguments")});
}

Words LinkCommand::trace_inputs(const Words& additions) const {
  Words traced = additions;
  traced.insert(traced.end(), {"-t", "-t"});  // GNU ld lists members only if it is asked twice.
  const Outcome outcome = run_with(traced);
  if (outcome.output.starts_with("trace: ") || StringRef(outcome.errors).starts_with("mold: "))
    return trace_mold(additions);
  Words inputs;
  for (const std::string& line : lines_of(outcome.output)) inputs.push_back(input_named_by(line));
  return inputs;
}

/// mold's trace has every member of every archive. Its map has only those that it loaded, but not in their order.
Words LinkCommand::trace_mold(Words additions) const {
  const Scratch scratch;
  additions.insert(additions.end(), {"--trace", "--noinhibit-exec", "--no-gc-sections", "--icf=none", "-Map",
                                     scratch.path_of("map"), "-o", scratch.path_of("program")});
  const Outcome outcome = run_with(additions);
  // Members of an archive may share a name. Each has one section named .text, unless it was stripped of it.
  llvm::StringMap<unsigned> text_sections;
  for (const std::string& line : lines_of(read_file(scratch.path_of("map")))) {
    StringRef rest = line;
    for (int column = 0; column < 3; ++column) rest = rest.ltrim().split(' ').second;  // address, size and alignment
    const auto [file, section] = rest.ltrim().rsplit(":(");
    text_sections[file] += section == ".text)" ? 1 : 0;
  }
  Words inputs;
  llvm::StringMap<unsigned> listed;
  for (const std::string& line : lines_of(outcome.output)) {
    StringRef name = line;
    if (!name.consume_front("trace: ")) continue;
    const bool is_loaded = text_sections.contains(name) && listed[name]++ < std::max(text_sections[name], 1U);
    if (is_loaded || llvm::sys::path::filename(name).contains(".so") || is_bitcode_file(name))
      inputs.emplace_back(name);
  }
  return inputs;
}

}  // namespace weft::driver
