// Follows one address through a kernel's values and local memory, and lists what the kernel does with it.
#pragma once

#include "compiler/analysis/points_to.hpp"

namespace weft::compiler {

struct AddressUses {
  using Offsets = PointsTo::Offsets;
  /// An operand that holds the address, moved by some offset.
  struct Operand {
    Use* use;
    Offsets offsets;
    bool is_certain;  ///< false if it came out of memory in which other values may have taken its place

    Instruction& user() const { return *cast<Instruction>(use->getUser()); }
  };

  std::vector<Operand> reads, writes;
  std::vector<Operand> comparisons;             ///< and subtractions of two addresses
  std::vector<Instruction*> stores_to_buffers;  ///< only those that are certain
  bool may_be_in_buffer = false, may_be_on_heap = false;
  bool is_only_offset = true;  ///< every use is a read, at an offset from the address itself
};

class AddressTracer {
 public:
  explicit AddressTracer(Function& entry);

  const PointsTo& points_to() const { return points_to_; }

  /// Follows a value. Constant expressions that use it must have become instructions.
  AddressUses uses_of(Value& address) const;
  /// Follows the addresses among the bytes that `copy` copies.
  AddressUses uses_of_copied(MemTransferInst& copy) const;

 private:
  class Trace;

  PointsTo points_to_;
  bool has_heap_ = false, has_spilling_stack_ = false;
  /// For each object, the copies from it and the loads from it that are wide enough for an address.
  DenseMap<const Value*, SmallVector<Instruction*>> readers_;
};

bool can_hold_address(const Type* type);

/// Whether `value` is the difference of two addresses, and so an index.
bool is_pointer_difference(const Value* value);

}  // namespace weft::compiler
