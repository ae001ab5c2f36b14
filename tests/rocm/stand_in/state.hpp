// A strict stand-in for HIP's library, for tests alone. It is no GPU: an interpreter runs the code objects.
//
// It checks each call as HIP's source does, and ends the process where HIP would refuse one or silently
// go wrong. So does a fault that the interpreter finds in a kernel.
//
//   WEFT_STAND_IN_CHIPS    its devices, between commas
//   WEFT_STAND_IN_VERSION  what hipRuntimeGetVersion gives
//   WEFT_STAND_IN_FAULT    if set, waiting for a stream reports a bad address
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/backends/rocm/driver.hpp"
#include "runtime/core/command_list.hpp"
#include "runtime/core/message.hpp"
#include "tests/rocm/interpreter/memory.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>

#define WEFT_DECLARE_HIP(member, symbol, Returned, ...) \
  extern "C" [[gnu::visibility("default")]] Returned symbol(__VA_ARGS__);  // NOLINT(bugprone-macro-parentheses)

namespace weft::runtime::rocm {

WEFT_HIP_FUNCTIONS(WEFT_DECLARE_HIP)

template <class... Parts> void require(bool holds, const Parts&... complaint) {
  if (holds) return;
  std::fprintf(stderr, "HIP stand-in: %s\n", concat(complaint...).c_str());
  std::abort();
}

inline constexpr std::uint32_t shared_bytes_per_block = 64 << 10;

/// The calling thread's.
int current_device();
/// Without its features.
std::string current_chip();
int runtime_version();
bool is_pinned(Address start, std::size_t bytes);
/// The allocation of any device or of the host that holds an address.
weft_test::amd::Region region_at(Address address);
/// It has the memory, and the threads that copy and interpret.
backend::Device& processor();

/// The objects of one kind that exist. Each has the `device` that it belongs to.
template <class Object> class Handles {
 public:
  explicit Handles(const char* kind) : kind_(kind) {}

  Object* add(Object object) {
    auto owned = std::make_unique<Object>(std::move(object));
    const std::lock_guard lock(mutex_);
    return (objects_[owned.get()] = std::move(owned)).get();
  }

  Object& on_any_device(const void* handle) {
    const std::lock_guard lock(mutex_);
    require(objects_.contains(handle), "there is no such ", kind_);
    return *objects_[handle];
  }

  Object& operator[](const void* handle) {
    Object& object = on_any_device(handle);
    require(object.device == current_device(), "the ", kind_, " is not of the current device");
    return object;
  }

  template <class Visit> void for_each_of_current_device(const Visit& visit) {
    const std::lock_guard lock(mutex_);
    for (const auto& [handle, object] : objects_)
      if (object->device == current_device()) visit(*object);
  }

  void remove(const void* handle) {
    (*this)[handle];
    std::unique_lock lock(mutex_);
    const auto removed = objects_.extract(handle);
    lock.unlock();
  }

 private:
  const char* kind_;
  std::mutex mutex_;
  std::map<const void*, std::unique_ptr<Object>> objects_;
};

struct OpaqueStream {
  int device;
  std::unique_ptr<backend::Stream> work;
  std::unique_ptr<CommandList> captured = nullptr;  ///< takes the work meanwhile
};

backend::Stream& work_of(StreamHandle stream);

}  // namespace weft::runtime::rocm
