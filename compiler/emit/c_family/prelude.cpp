#include "compiler/emit/c_family/prelude.hpp"

namespace weft::compiler {

std::string Prelude::alias(StringRef type) {
  aliased_.insert(type);
  return "any_" + type.str();
}

void Prelude::use(const Definition& definition) {
  used_.insert(&definition);
  if (definition.needs != nullptr) use(*definition.needs);
  if (!definition.aliased_type.empty()) alias(definition.aliased_type);
}

std::string Prelude::print(ArrayRef<const Definition*> definitions) const {
  std::string text;
  for (const StringRef type :
       {"uchar", "ushort", "uint", "uint2", "uint4", "ulong", "half", "float", "float2", "float4", "double"})
    if (aliased_.contains(type)) text += formatv("typedef {0} __attribute__((may_alias)) any_{0};\n", type);
  for (const Definition* definition : definitions)
    if (uses(*definition)) text += definition->text;
  return text;
}

}  // namespace weft::compiler
