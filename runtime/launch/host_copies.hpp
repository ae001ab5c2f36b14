// The copies through which a kernel with `image::HostAccess` reaches the launching thread's stack and the program's
// constants.
#pragma once

#include "runtime/core/queue.hpp"
#include "runtime/os/thread_stack.hpp"

#include <optional>
#include <vector>

namespace weft::runtime {

/// Whether the host can follow an address, which is in no buffer of `asker`.
bool is_host_memory(Address address, const Device& asker);

/// Follows "points" in an error.
inline constexpr const char* unreachable_host_memory =
    "to host memory that is neither on the heap nor on the calling thread's stack, such as a global variable or a "
    "mapped file";

inline bool is_small_block(const Location& location) { return location.bytes_before + location.bytes_left < 32 << 10; }

/// Set when the calling thread launches a kernel that may write to a small block of unified memory, and does not wait.
extern thread_local bool may_be_writing_small_blocks;

/// Gives one launch its copies. It must live until `finish`, if the launch is submitted.
class HostCopies {
 public:
  /// Fills in the redirected slots and the windows of `block`, whose other arguments are complete. `image` is among the
  /// constants of the program or library that holds the kernel.
  HostCopies(const image::Kernel& kernel, const void* image, Queue& queue, std::byte* block);
  HostCopies(const HostCopies&) = delete;
  HostCopies& operator=(const HostCopies&) = delete;
  ~HostCopies() = default;

  /// Looks at the variant that is about to be submitted, and throws if a graph would outlive what it uses.
  void check(const image::Variant& variant);
  /// If the submitted kernel uses the stack itself or may write to its copy, waits for the kernel, and puts what it
  /// wrote on the stack.
  void finish();

 private:
  struct Deallocate {
    void operator()(void* buffer) const { device->memory().deallocate(address_of(buffer)); }
    Device* device;
  };

  Address read(std::uint32_t offset) const;
  /// Returns the pointer's value at the launch, unless the path to it leaves the stack.
  std::optional<Address> follow(const image::HostPointer& pointer) const;
  Address redirect(Address address, bool is_written);
  void fill_windows(const void* image);
  void refuse_if_unreachable(Address address) const;
  /// Returns the address in the copy of the stack, which the first call makes.
  Address in_stack_copy(Address address);

  const image::Kernel& kernel_;
  Queue& queue_;
  std::byte* const block_;
  os::StackRange stack_;
  image::HostWindows::Window constants_ = {};
  std::vector<std::uint64_t> snapshot_;
  std::unique_ptr<void, Deallocate> copy_;
  bool may_write_stack_ = false, uses_stack_itself_ = false;
};

}  // namespace weft::runtime
