// Keeps drivers working until the program's static destructors and exit handlers have run.
//
// `exit` runs the newest handlers first. A driver is loaded late, so it would shut down before an older static object
// could read a buffer. With glibc the runtime therefore interposes `__cxa_atexit`: it defers the handlers that drivers
// register, and forwards all others. Drivers then shut down as if the program had been linked with them. This works
// only if the runtime precedes the C library in symbol lookup; a runtime that is loaded later leaves the order
// unchanged.
#pragma once

#include "runtime/os/float_environment.hpp"

namespace weft::runtime {

/// Marks a scope in which a driver may load libraries, start threads or compile. Any library that registers an exit
/// handler on this thread during the scope counts as part of a driver from then on.
class DriverSetup {
 public:
  DriverSetup();
  ~DriverSetup();

 private:
  DefaultFloatEnvironment environment_;
};

/// Calls `handler` at exit, before the handlers that drivers have registered so far. `is_shared` means that the program
/// loaded the driver itself, so that the driver's handlers may not have been deferred.
void before_driver_shutdown(bool is_shared, void (*handler)());

/// Makes `exit` skip the drivers' deferred handlers, which would unmap memory that the program may use until it ends.
void keep_drivers_at_exit();
/// Ends a forked child that is exiting, if its parent kept the drivers. Their destructors would wait for threads that
/// the child lacks, and NVIDIA's then crashes.
void end_child_before_drivers();

/// Runs the deferred exit handlers: first the back ends', then the drivers', each newest first.
void shut_down_drivers();

}  // namespace weft::runtime
