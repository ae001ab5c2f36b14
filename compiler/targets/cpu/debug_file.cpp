#include "compiler/targets/cpu/debug_file.hpp"

#include "compiler/emit/machine.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/Object/ELF.h>

namespace weft::compiler {
namespace {

/// Copies one function's locations into a compile unit. The kernel's other versions share the originals.
class FunctionLines {
 public:
  FunctionLines(DICompileUnit& unit, const DISubprogram& outermost, StringRef name)
      : context_(unit.getContext()), unit_(unit), root_(copy_of(outermost, name, name)) {
    copies_[&outermost] = root_;
  }

  void describe(Function& function) {
    function.setSubprogram(root_);
    for (Instruction& instruction : instructions(function)) {
      const DILocation* const place = instruction.getDebugLoc();
      if (place != nullptr || isa<CallInst>(instruction)) instruction.setDebugLoc(convert(place));
    }
  }

 private:
  DISubprogram* copy_of(const DISubprogram& original, StringRef name, StringRef symbol) {
    return DISubprogram::getDistinct(context_, original.getFile(), name, symbol, original.getFile(), original.getLine(),
                                     original.getType(), original.getScopeLine(), nullptr, 0, 0, DINode::FlagZero,
                                     DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized, &unit_);
  }

  DILocation* convert(const DILocation* place) {
    if (place == nullptr) return DILocation::get(context_, 0, 0, root_);
    if (DILocation* known = places_.lookup(place)) return known;
    const DISubprogram& original = *place->getScope()->getSubprogram();
    DISubprogram*& copy = copies_[&original];
    if (copy == nullptr) copy = copy_of(original, original.getName(), original.getLinkageName());
    DILocalScope* scope = copy;
    const bool is_outermost = copy == root_ && place->getInlinedAt() == nullptr;
    if (place->getFile() != original.getFile()) scope = DILexicalBlockFile::get(context_, scope, place->getFile(), 0);
    DILocation* const call = is_outermost ? nullptr : convert(place->getInlinedAt());
    // A distinct location tells one inlined call from another on the same line.
    DILocation* const converted =
        place->isDistinct() ? DILocation::getDistinct(context_, place->getLine(), place->getColumn(), scope, call)
                            : DILocation::get(context_, place->getLine(), place->getColumn(), scope, call);
    return places_[place] = converted;
  }

  LLVMContext& context_;
  DICompileUnit& unit_;
  DISubprogram* root_;
  DenseMap<const DISubprogram*, DISubprogram*> copies_;
  DenseMap<const DILocation*, DILocation*> places_;
};

const DISubprogram* outermost_subprogram(const Function& function) {
  for (const Instruction& instruction : instructions(function))
    if (const DILocation* place = instruction.getDebugLoc()) return place->getInlinedAtScope()->getSubprogram();
  return nullptr;
}

DICompileUnit& make_compile_unit(LLVMContext& context, DIFile* file) {
  Module scratch("", context);
  DIBuilder builder(scratch);
  DICompileUnit* const unit =
      builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C_plus_plus), file, "weft", true, "", 0);
  builder.finalize();
  return *unit;
}

}  // namespace

void describe_source_lines(Module& module, const KernelInfo& info) {
  Machine::of(module).adopt(module);
  DICompileUnit* unit = nullptr;
  for (Function& function : module) {
    function.setSubprogram(nullptr);
    const DISubprogram* const outermost = outermost_subprogram(function);
    if (outermost == nullptr) continue;
    if (unit == nullptr) unit = &make_compile_unit(module.getContext(), outermost->getFile());
    const StringRef name = &function == &entry_of(module) ? StringRef(info.name) : outermost->getName();
    FunctionLines(*unit, *outermost, name).describe(function);
  }
  enable_debug_information(module);
}

void enable_debug_information(Module& module) {
  const auto described = find_if(module, [](const Function& function) { return function.getSubprogram() != nullptr; });
  if (described == module.end()) return;
  module.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(described->getSubprogram()->getUnit());
  module.addModuleFlag(Module::Max, "Dwarf Version", 4);
  module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

std::vector<std::uint32_t> place_sections(std::string& object, const FlatLayout& layout) {
  std::vector<std::uint32_t> fields;
  const auto file = cantFail(llvm::object::ELF64LEFile::create(object));
  for (const auto& section : cantFail(file.sections())) {
    const auto placed = layout.sections.find(cantFail(file.getSectionName(section)));
    if (placed == layout.sections.end()) continue;
    const std::ptrdiff_t field = reinterpret_cast<const char*>(&section.sh_addr) - object.data();
    support::endian::write64le(&object[field], placed->second);
    fields.push_back(field);
  }
  return fields;
}

}  // namespace weft::compiler
