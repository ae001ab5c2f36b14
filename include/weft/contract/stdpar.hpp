// What the standard's parallel algorithms need from the runtime under `--weft-stdpar`.
#pragma once

#include <weft/contract/abi.hpp>

#pragma GCC visibility push(default)
namespace weft::detail::abi {

/// What an algorithm does with each element.
enum class work : std::uint8_t {
  light,      ///< a few operations on the elements themselves
  scattered,  ///< a few operations on whatever memory its function refers to
  sorting,
  looping,  ///< its function has a loop, and so may take any time
};

struct standard_call {
  const char* name;
  std::size_t count;
  abi::work work;
  const void* captures;  ///< the iterators and functions
  std::size_t capture_bytes;
};

struct placement {
  queue* queues[2];       ///< those to try in turn, either of which may be null
  queue* device;          ///< the one whose refusal deserves a remark
  const char* objection;  ///< why the device is not among them, if that deserves one
};

/// Says whether a call is so small that the calling thread should run it. This is much quicker than `place`.
bool stays_on_this_thread(const standard_call* call) noexcept;
placement place(const standard_call* call) noexcept;

/// Divides the indices of a loop that has no kernel among the host's cores, and returns when all have finished. Returns
/// false and does nothing if the loop is too small for that.
bool run_on_cores(std::size_t count, work kind, void (*run)(const void* body, std::size_t first, std::size_t last),
                  const void* body) noexcept;

/// Waits for the calling thread's deferred work, unless it is in this queue.
void switch_to(queue* handle) noexcept;
/// Notes that the calling thread has submitted a call's work, which the next `settle` waits for. With `only_launches`,
/// nothing but kernels writes to the program's memory.
void defer_wait(queue* handle, const char* name, bool only_launches) noexcept;

// The compiler moves calls of `settle`, and adds calls of the other two, which wait only if the deferred work may use
// the address. They end the program if a kernel has failed.
void settle() noexcept;
void settle_for_read(const void* address) noexcept;
void settle_for_write(const void* address) noexcept;

void remark_on_host(const char* name, const char* why) noexcept;
/// Ends the program, as the standard does when an exception leaves a parallel algorithm.
[[noreturn]] void abandon(const char* name, const char* why) noexcept;

}  // namespace weft::detail::abi
#pragma GCC visibility pop
