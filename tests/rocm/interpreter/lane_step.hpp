// One operation on all active lanes, with the fields of registers that it reads and writes.
#pragma once

#include "tests/rocm/interpreter/operations.hpp"

namespace weft_test::amd {

/// A bit field of a 32-bit register.
struct Field {
  u32 shift = 0, width = 32;
};

struct Source {
  Operand operand;  ///< a constant has its final bits
  Type type;
  Field field = {};
  bool widens_half = false;
};

struct Destination {
  /// What becomes of the bits outside the field.
  enum class Rest : u8 { zeroed, kept, sign_extended };

  Operand operand = {};
  Field field = {};
  Rest rest = Rest::zeroed;
};

struct LaneStep {
  static constexpr std::size_t max_sources = 4;

  /// These are apart since the two steps of one instruction both read before either writes.
  void compute(const Wave& wave, Output& output) const;
  void store(Wave& wave, const Output& output) const;

  const Operation* operation = nullptr;
  std::vector<Source> sources;
  Destination destination;
  std::vector<Operand> flag_destinations;
  bool clamps = false;  ///< a real, to between 0 and 1
};

}  // namespace weft_test::amd
