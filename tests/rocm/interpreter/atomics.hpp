// What atomic instructions do to a word or two of memory.
#pragma once

#include "tests/rocm/interpreter/chip.hpp"

namespace weft_test::amd {

struct Atomic {
  /// Takes what follows "atomic_" or "ds_" in the name. Throws if it knows none such.
  static Atomic named(std::string name);

  /// Gives the old value. Only a compare-and-swap uses `expected`.
  u64 apply(u8* place, u64 data, u64 expected) const;

  u64 (*update)(u64 old, u64 data, u64 expected);
  u32 bytes;
  bool compares;
  bool is_carried_by_pci_express;
};

}  // namespace weft_test::amd
