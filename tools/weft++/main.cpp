// weft++: clang++ with Weft's headers, plugin and runtime.
#include "tools/weft++/cache_key.hpp"
#include "tools/weft++/clang.hpp"
#include "tools/weft++/launcher.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace {

using llvm::StringRef;

constexpr StringRef help = R"(weft++ takes what clang++ takes, and these:
  --weft-targets=LIST    Compile kernels for just these targets and chips, such as cpu,cuda or sm_61
  --weft-static-runtime  Link the runtime into the program, which then needs no other file
  --weft-save-ir=FOLDER  Save each kernel's IR there, for weft-opt

)";

[[noreturn]] void fail(const llvm::Twine& message) {
  llvm::errs() << "weft++: error: " << message << "\n";
  std::exit(1);
}

#ifdef __APPLE__
constexpr bool runs_on_macos = true;
#else
constexpr bool runs_on_macos = false;
#endif

/// A header's file name, or a language such as `c++-header`.
bool may_name_header(StringRef argument) {
  return argument.ends_with("-header") ||
         llvm::is_contained<StringRef>({".h", ".hh", ".hpp", ".hxx", ".H"}, llvm::sys::path::extension(argument));
}

struct Command {
  std::vector<std::string> forwarded;
  std::vector<std::string> ccache;  ///< the command that runs ccache, if Clang is to run under it
  std::string targets, ir_folder;
  bool static_runtime = false;
  bool uses_libcxx = false;
  bool names_header = false;
  bool stops_before_linking = false;
  bool for_macos = runs_on_macos;
  bool triple_follows = false;

  const char* configuration(const std::string& clang) const {
    // Clang would link a library even beside a header that it precompiles. Only it can tell such a header from the
    // value of an option, as in `-include all.hpp`.
    if (names_header && !stops_before_linking && !weft::driver::would_link(clang, forwarded)) return "weft-compile.cfg";
    if (static_runtime) return uses_libcxx && !for_macos ? "weft-static-libcxx.cfg" : "weft-static.cfg";
    return for_macos ? "weft-macos.cfg" : "weft.cfg";
  }

  /// Says whether the argument is Weft's alone.
  bool take(StringRef argument) {
    if (argument.consume_front("--weft-targets=")) {
      if (argument.trim(", ").empty())
        fail("--weft-targets needs at least one target, such as --weft-targets=cpu,cuda");
      targets = argument;
      return true;
    }
    if (argument.consume_front("--weft-save-ir=")) {
      ir_folder = argument;
      return true;
    }
    if (argument == "--weft-static-runtime") return static_runtime = true;
    if (argument.starts_with("--weft-")) fail("unknown option '" + argument + "'\n" + help.rtrim());
    if (argument == "--help") llvm::errs() << help;
    if (argument == "-static") static_runtime = true;
    if (argument.starts_with("-stdlib=") || argument.starts_with("--stdlib="))
      uses_libcxx = argument.ends_with("=libc++");
    names_header |= may_name_header(argument);
    stops_before_linking |= argument == "-c";
    if (std::exchange(triple_follows, argument == "-target") || argument.starts_with("--target="))
      for_macos = argument.contains("-apple") || argument.contains("-darwin") || argument.contains("-macos");
    return false;
  }

  /// A response file stays one unless Weft's options are in it, since it may be too long to spell out.
  void add(const char* argument) {
    llvm::BumpPtrAllocator strings;
    llvm::SmallVector<const char*> expanded{argument};
    if (llvm::Error error =
            llvm::cl::ExpansionContext(strings, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(expanded))
      fail(toString(std::move(error)));
    std::vector<std::string> others;
    for (const char* word : expanded)
      if (!take(word)) others.emplace_back(word);
    if (others.size() == expanded.size()) others = {argument};
    forwarded.insert(forwarded.end(), others.begin(), others.end());
  }
};

/// Beside the folder that this program is in, so that the whole tree can move.
std::string library_folder(const char* program) {
  using llvm::sys::path::parent_path;
  const std::string self = llvm::sys::fs::getMainExecutable(program, reinterpret_cast<void*>(&library_folder));
  return (parent_path(parent_path(self)) + "/lib").str();
}

/// Reads a launcher's command line: options for weft++, "--", any other launchers, "--weft-compiler", and a compiler's
/// command. If the command is not for a file with kernels, this runs it unchanged and does not return.
void take_launch(std::span<char*> words, Command& command) {
  const auto others = std::ranges::find(words, StringRef("--"));
  const auto compiler = std::ranges::find(others, words.end(), StringRef("--weft-compiler"));
  if (words.end() - compiler < 2) fail("--weft-launcher is for weft_target_sources alone");
  if (weft::driver::is_for_kernels({compiler, words.end()})) {
    for (const char* option : std::span(words.begin(), others)) command.add(option);
    for (const std::string& argument : weft::driver::translate_command({compiler + 2, words.end()}))
      command.add(argument.c_str());
    // Launchers that compile on another machine, such as distcc, would not find the plugin there.
    if (llvm::sys::path::filename(compiler[-1]) == "ccache") command.ccache.assign(others + 1, compiler);
    return;
  }
  char** const plain = &*std::move_backward(others + 1, compiler, compiler + 1);
  execvp(plain[0], plain);
  fail(llvm::Twine("cannot run ") + plain[0] + ": " + std::strerror(errno));
}

}  // namespace

int main(int argc, char** argv) {
  Command command;
  const std::span given(argv + 1, argv + argc);
  if (!given.empty() && given.front() == StringRef("--weft-launcher")) {
    take_launch(given.subspan(1), command);
  } else {
    for (const char* argument : given) command.add(argument);
  }
  llvm::Expected<std::string> clang = weft::driver::find_clang();
  if (!clang) fail(toString(clang.takeError()));

  // Clang never calls a configuration file's options unused, and adds its libraries only when it links.
  const std::string folder = library_folder(argv[0]);
  std::vector<std::string> arguments{*clang, "--config=" + folder + "/" + command.configuration(*clang)};

  // The folder is searched last, so that the user may name a runtime for another architecture.
  std::vector<std::string> last{"--start-no-unused-arguments", "-L" + folder};
  if (!command.targets.empty())
    last.insert(last.end(), {"-Xclang", "-mllvm", "-Xclang", "-weft-targets=" + command.targets});
  if (!command.ir_folder.empty())
    last.insert(last.end(), {"-Xclang", "-mllvm", "-Xclang", "-weft-save-ir=" + command.ir_folder});
  // A cache hit would save no IR.
  const bool uses_ccache = !command.ccache.empty() && command.ir_folder.empty();
  if (uses_ccache) {
    llvm::Expected<std::string> key = weft::driver::cache_key(folder);
    if (!key) fail(toString(key.takeError()));
    last.insert(last.end(), {"-Xclang", "-mllvm", "-Xclang", "-weft-cache-key=" + *key});
  }
  last.emplace_back("--end-no-unused-arguments");
  arguments.insert(arguments.end(), command.forwarded.begin(), command.forwarded.end());
  arguments.insert(std::ranges::find(arguments, "--"), last.begin(), last.end());
  if (uses_ccache) arguments.insert(arguments.begin(), command.ccache.begin(), command.ccache.end());

  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& argument) { return argument.data(); });
  execvp(pointers[0], pointers.data());
  fail("cannot run " + arguments.front() + ": " + std::strerror(errno));
}
