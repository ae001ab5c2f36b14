// Finishes a software driver's work before the process destroys its statics.
//
// PoCL compiles a kernel on its own threads when the kernel's turn comes. That makes LLVM's statics after
// the program's, so `exit` would destroy them under the compiler, before a static queue could wait.
#pragma once

#include "runtime/backends/opencl/api.hpp"

namespace weft::runtime::opencl {

class ExitGuard {
 public:
  /// Both arguments outlive it.
  ExitGuard(const Api& api, cl_command_queue queue);
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard();

  /// Guards act only if the main thread has made one, or called this.
  static void arm();

  void finish() const { api_.clFinish(queue_); }

 private:
  const Api& api_;
  cl_command_queue queue_;
};

}  // namespace weft::runtime::opencl
