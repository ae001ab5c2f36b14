// One instruction, as LLVM's disassembler spells it.
#pragma once

#include "tests/rocm/interpreter/chip.hpp"

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace weft_test::amd {

/// The scalar registers that have names, and how many there are in all.
inline constexpr u32 flat_scratch = 102, vcc = 106, first_trap_register = 108, m0 = 124, exec = 126, scalar_count = 128;

/// Where flat addresses lead to the group's shared memory, and to the thread's own.
inline constexpr u64 shared_aperture = u64{1} << 48, private_aperture = u64{2} << 48;

/// How an instruction reads or writes a value.
struct Type {
  enum Kind : u8 { unsigned_integer, signed_integer, real, mask, lane_number };

  u8 bits = 32;
  Kind kind = unsigned_integer;
};

struct Operand {
  enum Kind : u8 { none, scalar, vector, condition_code, integer, literal, real };
  enum Half : u8 { whole, low, high };

  /// Returns a constant's bits, which depend on the type.
  u64 bits_as(Type type) const;

  Kind kind = none;
  u32 first = 0, count = 0;  ///< registers
  Half half = whole;
  bool is_negated = false, is_absolute = false, is_sign_extended = false;
  u64 value = 0;  ///< a real is a double's bits
};

/// How a kernel's descriptor divides the vector registers.
struct VectorFile {
  u32 count, first_accumulator;
};

class Assembly {
 public:
  Assembly(std::string_view text, VectorFile file);

  /// Removes a modifier and gives its value, which is empty for a flag. One that nothing takes stops the interpreter.
  std::optional<std::string> take(const std::string& modifier);
  u64 take_number(const std::string& modifier);
  /// For one such as `op_sel:[0,1]`, with the first in the lowest bit.
  u32 take_bits(const std::string& modifier, u32 otherwise = 0);
  bool has_modifiers() const { return !modifiers_.empty(); }
  void drop_modifiers() { modifiers_.clear(); }

  std::string name;
  std::vector<Operand> operands;

 private:
  std::map<std::string, std::string> modifiers_;
};

/// Not for several threads at once.
class Disassembler {
 public:
  explicit Disassembler(const Chip& chip);

  /// The text of the first instruction, and its size. Throws if there is none.
  std::pair<std::string, u32> read(std::span<const u8> code) const;

 private:
  std::unique_ptr<void, void (*)(void*)> context_;
};

bool remove_prefix(std::string& text, std::string_view prefix);
bool remove_suffix(std::string& text, std::string_view suffix);
bool remove_part(std::string& text, std::string_view part);

}  // namespace weft_test::amd
