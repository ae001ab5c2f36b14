// What a Metal kernel takes, and what its body declares first.
#pragma once

#include "compiler/emit/c_family/prelude.hpp"
#include "compiler/emit/c_family/printer.hpp"
#include "compiler/ir/shared_memory.hpp"
#include "contract/programs/metal.hpp"

namespace weft::compiler {

/// Buffers come in the order of `MetalProgram::Buffer::Kind`, and within a kind by their pointer's
/// offset. Then come threadgroup memory, and the built-ins that the kernel uses.
///
/// A kernel that reaches some buffer by its address finds every pointer's buffer in the table of
/// ranges: Metal would assume that a bound buffer is not reached in any other way.
class MetalInterface {
 public:
  /// The most pointers that get a binding. Five indices are reserved for buffers that are not arguments, and the
  /// table of textures takes the place of one pointer.
  static constexpr std::size_t max_bound_pointers = image::MetalProgram::max_buffers - 5;
  static constexpr StringLiteral constants_parameter = "constant uchar* constants";

  /// Fills in what `program` says of its parameters.
  MetalInterface(Module& module, Prelude& prelude, image::MetalProgram& program);

  bool is_constant(const Value* object) const { return in_constant_space_.contains(object); }

  Names names;
  std::string types, locals;
  SmallVector<std::string> parameters;
  std::uint64_t static_shared_bytes = 0;
  bool has_constants = false;

 private:
  using Kind = image::MetalProgram::Buffer::Kind;

  struct Input {
    Kind kind;
    std::uint32_t offset;
    Value* object;
  };

  void bind(const Input& input, const Twine& declaration);
  void pass(const Input& input, bool through_table, std::uint64_t argument_bytes);
  void pass_pointer(const Input& input, bool through_table);
  void pass_block(const Input& input, StringRef type, std::uint64_t bytes, const std::string& name);
  void declare_shared(Value& object);
  void add_builtins(Function& entry);

  Prelude& prelude_;
  image::MetalProgram& program_;
  SmallPtrSet<const Value*, 4> in_constant_space_;
  SmallVector<std::uint32_t> written_;  ///< the offsets of the bound pointers so far that are written
  unsigned shared_count_ = 0;
};

}  // namespace weft::compiler
