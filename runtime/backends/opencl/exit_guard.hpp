// Finishes a software driver's work before the process destroys its statics.
//
// PoCL compiles a kernel on its own threads just before the kernel runs. LLVM's statics are therefore constructed after
// the program's, and `exit` would destroy them while the compiler runs, before a static queue could wait.
#pragma once

#include "runtime/backends/opencl/api.hpp"

namespace weft::runtime::opencl {

class ExitGuard {
 public:
  /// `api` and `queue` must outlive the guard.
  ExitGuard(const Api& api, cl_command_queue queue);
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

  /// Enables the guards. They act only if the main thread has created one or has called this.
  static void arm();

  void finish() const { api_.clFinish(queue_); }

 private:
  const Api& api_;
  cl_command_queue queue_;
};

}  // namespace weft::runtime::opencl
