// The waits that the standard's parallel algorithms put off until the program needs their results.
#include "runtime/api/entry_points.hpp"
#include "runtime/launch/host_copies.hpp"

#include <weft/contract/stdpar.hpp>

#include <cstdio>

namespace weft::detail::abi {
namespace {

thread_local struct {
  queue* handle = nullptr;
  const char* name = "";
} deferred;

runtime::Location locate(const void* address) {
  return from(deferred.handle).device().locate(runtime::address_of(address));
}

}  // namespace

void defer_wait(queue* handle, const char* name, bool only_launches) noexcept {
  deferred = {handle, name};
  runtime::may_be_writing_small_blocks |= !only_launches;
  if (from(handle).device().shares_host_memory()) settle();
}

void settle() noexcept {
  if (deferred.handle == nullptr) return;
  runtime::may_be_writing_small_blocks = false;
  if (const status failed = wait(std::exchange(deferred.handle, nullptr))) abandon(deferred.name, failed->message);
}

void switch_to(queue* handle) noexcept {
  if (handle != deferred.handle) settle();
}

// The small blocks hold the objects that describe a program's arrays, which it reads between any two calls.
void settle_for_read(const void* address) noexcept {
  if (deferred.handle == nullptr) return;
  const runtime::Location location = locate(address);
  if (location.kind == runtime::Location::Kind::outside) return;
  if (runtime::may_be_writing_small_blocks || !is_small_block(location)) settle();
}

void settle_for_write(const void* address) noexcept {
  if (deferred.handle != nullptr && locate(address).kind != runtime::Location::Kind::outside) settle();
}

void abandon(const char* name, const char* why) noexcept {
  std::fprintf(stderr, "weft: std::%s has failed on the device: %s\n", name, why);
  std::terminate();
}

}  // namespace weft::detail::abi
