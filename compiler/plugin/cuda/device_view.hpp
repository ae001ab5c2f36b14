// Lets kernels see a CUDA file as it is with `__CUDA_ARCH__` defined, and the host as it is without.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// While it exists, each of the host's functions has the body that the second parse gave it. Symbols stay the same, so
/// addresses, variables and the link step work as in any other file.
class DeviceView {
 public:
  /// Does nothing if `bitcode` is empty.
  DeviceView(Module& host, StringRef bitcode);
  DeviceView(const DeviceView&) = delete;
  DeviceView& operator=(const DeviceView&) = delete;
  ~DeviceView();

  /// Names functions that have got a new body since, which is to stay.
  void keep(ArrayRef<Function*> functions) { kept_.insert_range(functions); }

 private:
  struct Swapped {
    WeakVH function, other_body;
  };

  Module& host_;
  SmallVector<Swapped> swapped_;
  SmallPtrSet<const Value*, 8> kept_;
};

}  // namespace weft::compiler
