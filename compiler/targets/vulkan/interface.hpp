// A shader's variables: built-ins, specialisation constants, push constants, and arrays of words.
#pragma once

#include "compiler/targets/vulkan/assembler.hpp"
#include "contract/programs/vulkan.hpp"

namespace weft::compiler {

/// Declares each of a shader's variables on first use.
class ShaderInterface {
 public:
  using Id = Assembler::Id;

  explicit ShaderInterface(Assembler& out) : out_(out) {}

  Id specialised(image::VulkanConstant constant);
  Id is_set(image::VulkanConstant flag);
  /// Loads a built-in; one axis of it, if it is a vector.
  Id built_in(spv::BuiltIn which, std::optional<unsigned> axis = std::nullopt);

  /// Declares a private variable. It must be called at the start of the variable's function.
  void declare_variable(const AllocaInst& variable);
  /// Points to word number `index` of an object, or with `four_words` to that group of four.
  Id element(const Value& object, Id index, bool four_words);
  unsigned element_bytes(const Value& object) const;
  Id word_type(const Value& object);
  /// Points to a value of `type` in a buffer.
  Id in_buffer(Id address, Type* type, bool read_only);

  /// Returns the variable of one of the arrays of textures, with elements of this type.
  Id texture_array(image::VulkanTextureBinding binding, Id element);

  void declare_entry(Id function);

 private:
  Id global(spv::StorageClass storage, Id type);
  Id block(Id member, bool read_only);
  Id declare_object(const Value& object);

  Assembler& out_;
  Assembler::Words globals_;
  std::map<image::VulkanConstant, Id> constants_;
  std::map<spv::BuiltIn, Id> built_ins_;
  std::map<std::pair<Id, bool>, Id> blocks_;
  std::map<Id, Id> texture_arrays_;
  DenseMap<const Value*, Id> objects_;
};

}  // namespace weft::compiler
