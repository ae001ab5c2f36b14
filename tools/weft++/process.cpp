#include "tools/weft++/process.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace weft::driver {

using llvm::StringRef;

void fail(const llvm::Twine& message) {
  llvm::errs() << "weft++: error: " << message << "\n";
  std::exit(1);
}

void become(Words command) {
  std::vector<char*> pointers(command.size() + 1);
  std::ranges::transform(command, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(pointers[0], pointers.data());
  fail("cannot run " + command.front() + ": " + std::strerror(errno));
}

int Outcome::replay() const {
  llvm::outs() << output;
  llvm::outs().flush();
  llvm::errs() << errors;
  return status;
}

Outcome run(const Words& command) {
  const Scratch scratch;
  const std::string output = scratch.path_of("output"), errors = scratch.path_of("errors");
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(command.front());
  std::string problem;
  const int status = llvm::sys::ExecuteAndWait(program ? *program : command.front(),
                                               std::vector<StringRef>(command.begin(), command.end()), std::nullopt,
                                               {std::nullopt, output, errors}, 0, 0, &problem);
  Outcome outcome{status < 0 ? 1 : status, read_file(output), read_file(errors)};
  if (status < 0) outcome.errors += "weft++: error: " + command.front() + ": " + problem + "\n";
  return outcome;
}

Words expand_response_files(std::span<const std::string> words) {
  llvm::BumpPtrAllocator strings;
  llvm::SmallVector<const char*> expanded;
  for (const std::string& word : words) expanded.push_back(word.c_str());
  if (llvm::Error error =
          llvm::cl::ExpansionContext(strings, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(expanded))
    fail(toString(std::move(error)));
  return {expanded.begin(), expanded.end()};
}

std::string read_file(const llvm::Twine& path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}

Words lines_of(StringRef text) {
  llvm::SmallVector<StringRef> lines;
  text.split(lines, '\n', -1, false);
  return {lines.begin(), lines.end()};
}

Scratch::Scratch() {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("weft", path))
    fail("cannot make a temporary folder: " + error.message());
  path_ = path.str();
}

Scratch::~Scratch() { llvm::consumeError(llvm::errorCodeToError(llvm::sys::fs::remove_directories(path_))); }

void Scratch::write_lines(StringRef name, const Words& lines) const {
  if (llvm::Error error = llvm::writeToOutput(path_of(name), [&](llvm::raw_ostream& out) {
        out << llvm::join(lines, "\n");
        return llvm::Error::success();
      }))
    fail("cannot write " + toString(std::move(error)));
}

}  // namespace weft::driver
