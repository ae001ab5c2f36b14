#include "compiler/link/program/program.hpp"

namespace weft::compiler {

Program::Program(MutableArrayRef<LinkedObject> objects, ArrayRef<StringRef> options) : objects_(objects) {
  for (LinkedObject& object : objects) {
    used_.insert_range(object.undefined);
    for (const LinkedObject::Symbol& symbol : object.defined) {
      SmallVector<Definition, 1>& known = definitions_[symbol.name];
      known.push_back({&object, symbol.strength, symbol.bytes});
      if (symbol.strength > known.front().strength) std::swap(known.front(), known.back());
    }
  }
  for (StringRef option : options) {
    is_shared_library_ |= option == "-shared";
    if (option.consume_front("--wrap=")) {
      if (is_contained(make_first_range(wrapped_), option)) continue;
      wrapped_.emplace_back(option, ("__wrap_" + option).str());
      wrapped_.emplace_back(("__real_" + option).str(), option);
    } else if (option.consume_front("--defsym=")) {
      assigned_.emplace_back(option.split('=').first.trim(), option.split('=').second.trim());
    }
  }
}

ArrayRef<Program::Definition> Program::definitions(StringRef symbol) const {
  const auto found = definitions_.find(symbol);
  return found != definitions_.end() ? ArrayRef(found->second) : ArrayRef<Definition>();
}

bool Program::defines(StringRef symbol) const {
  const ArrayRef<Definition> known = definitions(symbol);
  return !known.empty() && known.front().strength != Strength::shared_library;
}

std::string Program::why_missing(StringRef symbol) const {
  if (definitions(symbol).empty())
    return "is not defined in any file of this link; add the object file or static library that defines it";
  const auto [object, strength, bytes] = definitions(symbol).front();
  if (strength == Strength::shared_library)
    return "is in the shared library " + object->name +
           ", and a kernel can use only object files and static libraries that weft++ compiled";
  const std::string place = "is defined in " + object->name;
  if (!object->problem.empty()) return place + ", but " + object->problem + "; compile that file again";
  if (object->files.empty())
    return place +
           ", which weft++ did not compile; compile that file with weft++, or give it to weft_target_sources in CMake";
  return place + ", but not by code that a kernel can use: it is assembly, an ifunc, or another compiler's";
}

}  // namespace weft::compiler
