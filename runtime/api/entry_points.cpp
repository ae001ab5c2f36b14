#include "runtime/api/entry_points.hpp"

#include "runtime/core/leaked.hpp"

#include <pthread.h>
#include <cstdio>

namespace weft::runtime::entry_points {
namespace {

// These have no destructors, so they stay usable while static destructors run.
thread_local detail::abi::failure latest;
thread_local char text[8192];

}  // namespace

bool forked = false;

DeviceList& device_list() {
  struct ForkWatch {
    ForkWatch() {
      pthread_atfork(nullptr, nullptr, [] { forked = true; });
    }
  };
  leaked<ForkWatch>();
  return leaked<DeviceList>();
}

detail::abi::status report(errc code, const char* message) {
  std::snprintf(text, sizeof text, "%s", message);
  latest = {code, text};
  return &latest;
}

const char* latest_failure() { return text; }

}  // namespace weft::runtime::entry_points
