#include "compiler/frontend/debug_information.hpp"

#include "compiler/ir/system_header_flag.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>

namespace weft::compiler {
namespace {

/// Drops the checksum of the file's contents.
DIFile* plain_file(const DIScope& place) {
  return DIFile::get(place.getContext(), place.getFilename(), place.getDirectory());
}

/// Whether the scope's file is one of the lines of `paths`. Debug information may split a path in two.
bool is_listed(const DIScope& place, StringRef paths) {
  return paths.contains(("\n" + place.getFilename() + "\n").str()) ||
         paths.contains(("\n" + place.getDirectory() + "/" + place.getFilename() + "\n").str());
}

/// Drops the locations from the function's loop hints. Branches that shared a hint still do.
void drop_loop_locations(Function& function) {
  DenseMap<MDNode*, MDNode*> converted;
  for (BasicBlock& block : function) {
    Instruction& branch = *block.getTerminator();
    MDNode* const hints = branch.getMetadata(LLVMContext::MD_loop);
    if (hints == nullptr) continue;
    if (!converted.contains(hints)) {
      updateLoopMetadataDebugLocations(branch, [](Metadata* item) { return isa<DILocation>(item) ? nullptr : item; });
      converted[hints] = branch.getMetadata(LLVMContext::MD_loop);
    }
    branch.setMetadata(LLVMContext::MD_loop, converted[hints]);
  }
}

}  // namespace

LineTables::LineTables(LLVMContext& context) : context_(context) {
  Module scratch("", context);
  DIBuilder builder(scratch);
  unit_ = builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C_plus_plus), builder.createFile("kernel", ""),
                                    "weft", false, "", 0, "", DICompileUnit::NoDebug);
  builder.finalize();
}

void LineTables::convert(Function& function) {
  if (const DISubprogram* original = function.getSubprogram())
    function.setSubprogram(convert(*original, function.getName()));
  for (Instruction& instruction : instructions(function)) instruction.setDebugLoc(convert(instruction.getDebugLoc()));
  drop_loop_locations(function);
}

DISubprogram* LineTables::convert(const DISubprogram& original, StringRef symbol) {
  DISubprogram*& copy = subprograms_[&original];
  if (copy != nullptr) return copy;
  DIFile* const file = plain_file(original);
  auto* const no_type = DISubroutineType::get(context_, DINode::FlagZero, 0, MDTuple::get(context_, {}));
  const DINode::DIFlags flags = is_listed(original, system_headers_) ? system_header_flag : DINode::FlagZero;
  return copy = DISubprogram::getDistinct(context_, file, original.getName(), symbol, file, original.getLine(), no_type,
                                          original.getScopeLine(), nullptr, 0, 0, flags, DISubprogram::SPFlagDefinition,
                                          unit_);
}

DILocation* LineTables::convert(const DILocation* original) {
  if (original == nullptr) return nullptr;
  const DISubprogram& function = *original->getScope()->getSubprogram();
  DILocalScope* scope = convert(function, function.getLinkageName());
  if (original->getFile() != function.getFile())
    scope = DILexicalBlockFile::get(context_, scope, plain_file(*original->getScope()), 0);
  return DILocation::get(context_, original->getLine(), original->getColumn(), scope,
                         convert(original->getInlinedAt()));
}

FullDebugInformation::FullDebugInformation(Module& host) {
  for (DICompileUnit* unit : host.debug_compile_units()) {
    DICompileUnit* const copy = MDNode::replaceWithDistinct(unit->clone());
    copy->replaceEnumTypes(nullptr);
    copy->replaceRetainedTypes(nullptr);
    copy->replaceGlobalVariables(nullptr);
    copy->replaceImportedEntities(nullptr);
    copy->replaceMacros(nullptr);
    copies_.MD()[unit].reset(copy);
  }
}

void FullDebugInformation::convert(Function& function) {
  // A template's argument may be one of the host's functions, which a kernel's module cannot name.
  ValueMapper mapper(copies_, RF_NullMapMissingGlobalValues | RF_IgnoreMissingLocals | RF_DoNotRemapAtoms);
  if (const DISubprogram* original = function.getSubprogram())
    function.setSubprogram(cast<DISubprogram>(mapper.mapMDNode(*original)));
  for (Instruction& instruction : instructions(function)) {
    if (const DILocation* place = instruction.getDebugLoc())
      instruction.setDebugLoc(cast<DILocation>(mapper.mapMDNode(*place)));
    mapper.remapDbgRecordRange(function.getParent(), instruction.getDbgRecordRange());
  }
  drop_loop_locations(function);
}

}  // namespace weft::compiler
