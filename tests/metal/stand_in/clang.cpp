#include "clang.hpp"

#include "reject.hpp"
#include "runtime/os/disk_cache.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <fstream>

namespace stand_in {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

/// Short kernels are the ones that tests run many threads or turns of, and are quick to optimise.
constexpr std::size_t longest_optimised_source = 4000;

std::string read_file(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(contents).str();
}

bool succeeds(Command command, const fs::path& folder) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "log", O_WRONLY | O_CREAT | O_APPEND, 0600);
  pid_t child = 0;
  require(posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ) == 0, "cannot run ", words[0]);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

/// Kernels call back into this library, which was opened for the back end alone.
void export_own_symbols() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&export_own_symbols), &self);
  require(dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) != nullptr, "cannot find its own library");
}

}  // namespace

void* build_and_load(const std::string& source, unsigned version, bool fast_math, std::string& log) {
  Command compile = {STAND_IN_CLANG,
                     "-x",
                     "clcpp",
                     "-cl-std=clc++2021",
                     "-cl-no-stdinc",
                     "-nostdinc",
                     "-Xclang",
                     "-cl-ext=-all,+cl_khr_fp16,+__opencl_c_generic_address_space,+__opencl_c_int64",
                     "-D__METAL_VERSION__=" + std::to_string(version),
                     source.size() <= longest_optimised_source ? "-O1" : "-O0",
                     fast_math ? "-cl-fast-relaxed-math" : "-ffp-contract=on",
                     "-fstrict-aliasing",
                     "-fPIC",
                     "-Werror=unknown-attributes",
                     "-fsanitize=alignment",
                     "-fsanitize-trap=alignment",
                     "-c",
                     "program_source",
                     "-o",
                     "kernel.o"};
  std::string options;
  for (const std::string& word : compile) options += word + ' ';
  // The folder's path stays out of the key, so that all checkouts share the cache.
  compile.push_back("-I" STAND_IN_INCLUDE_DIR);
  const std::string header = read_file(STAND_IN_INCLUDE_DIR "/metal_stdlib");
  const weft::runtime::DiskCache cache;
  const weft::runtime::DiskCache::Key key = {"metal stand-in", options, header, source};

  std::string name = fs::temp_directory_path() / "metal-stand-in-XXXXXX";
  require(mkdtemp(name.data()) != nullptr, "cannot create ", name);
  const fs::path folder = name, library = folder / "kernel.so";
  bool is_built = true;
  if (const std::optional<std::string> cached = cache.load(key)) {
    std::ofstream(library, std::ios::binary) << *cached;
  } else {
    std::ofstream(folder / "program_source") << source;
    is_built = succeeds(compile, folder) &&
               succeeds({"ld", "-shared", "-s", "-z", "noseparate-code", "kernel.o", "-o", "kernel.so"}, folder);
    if (is_built) cache.store(key, read_file(library));
  }
  export_own_symbols();
  void* const code = is_built ? dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (code == nullptr) log = is_built ? dlerror() : read_file(folder / "log");
  fs::remove_all(folder);
  return code;
}

}  // namespace stand_in
