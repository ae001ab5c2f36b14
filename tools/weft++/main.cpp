// weft++: clang++ with Weft's headers, plugin and runtime.
#include "tools/weft++/cache_key.hpp"
#include "tools/weft++/clang.hpp"
#include "tools/weft++/launcher.hpp"
#include "tools/weft++/link_command.hpp"
#include "tools/weft++/link_step.hpp"
#include "tools/weft++/nvcc_command.hpp"
#include "tools/weft++/process.hpp"
#include "tools/weft++/stdpar.hpp"
#include "tools/weft++/web.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace {

using llvm::StringRef;
using weft::driver::fail, weft::driver::link_with_kernels, weft::driver::LinkCommand, weft::driver::Words;

constexpr StringRef help = R"(weft++ takes what clang++ takes, and these:
  --weft-targets=LIST    Compile kernels for just these targets and chips, such as cpu,cuda or sm_61
  --weft-static-runtime  Link the runtime into the program, which then needs no other file
  --weft-stdpar          Run the standard's par_unseq algorithms on the device, and share the heap with it
  --weft-web             Build a web page with Emscripten, whose options then work too
  --weft-save-ir=FOLDER  Save each kernel's IR there, for weft-opt
  --weft-cuda            Read the command as nvcc would, as a .cu file or one of nvcc's own options also does

)";

/// Clang passes this, with the real linker's path, when it runs weft++ in the linker's place.
constexpr StringRef linker_option = "--weft-linker=";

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

/// Whether the argument is a file that Clang might compile. Only a name that is plainly a linker's input rules it out.
bool may_name_source(StringRef argument) {
  const StringRef extension = llvm::sys::path::extension(argument);
  if (llvm::is_contained<StringRef>({".o", ".a", ".so", ".dylib"}, extension) ||
      llvm::sys::path::filename(argument).contains(".so."))
    return false;
  return argument == "-" || (!argument.starts_with("-") && llvm::sys::fs::exists(argument));
}

struct Command {
  std::vector<std::string> forwarded;
  std::vector<std::string> ccache;  ///< the command that runs ccache, if Clang is to run under it
  std::string targets, likely_chip, ir_folder, standard;
  bool static_runtime = false;
  bool for_web = false;
  bool offloads_standard = false;
  bool uses_libcxx = false;
  bool names_header = false;
  bool stops_before_linking = false;
  bool for_macos = runs_on_macos;
  bool may_compile = false;
  bool is_c = false;
  bool names_host = false;
  std::string previous;  ///< the last argument, which may be an option that takes this one as its value

  /// Clang would link a library even beside a header that it precompiles. Only it can tell such a header from the
  /// value of an option, as in `-include all.hpp`.
  bool only_precompiles(const std::string& clang) const {
    return names_header && !stops_before_linking && !weft::driver::would_link(clang, forwarded);
  }

  const char* configuration(const std::string& clang) const {
    if (for_web || only_precompiles(clang)) return "weft-compile.cfg";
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
    if (argument.consume_front("--weft-likely-chip=")) {  // From nvcc's -arch.
      likely_chip = argument;
      return true;
    }
    if (argument.consume_front("--weft-save-ir=")) {
      ir_folder = argument;
      return true;
    }
    // The front end needs the names, and they do not change the program.
    if (argument == "-fdiscard-value-names") return true;
    if (argument == "--weft-static-runtime") return static_runtime = true;
    if (argument == weft::driver::stdpar_option) return offloads_standard = true;
    if (argument == "--weft-web") return for_web = names_host = true;
    if (argument.starts_with("--weft-")) fail("unknown option '" + argument + "'\n" + help.rtrim());
    if (argument == "--help") llvm::errs() << help;
    if (argument.starts_with("-std=") || argument.starts_with("--std=")) standard = argument;
    if (argument == "-static") static_runtime = true;
    if (argument.starts_with("-stdlib=") || argument.starts_with("--stdlib="))
      uses_libcxx = argument.ends_with("=libc++");
    names_header |= may_name_header(argument);
    stops_before_linking |= llvm::is_contained<StringRef>({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only",
                                                           "--precompile", "-###", "--help", "--version"},
                                                          argument) &&
                            previous != "-Xlinker";
    const std::string option = std::exchange(previous, argument.str());
    may_compile |= option != "-o" && may_name_source(argument);
    if (const StringRef language = option == "-x" ? argument : argument.drop_front(argument.starts_with("-x") ? 2 : 0);
        (option == "-x" || argument.starts_with("-x")) && !language.empty() && language != "none") {
      may_compile = true;
      is_c = language == "c" || language == "c-header";
    }
    if (option == "-target" || argument.starts_with("--target=")) {
      names_host = true;
      for_macos = argument.contains("-apple") || argument.contains("-darwin") || argument.contains("-macos");
    }
    return false;
  }

