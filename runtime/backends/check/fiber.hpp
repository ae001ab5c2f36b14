// A stack that code can leave and come back to. Unlike <ucontext.h>, a switch makes no system call.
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
  /// A hash of the frames that are older than `frame`.
  std::size_t hash_from(Address frame) const {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(frame), address_of(top_) - frame});
  }

  /// Abandons what it was running. The next `resume` calls `body`, which must not return.
  void start(void (*body)());
  /// Runs it until it calls `suspend`.
  void resume();
  void suspend();

 private:
  os::Pages stack_;
  std::byte* top_;
  void *own_ = nullptr, *resumers_ = nullptr;  ///< the stack pointer of the side that is not running
};

}  // namespace weft::runtime::check
