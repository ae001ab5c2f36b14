// Whether a kernel's arguments name all the buffers that it can reach.
#pragma once

#include "compiler/llvm.hpp"

namespace weft::compiler {

/// The objects that the address may point into.
SmallVector<const Value*> objects_of(const Value* address);

/// For one of those objects.
bool may_be_buffer(const Value* object);

/// The values and objects that may hold a buffer's bytes. An index does not pass that on to its address.
class BufferTaint {
 public:
  explicit BufferTaint(Function& entry);

  bool has(const Value* value) const { return found_.contains(value); }

 private:
  bool reads_taint(const Value* address) const;
  void visit(Instruction& instruction);

  SmallPtrSet<const Value*, 32> found_, objects_;
};

/// False only if every address that it uses comes from its arguments, its context or its own objects.
bool may_follow_stored_pointers(Function& entry);

}  // namespace weft::compiler
