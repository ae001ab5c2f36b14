#include "compiler/link/program/linked_object.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Object/IRObjectFile.h>
#include <llvm/Object/Wasm.h>

namespace weft::compiler {
namespace {

using object::BasicSymbolRef;

void add_symbol(LinkedObject& linked, const BasicSymbolRef& symbol, bool is_shared) {
  const std::uint32_t flags = expectedToOptional(symbol.getFlags()).value_or(0);
  if ((flags & BasicSymbolRef::SF_Global) == 0 || (flags & BasicSymbolRef::SF_FormatSpecific) != 0) return;
  std::string name;
  if (raw_string_ostream stream(name); errorToBool(symbol.printName(stream))) return;
  bool is_weak = (flags & BasicSymbolRef::SF_Weak) != 0;
  if ((flags & BasicSymbolRef::SF_Undefined) != 0) {
    if (!is_weak) linked.undefined.push_back(std::move(name));
    return;
  }

  std::uint64_t bytes = 0;
  if (isa<object::ELFObjectFileBase>(symbol.getObject())) {
    const object::ELFSymbolRef elf{object::SymbolRef(symbol)};
    is_weak |= elf.getBinding() == ELF::STB_GNU_UNIQUE;
    bytes = elf.getSize();
  }
  Strength strength = is_weak ? Strength::weak : Strength::strong;
  if ((flags & BasicSymbolRef::SF_Common) != 0) strength = Strength::common;
  linked.defined.push_back({std::move(name), is_shared ? Strength::shared_library : strength, bytes});
}

/// GCC's objects for link-time optimisation list their symbols in a section. An entry is a name, a comdat's name, a
/// byte for the kind, and 13 bytes that do not matter here.
void add_gcc_lto_symbols(LinkedObject& linked, StringRef table) {
  enum : char { defined, weak_defined, undefined, weak_undefined, common };
  constexpr std::size_t fixed_bytes = 14;
  while (!table.empty()) {
    const auto [name, after_name] = table.split('\0');
    const StringRef fields = after_name.split('\0').second;
    if (fields.size() < fixed_bytes) return;
    switch (fields.front()) {
      case defined: linked.defined.push_back({name.str(), Strength::strong}); break;
      case weak_defined: linked.defined.push_back({name.str(), Strength::weak}); break;
      case common: linked.defined.push_back({name.str(), Strength::common}); break;
      case undefined: linked.undefined.push_back(name.str()); break;
      default: break;
    }
    table = fields.drop_front(fixed_bytes);
  }
}

void add_saved_files(LinkedObject& linked, StringRef section) {
  Expected<std::vector<SavedFile>> files = SavedFile::decode(section);
  if (files) {
    append_range(linked.files, *files);
  } else {
    linked.problem = toString(files.takeError());
  }
}

void read_sections(LinkedObject& linked, const object::ObjectFile& file) {
  if (const auto* wasm = dyn_cast<object::WasmObjectFile>(&file))
    for (const object::WasmSegment& segment : wasm->dataSegments())
      if (is_saved_section(segment.Data.Name)) add_saved_files(linked, toStringRef(segment.Data.Content));
  for (const object::SectionRef& section : file.sections()) {
    const StringRef name = expectedToOptional(section.getName()).value_or("");
    const auto contents = [&] { return expectedToOptional(section.getContents()).value_or(""); };
    if (is_saved_section(name)) add_saved_files(linked, contents());
    if (name.starts_with(".gnu.lto_.symtab")) add_gcc_lto_symbols(linked, contents());
  }
}

/// With -flto the section is still a variable, which lives no longer than its context.
void read_sections(LinkedObject& linked, const object::IRObjectFile& file) {
  linked.section_copy = std::make_unique<std::string>();
  for (const Module& module : file.modules())
    for (const GlobalVariable& variable : module.globals())
      if (is_saved_section(variable.getSection()) && variable.hasInitializer())
        if (const auto* bytes = dyn_cast<ConstantDataArray>(variable.getInitializer()))
          *linked.section_copy += bytes->getRawDataValues();
  add_saved_files(linked, *linked.section_copy);
}

}  // namespace

LinkedObject read_linked_object(std::string name, MemoryBufferRef contents) {
  LinkedObject linked{std::move(name)};
  const file_magic kind = identify_magic(contents.getBuffer());
  std::optional<LLVMContext> context;
  if (kind == file_magic::bitcode) context.emplace();
  const std::unique_ptr<object::SymbolicFile> file =
      expectedToOptional(object::SymbolicFile::createSymbolicFile(contents, kind, context ? &*context : nullptr))
          .value_or(nullptr);
  if (file == nullptr) return linked;

  if (kind == file_magic::elf_shared_object) {
    for (const BasicSymbolRef& symbol : cast<object::ELFObjectFileBase>(*file).getDynamicSymbolIterators())
      add_symbol(linked, symbol, true);
    return linked;
  }
  for (const BasicSymbolRef& symbol : file->symbols())
    add_symbol(linked, symbol, kind == file_magic::macho_dynamically_linked_shared_lib);
  if (const auto* native = dyn_cast<object::ObjectFile>(file.get())) read_sections(linked, *native);
  if (const auto* bitcode = dyn_cast<object::IRObjectFile>(file.get())) read_sections(linked, *bitcode);
  return linked;
}

}  // namespace weft::compiler
