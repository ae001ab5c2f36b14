// Builds the `image::HostObject`s through which the runtime finds the host's variables that a kernel reads.
#pragma once

#include "compiler/ir/host_variables.hpp"

namespace weft::compiler {

/// The descriptors of one kernel.
class ObjectDescriptors {
 public:
  ObjectDescriptors(Module& host, ArrayRef<HostVariable> variables) : host_(host), variables_(variables) {}

  /// Returns the descriptor of one of the kernel's variables. It has no value until `finish`.
  GlobalVariable* add(GlobalValue& variable, std::uint64_t bytes, bool is_constant);
  void finish();

 private:
  struct Object {
    GlobalVariable* descriptor;
    std::uint64_t bytes;
    bool is_constant;
  };

  Constant* describe(GlobalValue& variable, Object object, ArrayRef<GlobalValue*> named_by_kernel);
  Constant* initialised_flag(GlobalValue& variable);

  Module& host_;
  ArrayRef<HostVariable> variables_;
  MapVector<GlobalValue*, Object> objects_;
};

/// Defines a constant array that only this file sees. Returns a null pointer if there are no items.
Constant* private_array(Module& host, ArrayRef<Constant*> items, const Twine& name);

}  // namespace weft::compiler
