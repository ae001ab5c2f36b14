#include "tools/weft++/clang.hpp"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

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

/// Returns what a command writes to its standard output and its standard error.
std::string output_of(llvm::ArrayRef<StringRef> command) {
  llvm::SmallString<128> output;
  if (llvm::sys::fs::createTemporaryFile("weft", "", output)) return "";
  const llvm::FileRemover remover(output);
  llvm::sys::ExecuteAndWait(command.front(), command, std::nullopt, {StringRef(), output.str(), output.str()});
  const auto text = llvm::MemoryBuffer::getFile(output);
  return text ? (*text)->getBuffer().str() : "";
}

llvm::Expected<std::string> checked(const std::string& path) {
  if (path_shows_version(path)) return path;
  const std::string version = StringRef(output_of({path, "--version"})).split('\n').first.str();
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
  std::vector<StringRef> command{clang, "-ccc-print-phases"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return StringRef(output_of(command)).contains(": linker, ");
}

}  // namespace weft::driver
