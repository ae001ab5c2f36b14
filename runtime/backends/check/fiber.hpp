// A user-level thread with its own stack. Unlike with <ucontext.h>, a context switch makes no system call.
#pragma once

#include "runtime/memory/address.hpp"
#include "runtime/os/system.hpp"

namespace weft::runtime::check {

class Fiber {
 public:
  /// Fibers with different `colour`s keep their hottest frames in different sets of the cache.
  Fiber(std::size_t stack_bytes, std::size_t colour);

  std::size_t stack_bytes() const { return stack_.get_deleter().bytes; }
  bool holds(Address address) const { return address - address_of(stack_.get()) < stack_bytes(); }
  std::size_t bytes_above(Address frame) const { return address_of(top_) - frame; }
  /// Returns a hash of the stack frames that are older than `frame`.
  std::size_t hash_from(Address frame) const {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(frame), address_of(top_) - frame});
  }

  /// Abandons whatever the fiber was running. The next `resume` calls `body`, which must not return.
  void start(void (*body)());
  /// Runs the fiber until it calls `suspend`.
  void resume();
  void suspend();

 private:
  os::Pages stack_;
  std::byte* top_;
  void *own_ = nullptr, *resumers_ = nullptr;  ///< the saved stack pointers of the fiber and its resumer
};

}  // namespace weft::runtime::check
