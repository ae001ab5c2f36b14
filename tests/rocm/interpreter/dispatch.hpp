// Runs the groups of a dispatch.
#pragma once

#include "tests/rocm/interpreter/code_object.hpp"

namespace weft_test::amd {

struct Dispatch {
  std::array<u32, 3> groups, group_size;
  u32 dynamic_shared_bytes;
  const void* arguments;  ///< as many bytes as the descriptor says
  FindRegion find_region;
};

/// Runs one group at a time, as a compute unit might. Registers, shared and private memory start as garbage.
class ComputeUnit {
 public:
  ComputeUnit(CodeObject& code, const Dispatch& dispatch);
  ComputeUnit(const ComputeUnit&) = delete;
  ComputeUnit& operator=(const ComputeUnit&) = delete;

  /// Groups are numbered with x fastest. Throws a `Fault` that names the instruction.
  void run_group(u64 number);

 private:
  Region find_region(u64 address) const;
  void start_wave(Wave& wave, u32 index, const std::array<u32, 3>& group);
  void give_scalar_registers(Wave& wave, const std::array<u32, 3>& group) const;
  void take_turn(Wave& wave);

  CodeObject& code_;
  const Dispatch& dispatch_;
  /// The arguments, and then the packet that describes the dispatch.
  std::vector<Row> constants_;
  Memory memory_;
  std::vector<Wave> waves_;
  u32 garbage_ = 0x9e37'79b9;
};

}  // namespace weft_test::amd
