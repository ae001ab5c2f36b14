#include "tools/weft++/web.hpp"

#include "tools/weft++/clang.hpp"
#include "tools/weft++/link_command.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/VersionTuple.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstdlib>

namespace weft::driver {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

constexpr llvm::VersionTuple oldest_emscripten(4, 0, 9);
constexpr StringRef advice =
    "; install it, as with `micromamba install -c conda-forge emscripten`, and put its em++ on "
    "the PATH or in WEFT_EMSCRIPTEN";

std::string real_folder_of(StringRef program) {
  llvm::SmallString<128> real;
  return llvm::sys::path::parent_path(fs::real_path(program, real) ? program : StringRef(real)).str();
}

struct Emscripten {
  std::string compiler, version;
};

Emscripten find_emscripten() {
  const char* const named = std::getenv("WEFT_EMSCRIPTEN");
  const bool is_named = named != nullptr && *named != '\0';
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(is_named ? named : "em++");
  if (!path || !fs::can_execute(*path)) {
    if (is_named) fail("WEFT_EMSCRIPTEN names " + llvm::Twine(named) + ", which is no program");
    fail("--weft-web needs Emscripten, and finds none" + advice);
  }
  const std::string text = read_file(real_folder_of(*path) + "/emscripten-version.txt");
  const std::string version = StringRef(text).trim("\" \r\n").split('-').first.str();
  if (llvm::VersionTuple found; found.tryParse(version) || found < oldest_emscripten)
    fail("--weft-web needs Emscripten " + oldest_emscripten.getAsString() + " or later, and " + *path + " is " +
         (version.empty() ? "of no known version" : version) + advice);
  return {*path, version};
}

/// Returns a folder of Weft's cache, whose name covers all that its contents depend on.
std::string cache_folder(StringRef kind, llvm::ArrayRef<StringRef> inputs) {
  llvm::SmallString<128> folder;
  if (const char* const chosen = std::getenv("WEFT_CACHE_DIR"); chosen != nullptr && *chosen != '\0') {
    folder = chosen;
  } else if (llvm::sys::path::cache_directory(folder)) {
    llvm::sys::path::append(folder, "weft");
  }
  llvm::sys::path::append(folder, "web", kind + "-" + llvm::utohexstr(llvm::xxh3_64bits(llvm::join(inputs, "\n"))));
  std::error_code error = fs::make_absolute(folder);
  if (!error) error = fs::create_directories(folder);
  if (error) fail("cannot make " + folder + ": " + error.message() + "; set WEFT_CACHE_DIR to a folder for libraries");
  return folder.str().str();
}

/// Returns a folder with the programs that Emscripten wants of LLVM. They are those beside Weft's Clang, but for the
/// linker.
std::string llvm_tools(const WebBuild& build) {
  const std::string originals = real_folder_of(build.clang), folder = cache_folder("tools", {build.self, originals});
  const auto link = [&](StringRef name, const llvm::Twine& original) {
    if (const std::error_code error = fs::create_link(original, folder + "/" + name);
        error && error != std::errc::file_exists)
      fail("cannot write to " + folder + ": " + error.message());
  };
  if (!fs::exists(originals + "/llvm-ar"))
    fail("--weft-web needs LLVM's tools, and " + originals + " has no llvm-ar; on Debian, install llvm-22");
  for (const StringRef tool : {"clang", "clang++", "clang-scan-deps", "llvm-ar", "llvm-dwarfdump", "llvm-dwp",
                               "llvm-nm", "llvm-objcopy", "llvm-ranlib", "llvm-strip", "llvm-symbolizer"})
    link(tool, originals + "/" + tool);
  link(web_linker_name, build.self);
  return folder;
}

Words link_settings(const std::string& sources, const Words& arguments) {
  Words settings{"--use-port=" + sources + "/weft.py",
                 "--js-library=" + sources + "/start.js",
                 "--js-library=" + sources + "/../backends/webgpu/browser.js",
                 "--pre-js=" + sources + "/check_browser.js",
                 "-sJSPI",
                 "-sJSPI_EXPORTS=weft_web_main",
                 "-sENVIRONMENT=web,worker",
                 "-sEXIT_RUNTIME",
                 "-sASSERTIONS=0",
                 "-sALLOW_MEMORY_GROWTH",
                 "-sMAXIMUM_MEMORY=16GB",
                 "-sSTACK_SIZE=8MB",
                 "-sMINIFY_HTML=0",
                 "-Wl,--stack-first"};  // An overflow then traps.
  Words command{""};
  llvm::append_range(command, arguments);
  std::string output = LinkCommand(LinkCommand::Kind::compiler, command).output();
  if (output == "a.out") settings.insert(settings.end(), {"-o", output = "a.html"});
  if (output.ends_with(".html")) settings.insert(settings.end(), {"--shell-file", sources + "/page.html"});
  return settings;
}

}  // namespace

void become_emscripten(const WebBuild& build, const Words& arguments) {
  const Emscripten emscripten = find_emscripten();
  setenv("EM_LLVM_ROOT", llvm_tools(build).c_str(), 1);
  // The libraries that this Clang compiles must not mix with those of Emscripten's own.
  const std::string libraries = cache_folder("libraries", {real_folder_of(emscripten.compiler), emscripten.version});
  setenv("EM_CACHE", libraries.c_str(), 1);
  setenv("EM_FROZEN_CACHE", "0", 1);
  setenv("EMCC_SKIP_SANITY_CHECK", "1", 1);

  // The compiler assumes 64-bit pointers.
  Words command{emscripten.compiler, "-sMEMORY64", "-fwasm-exceptions"};
  // Without this, Clang would ignore `#pragma float_control`, on which the kernel library's exact arithmetic relies.
  command.insert(command.end(), {"-Xclang", "-fexperimental-strict-floating-point"});
  if (build.links)
    llvm::append_range(command, link_settings(build.library_folder + "/weft-web/runtime/web", arguments));
  llvm::append_range(command, arguments);
  // These come last, since -Wall would undo them.
  command.insert(std::ranges::find(command, "--"), {"-Wno-experimental", "-Wno-version-check"});
  become(std::move(command));
}

std::string find_web_linker() {
  llvm::Expected<std::string> clang = find_clang();
  if (!clang) fail(toString(clang.takeError()));
  if (const std::string beside = real_folder_of(*clang) + "/" + web_linker_name.str(); fs::can_execute(beside))
    return beside;
  const llvm::ErrorOr<std::string> other = llvm::sys::findProgramByName(web_linker_name);
  if (!other) fail("--weft-web needs wasm-ld, and finds none; on Debian, install lld-22");
  return *other;
}

}  // namespace weft::driver
