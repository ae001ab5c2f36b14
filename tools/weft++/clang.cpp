#include "tools/weft++/clang.hpp"

#include "tools/weft++/process.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>

#include <cstdlib>

namespace weft::driver {
namespace {

using llvm::createStringError, llvm::StringRef;

const std::string major = std::to_string(LLVM_VERSION_MAJOR);
const std::string advice = "; install clang-" + major + ", or set WEFT_CLANG to its clang++";

/// Saves starting it twice for each file.
bool path_shows_version(const std::string& path) {
  llvm::SmallString<128> real;
  return !llvm::sys::fs::real_path(path, real) &&
         (llvm::sys::path::filename(real) == "clang-" + major || real.ends_with("/llvm-" + major + "/bin/clang"));
}

/// Returns what Clang prints if it is given `option` before the arguments.
std::string answer_to(const std::string& clang, const char* option, std::span<const std::string> arguments = {}) {
  Words command{clang, option};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const Outcome outcome = run(command);
  return outcome.output + outcome.errors;
}

llvm::Expected<std::string> checked(const std::string& path) {
  if (path_shows_version(path)) return path;
  const std::string version = StringRef(answer_to(path, "--version")).split('\n').first.str();
  // Apple's numbers are its own.
  if (StringRef(version).contains("clang version " + major + ".") && !version.starts_with("Apple")) return path;
  return createStringError("wrong Clang version: this Weft needs Clang " + major + ", and " + path + " is '" + version +
                           "'" + advice);
}

}  // namespace

llvm::Expected<std::string> find_clang() {
  if (const char* const named = std::getenv("WEFT_CLANG"); named != nullptr && *named != '\0') {
    const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(named);
    if (path && llvm::sys::fs::can_execute(*path)) return checked(*path);
    return createStringError("WEFT_CLANG names " + llvm::Twine(named) + ", which is no program");
  }
  if (llvm::sys::fs::can_execute(WEFT_CLANG)) return checked(WEFT_CLANG);
  for (const std::string& name : {"clang++-" + major, std::string("clang++")})
    if (const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name)) return checked(*path);
  return createStringError("this Weft needs Clang " + major + ", and finds none" + advice);
}

bool would_link(const std::string& clang, std::span<const std::string> arguments) {
  return StringRef(answer_to(clang, "-ccc-print-phases", arguments)).contains(": linker, ");
}

std::string linker_of(const std::string& clang, std::span<const std::string> arguments, StringRef linker_argument) {
  for (const std::string& job : lines_of(answer_to(clang, "-###", arguments))) {
    if (!job.starts_with(" \"")) continue;
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver strings(memory);
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(job, strings, words);
    if (llvm::is_contained(words, linker_argument)) return words.front();
  }
  return "";
}

}  // namespace weft::driver