  /// A response file stays one unless Weft's options are in it, since it may be too long to spell out.
  void add(const std::string& argument) {
    const Words expanded = weft::driver::expand_response_files({&argument, 1});
    Words others;
    for (const std::string& word : expanded)
      if (!take(word)) others.push_back(word);
    if (others.size() == expanded.size()) others = {argument};
    forwarded.insert(forwarded.end(), others.begin(), others.end());
  }
};

std::string own_path(const char* program) {
  return llvm::sys::fs::getMainExecutable(program, reinterpret_cast<void*>(&own_path));
}

/// Beside the folder that this program is in, so that the whole tree can move.
std::string library_folder(StringRef self) {
  using llvm::sys::path::parent_path;
  return (parent_path(parent_path(self)) + "/lib").str();
}

/// Reads a launcher's command line: options for weft++, "--", any other launchers, "--weft-compiler", and a compiler's
/// command. If the command is not for a file with kernels, this runs it unchanged and does not return.
void take_launch(std::span<char*> words, const std::string& self, Command& command) {
  const auto others = std::ranges::find(words, StringRef("--"));
  const auto compiler = std::ranges::find(others, words.end(), StringRef("--weft-compiler"));
  if (words.end() - compiler < 2) fail("--weft-launcher is for weft_target_sources alone");
  if (weft::driver::is_for_kernels({compiler, words.end()})) {
    for (const char* option : std::span(words.begin(), others)) command.add(option);
    const Words arguments = weft::driver::translate_command({compiler + 2, words.end()});
    for (const std::string& argument : weft::driver::translate_nvcc_command(arguments, self)) command.add(argument);
    // Launchers that compile on another machine, such as distcc, would not find the plugin there.
    if (llvm::sys::path::filename(compiler[-1]) == "ccache") command.ccache.assign(others + 1, compiler);
    return;
  }
  Words plain(others + 1, compiler);
  plain.insert(plain.end(), compiler + 1, words.end());
  weft::driver::become(std::move(plain));
}

Words clang_command(const Command& command, const std::string& clang, const std::string& folder) {
  // Clang never calls a configuration file's options unused, and adds its libraries only when it links.
  const char* const configuration = command.configuration(clang);
  Words arguments{clang, "--config=" + folder + "/" + configuration};
  if (command.is_c) arguments.emplace_back("-std=gnu17");  // Clang's own default, in place of the file's C++20.

  // The folder is searched last, so that the user may name a runtime for another architecture.
  Words last{"--start-no-unused-arguments", "-L" + folder};
  // The precompiled kernels are for this machine's host and the default targets.
  if (!command.names_host && llvm::sys::fs::exists(folder + "/libweft_precompiled.a")) {
    if (command.targets.empty()) last.emplace_back("-DWEFT_USES_PRECOMPILED");
    if (StringRef(configuration) != "weft-compile.cfg")
      arguments.insert(arguments.begin() + 1, "--config=" + folder + "/weft-precompiled.cfg");
  }
  if (command.offloads_standard) {
    // A static program can open no driver, and `cpu` needs no other heap.
    if (StringRef(configuration) != "weft-compile.cfg" && !llvm::is_contained(command.forwarded, "-static"))
      arguments.insert(arguments.begin() + 1,
                       "--config=" + weft::driver::heap_configuration(folder, command.for_macos));
    if (!command.is_c) llvm::append_range(last, weft::driver::stdpar_options(folder, command.standard));
  }
  std::string targets = command.for_web && command.targets.empty() ? "webgpu" : command.targets;
  if (!command.likely_chip.empty())
    targets = (targets.empty() ? "all" : targets) + "," + command.likely_chip + ":likely";
  if (!targets.empty()) last.insert(last.end(), {"-Xclang", "-mllvm", "-Xclang", "-weft-targets=" + targets});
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
  return arguments;
}

