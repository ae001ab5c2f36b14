#include "runtime/backends/check/debugger.hpp"

#include <cstring>
#include <mutex>

namespace {

// The layouts and names are those of "JIT Interface" in gdb's manual.
struct CodeEntry {
  CodeEntry *next, *previous;
  const char* file;
  std::uint64_t bytes;
};

constexpr std::uint32_t registering = 1;

}  // namespace

// The JIT symbols are weak, since a program with the static runtime may also contain another JIT's.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

struct JitDescriptor {
  std::uint32_t version, action;
  void *relevant, *first;
};

[[gnu::weak, gnu::visibility("default")]] JitDescriptor __jit_debug_descriptor = {1, 0, nullptr, nullptr};

[[gnu::weak, gnu::noinline, gnu::visibility("default")]] void __jit_debug_register_code() {
  asm volatile("" ::: "memory");
}

[[gnu::noinline]] void weft_check_finding(const char* message) { asm volatile("" : : "r"(message) : "memory"); }
}
// NOLINTEND(bugprone-reserved-identifier)

namespace weft::runtime::check {

void describe_to_debuggers(image::CheckProgram& program, Address code) {
  std::string& file = program.debug_file;
  if (file.empty()) return;
  for (const std::uint32_t offset : program.debug_fixups) {
    std::uint64_t word = 0;
    std::memcpy(&word, &file[offset], sizeof word);
    word += code;
    std::memcpy(&file[offset], &word, sizeof word);
  }
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  JitDescriptor& list = __jit_debug_descriptor;
  auto* const entry = new CodeEntry{static_cast<CodeEntry*>(list.first), nullptr, file.data(), file.size()};
  if (entry->next != nullptr) entry->next->previous = entry;
  list.first = list.relevant = entry;
  list.action = registering;
  __jit_debug_register_code();
}

}  // namespace weft::runtime::check
