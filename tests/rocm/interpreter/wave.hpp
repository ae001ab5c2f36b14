// A wave's registers, and the instructions that work on them.
#pragma once

#include "tests/rocm/interpreter/memory.hpp"
#include "tests/rocm/interpreter/waits.hpp"

#include <bit>

namespace weft_test::amd {

inline constexpr u32 max_lanes = 64;

/// One vector register.
struct alignas(64) Row : std::array<u32, max_lanes> {};

/// The last word of the descriptor through which buffer instructions reach a thread's own memory.
inline constexpr u32 private_descriptor_mark = 0x00ea4fac;

struct Wave {
  enum class State : u8 { running, yielding, at_barrier, ended };

  u64 pair(u32 first) const { return s[first] | u64{s[first + 1]} << 32; }
  /// A bit for each lane.
  u64 mask(u32 first) const { return size == 64 ? pair(first) : s[first]; }
  void set_mask(u32 first, u64 bits) {
    s[first] = bits;
    if (size == 64) s[first + 1] = bits >> 32;
  }
  u64 active() const { return mask(exec); }

  u64 read(const Operand& operand, Type type) const {
    if (operand.kind == Operand::scalar) return type.bits == 64 ? pair(operand.first) : s[operand.first];
    return operand.kind == Operand::condition_code ? u64{scc} : operand.bits_as(type);
  }

  void write(const Operand& scalar, u64 value) {
    for (u32 word = 0; word < scalar.count; ++word) s[scalar.first + word] = value >> 32 * word;
  }

  template <class Visit> void for_each_active_lane(const Visit& visit) const {
    for (u64 left = active(); left != 0; left &= left - 1) visit(static_cast<u32>(std::countr_zero(left)));
  }

  u32 size = 0;
  State state = State::running;
  u64 pc = 0;  ///< of the next instruction
  std::array<u32, scalar_count> s = {};
  bool scc = false;
  std::vector<Row> v;
  /// What CDNA's indexing mode adds to the number of a vector instruction's first source, and of its destination.
  u32 source_index = 0, destination_index = 0;
  Waits waits;

  Memory* memory = nullptr;
  u32 private_bytes = 0;  ///< of each lane
  std::vector<u8> private_memory;
};

struct Instruction {
  std::function<void(Wave&)> run;
  /// No load may still be on its way to these.
  std::vector<Operand> registers = {};
  /// That of a load which is ordered behind earlier ones of its counter, and so may overwrite their results.
  Operand loaded = {};
  std::string text = {};
  u32 bytes = 0;
};

// Each takes the modifiers that it understands, and throws if it does not know the instruction.
/// Gives one with no `run` for an instruction of another unit.
Instruction decode_control(Assembly& assembly, const Chip& chip);
Instruction decode_scalar(Assembly& assembly);
/// RDNA may issue two at once.
Instruction decode_vector(std::span<Assembly> parts, const Chip& chip);
Instruction decode_across_lanes(Assembly& assembly);
Instruction decode_matrix(Assembly& assembly, const Chip& chip);
Instruction decode_memory(Assembly& assembly, const Chip& chip);

}  // namespace weft_test::amd
