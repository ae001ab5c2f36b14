// Keeps drivers working until the program's static destructors and exit handlers have run.
//
// `exit` runs handlers newest first. A driver is loaded late, so it would shut down before any older static could
// read a buffer. With glibc the runtime therefore defines `__cxa_atexit`, holds back what drivers register, and passes
// all else on. Drivers then end as if the program had been linked with them. That takes a runtime that precedes the C
// library in the search for symbols; one that is loaded later leaves the order as it is.
#pragma once

#include "runtime/os/float_environment.hpp"

namespace weft::runtime {

/// Surrounds the calls in which a driver may load libraries, start threads or compile. A library that registers an exit
/// handler on this thread meanwhile counts as a driver's from then on.
class DriverSetup {
 public:
  DriverSetup();
  ~DriverSetup();

 private:
  DefaultFloatEnvironment environment_;
};

/// Calls `handler` at exit, before the handlers that drivers have registered so far. `is_shared` says that the program
/// had loaded the driver itself, so that its handlers may not have been held back.
void before_driver_shutdown(bool is_shared, void (*handler)());

/// Runs the handlers that were held back: the back ends', and then the drivers', each newest first.
void shut_down_drivers();

}  // namespace weft::runtime
