// The SPIR-V that works around lavapipe's bugs. It depends on the `software_driver` specialisation constant, so other
// drivers fold it away.
#pragma once

#include "compiler/targets/vulkan/assembler.hpp"
#include "compiler/targets/vulkan/interface.hpp"

namespace weft::compiler {

class LavapipeWorkarounds {
 public:
  using Id = Assembler::Id;

  LavapipeWorkarounds(Assembler& out, ShaderInterface& interface) : out_(out), interface_(interface) {}

  /// Lavapipe's quotient is wrong if it finds either operand to be a constant zero, as it may after unrolling.
  Id no_constant_zero(const Value& real, function_ref<Id(const Value*)> id_of);

  /// Lavapipe rounds the product in an `fma` if both its factors are constants.
  Id first_factor(const CallInst& multiply_add, function_ref<Id(const Value*)> id_of);

  /// Emits a subgroup barrier. Lavapipe treats any control barrier as the whole group's, and its lanes need none, so it
  /// gets only a memory barrier. The other arm folds away.
  void subgroup_barrier(Id memory);

  /// Lavapipe runs a short branch even if no lane takes it, and masks a load only if its address varies by
  /// lane. So the address gets a zero that seems to depend on the lane. For other drivers this folds away.
  Id by_lane(Id address);

 private:
  /// Chooses the number by a test that is never true, and that folds away for other drivers.
  Id hidden(const Value& real, function_ref<Id(const Value*)> id_of);

  Assembler& out_;
  ShaderInterface& interface_;
};

}  // namespace weft::compiler
