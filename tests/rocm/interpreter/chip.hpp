// An interpreter of AMD's machine code, for tests alone. Its instructions follow the pseudocode of AMD's guides to the
// CDNA and RDNA instruction sets, and its start-up follows LLVM's guide to AMDGPU. This file has how chips differ.
#pragma once

#include "contract/programs/rocm.hpp"
#include "runtime/core/message.hpp"

#include <sstream>
#include <stdexcept>
#include <string>

namespace weft_test::amd {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

/// What hardware would get wrong or be stopped by, or what the interpreter does not know.
class Fault : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Fault(const char* first, const Parts&... rest) : runtime_error(weft::runtime::concat(first, rest...)) {}
};

inline std::string hexadecimal(u64 number) { return (std::ostringstream() << "0x" << std::hex << number).str(); }

[[noreturn]] inline void unknown() { throw Fault("the interpreter does not know this instruction"); }

struct Chip {
  explicit Chip(std::string chip) : name(std::move(chip)), version(weft::image::rocm_version(name)) {}

  /// 9 for CDNA, and 10 to 12 for RDNA 1 to 4.
  u32 generation() const { return version / 100; }
  /// CDNA 2 and later, whose accumulators share the vector registers' file.
  bool has_one_vector_file() const { return name == "gfx90a" || (version >= 940 && version < 1000); }
  bool packs_thread_ids() const { return has_one_vector_file() || generation() >= 11; }
  /// Or else only those that PCI Express carries work there.
  bool has_all_atomics_on_fine_grained_memory() const {
    return (version >= 940 && version < 1000) || generation() >= 12;
  }

  std::string name;
  u32 version;
};

constexpr u64 low_bits(u64 value, unsigned count) { return count >= 64 ? value : value & ((u64{1} << count) - 1); }

constexpr i64 sign_extended(u64 value, unsigned count) {
  return count == 0    ? 0
         : count >= 64 ? static_cast<i64>(value)
                       : static_cast<i64>(value << (64 - count)) >> (64 - count);
}

}  // namespace weft_test::amd