int run_clang(const Command& command, const std::string& self) {
  if (command.for_web && command.offloads_standard)
    fail("--weft-stdpar needs unified memory, which a web page does not have");
  llvm::Expected<std::string> clang = weft::driver::find_clang();
  if (!clang) fail(toString(clang.takeError()));
  const std::string folder = library_folder(self);
  Words arguments = clang_command(command, *clang, folder);
  if (command.for_web) {
    const bool links = !command.stops_before_linking && !command.only_precompiles(*clang);
    weft::driver::become_emscripten({self, *clang, folder, links}, {arguments.begin() + 1, arguments.end()});
  }
  if (command.stops_before_linking) weft::driver::become(std::move(arguments));
  if (!command.may_compile) return link_with_kernels({LinkCommand::Kind::compiler, std::move(arguments)}, folder);

  // The objects of this command's sources exist only while Clang runs, so the link step takes the linker's place.
  const std::string linker = weft::driver::linker_of(*clang, std::span(arguments).subspan(1), "-L" + folder);
  if (!linker.empty())
    arguments.insert(std::ranges::find(arguments, "--"),
                     {"--ld-path=" + self, "-Xlinker", linker_option.str() + linker});
  weft::driver::become(std::move(arguments));
}

/// Returns the real linker's command if Clang has run this program in its place, and otherwise nothing.
Words as_linker_command(const Words& given) {
  Words words = weft::driver::expand_response_files(given);
  const auto option = std::ranges::find_if(words, [](StringRef word) { return word.starts_with(linker_option); });
  if (option == words.end()) return {};
  std::rotate(words.begin(), option, option + 1);
  words.front().erase(0, linker_option.size());
  return words;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string self = own_path(argv[0]), folder = library_folder(self);
  const Words given(argv + 1, argv + argc);
  const StringRef mode = given.empty() ? "" : StringRef(given.front());
  if (llvm::sys::path::filename(argv[0]) == weft::driver::web_linker_name) {
    Words linker = weft::driver::expand_response_files(given);
    linker.insert(linker.begin(), weft::driver::find_web_linker());
    return link_with_kernels({LinkCommand::Kind::linker, std::move(linker)}, folder);
  }
  // CMake puts this before each command that links.
  if (mode == "--weft-link" && given.size() > 1)
    return link_with_kernels({LinkCommand::Kind::compiler,
                              weft::driver::with_heap_options({given.begin() + 1, given.end()}, folder, runs_on_macos)},
                             folder);
  // `weft module` passes a file to write, and its inputs.
  if (mode == "--weft-finish-exports" && given.size() > 2)
    return weft::driver::finish_exported_kernels({given.begin() + 2, given.end()}, given[1], folder);

  Command command;
  if (mode == "--weft-launcher") {
    take_launch({argv + 2, argv + argc}, self, command);
  } else if (Words linker = as_linker_command(given); !linker.empty()) {
    return link_with_kernels({LinkCommand::Kind::linker, std::move(linker)}, folder);
  } else if (mode == weft::driver::translated_marker) {
    for (const std::string& argument : llvm::drop_begin(given)) command.add(argument);
  } else {
    for (const std::string& argument : weft::driver::translate_nvcc_command(given, self)) command.add(argument);
  }
  return run_clang(command, self);
}
