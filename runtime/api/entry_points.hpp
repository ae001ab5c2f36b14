// Helpers for the library's entry points, which must not let any exception escape.
#pragma once

#include "runtime/core/device_list.hpp"
#include "runtime/core/queue.hpp"
#include "runtime/core/unseen_failures.hpp"
#include "runtime/os/in_runtime.hpp"

namespace weft::runtime::entry_points {

/// True in a process that was forked after Weft's first use. Such a child has none of its parent's threads or driver
/// state, and its locks may be held for ever.
extern bool forked;

/// Returns the process's devices. Every handle derives from this call, so it also installs the fork handler.
DeviceList& device_list();

/// Stores an error for this thread, and returns it as a status.
detail::abi::status report(errc code, const char* message);
const char* latest_failure();

template <class Call> detail::abi::status guarded(const Call& call) noexcept {
  if (forked)
    return report(errc::unsupported,
                  "Weft cannot be used in a process that was forked after its first use; fork earlier, or exec");
  const InRuntime in_runtime;
  try {
    call();
    return nullptr;
  } catch (const error& problem) {
    note_thrown(problem);
    return report(problem.code(), problem.what());
  } catch (const std::bad_alloc&) {
    return report(errc::out_of_memory, "out of host memory");
  } catch (const std::exception& problem) {
    return report(errc::unsupported, problem.what());
  }
}

/// Makes a call that cannot fail and only releases something, unless this is a forked child.
template <class Call> void unless_forked(const Call& call) noexcept {
  const InRuntime in_runtime;
  if (!forked) call();
}

inline Device& from(detail::abi::device* handle) { return *reinterpret_cast<Device*>(handle); }
inline Queue& from(detail::abi::queue* handle) { return *reinterpret_cast<Queue*>(handle); }
inline Event& from(detail::abi::event* handle) { return *reinterpret_cast<Event*>(handle); }
inline detail::abi::device* handle_of(Device* object) { return reinterpret_cast<detail::abi::device*>(object); }

/// As `guarded`, for a call that may wait for a device.
template <class Call> detail::abi::status may_block(const Call& call) noexcept {
  return guarded([&] {
    refuse_in_host_task();
    call();
  });
}

template <class Call> detail::abi::status on_queue(detail::abi::queue* handle, const Call& call) noexcept {
  return may_block([&] {
    from(handle).device().throw_if_lost();
    call(from(handle));
  });
}

}  // namespace weft::runtime::entry_points

namespace weft::detail::abi {

using namespace runtime::entry_points;
using runtime::Queue;

}  // namespace weft::detail::abi
