#include "runtime/os/thread_stack.hpp"

#include <pthread.h>

namespace weft::runtime::os {
namespace {

StackRange whole_stack() {
#ifdef __APPLE__
  const Address end = address_of(pthread_get_stackaddr_np(pthread_self()));
  return {end - pthread_get_stacksize_np(pthread_self()), end};
#else
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* start = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  return {address_of(start), address_of(start) + bytes};
#endif
}

}  // namespace

[[gnu::noinline]] StackRange live_stack() {
  thread_local const StackRange whole = whole_stack();
  const Address here = address_of(__builtin_frame_address(0));
  return whole.contains(here) ? StackRange{here, whole.end} : StackRange();
}

}  // namespace weft::runtime::os
