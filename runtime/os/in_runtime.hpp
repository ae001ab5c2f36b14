// Tells the program's own allocations from those of the runtime and its drivers, which must never come from unified
// memory: growing it calls a driver, and a kernel's pages should hold only the program's data.
#pragma once

namespace weft::runtime {

/// Marks a scope in which this thread runs the runtime's or a driver's code.
class InRuntime {
 public:
  InRuntime() { ++depth_; }
  InRuntime(const InRuntime&) = delete;
  InRuntime& operator=(const InRuntime&) = delete;
  ~InRuntime() { --depth_; }

  static bool is_active() { return depth_ != 0; }
  /// Marks the rest of this thread's life.
  static void stay() { ++depth_; }

 private:
  static constinit inline thread_local unsigned depth_ = 0;
};

}  // namespace weft::runtime
