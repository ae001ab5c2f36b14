// Puts SPIR-V instructions into the sections of a module, and shares its types and constants.
#pragma once

#include "compiler/llvm.hpp"

#include <spirv/unified1/spirv.hpp>

namespace weft::compiler {

class Assembler {
 public:
  using Id = std::uint32_t;
  using Words = SmallVector<std::uint32_t, 8>;

  /// The sections of a SPIR-V module, in the order that the specification requires.
  enum Section : std::uint8_t {
    capabilities,
    extensions,
    imports,
    memory_model,
    entry_points,
    annotations,
    globals,
    code,
    section_count
  };

  Id fresh() { return next_++; }
  void add(Section section, std::uint32_t op, ArrayRef<std::uint32_t> operands = {});
  /// Adds an instruction that has a result, and returns its id. `type` is 0 for one without a result type, such as a
  /// type declaration.
  Id define(Section section, std::uint32_t op, Id type, ArrayRef<std::uint32_t> operands = {});
  /// Adds an instruction with a result to the `code` section, and returns its id.
  Id compute(std::uint32_t op, Id type, ArrayRef<std::uint32_t> operands) { return define(code, op, type, operands); }
  /// Returns the id of a type or constant in the `globals` section. Equal instructions are added only once.
  Id shared(std::uint32_t op, Id type, ArrayRef<std::uint32_t> operands = {});

  void require(std::uint32_t capability, StringRef extension = "");
  void decorate(Id id, spv::Decoration decoration, ArrayRef<std::uint32_t> operands = {});

  Id type(Type* type);
  Id uint_type(unsigned bits = 32) { return shared(spv::OpTypeInt, 0, {bits, 0}); }
  Id vector_type(Id lane, unsigned count) { return shared(spv::OpTypeVector, 0, {lane, count}); }
  Id pointer_type(spv::StorageClass storage, Id pointee) { return shared(spv::OpTypePointer, 0, {storage, pointee}); }
  Id number(std::uint32_t value) { return shared(spv::OpConstant, uint_type(), {value}); }
  Id constant(const Constant& value);

  static Words text(StringRef string);
  std::string finish() const;

 private:
  Id next_ = 1;
  std::vector<std::uint32_t> sections_[section_count];
  std::map<Words, Id> shared_;
  std::set<std::uint32_t> required_;
  std::set<std::string> extensions_;
};

}  // namespace weft::compiler
