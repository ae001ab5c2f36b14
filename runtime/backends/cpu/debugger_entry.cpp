#include "runtime/backends/cpu/debugger_entry.hpp"

#include <cstring>
#include <mutex>
#include <utility>

// The layouts and names are those of "JIT Interface" in gdb's manual.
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
}
// NOLINTEND(bugprone-reserved-identifier)

namespace weft::runtime::cpu {
namespace {

constexpr std::uint32_t registering = 1, unregistering = 2;

/// Guards the list. It is never destroyed, since a static object may own an entry.
std::mutex& list_mutex() {
  static auto* const mutex = new std::mutex;
  return *mutex;
}

void announce(std::uint32_t action, void* link) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.relevant = link;
  __jit_debug_register_code();
}

}  // namespace

DebuggerEntry::DebuggerEntry(std::string file, std::span<const std::uint32_t> fixups, Address code)
    : file_(std::move(file)), link_{.file = file_.data(), .bytes = file_.size()} {
  for (const std::uint32_t offset : fixups) {
    std::uint64_t word = 0;
    std::memcpy(&word, &file_[offset], sizeof word);
    word += code;
    std::memcpy(&file_[offset], &word, sizeof word);
  }
  const std::lock_guard lock(list_mutex());
  link_.next = static_cast<Link*>(std::exchange(__jit_debug_descriptor.first, &link_));
  if (link_.next != nullptr) link_.next->previous = &link_;
  announce(registering, &link_);
}

DebuggerEntry::~DebuggerEntry() {
  const std::lock_guard lock(list_mutex());
  if (link_.next != nullptr) link_.next->previous = link_.previous;
  if (link_.previous != nullptr) {
    link_.previous->next = link_.next;
  } else {
    __jit_debug_descriptor.first = link_.next;
  }
  announce(unregistering, &link_);
}

}  // namespace weft::runtime::cpu
