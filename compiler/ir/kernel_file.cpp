#include "compiler/ir/kernel_file.hpp"

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "contract/kernel.hpp"

#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

namespace weft::compiler {
namespace {

/// Parses bitcode or text without upgrading debug information. The upgrade would drop the source lines of a module that
/// lists no compile units.
Expected<std::unique_ptr<Module>> parse(MemoryBufferRef file, LLVMContext& context) {
  const ArrayRef<std::uint8_t> bytes = arrayRefFromStringRef(file.getBuffer());
  if (isBitcode(bytes.begin(), bytes.end())) return getLazyBitcodeModule(file, context);
  auto module = std::make_unique<Module>("kernel", context);
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(file), {});
  SMDiagnostic problem;
  if (LLParser(file.getBuffer(), sources, problem, module.get(), nullptr, context).Run(false))
    return createStringError(formatv("line {0}: {1}", problem.getLineNo(), problem.getMessage()));
  // Adds the builtins' attributes, so that hand-written IR can omit them.
  for (Function& function : *module)
    if (StringRef name = function.getName(); name.consume_front("weft.") && builtin_named(name))
      set_attributes(function, *builtin_named(name));
  return module;
}

}  // namespace

std::string save_kernel(Module& module) {
  // Clang numbers the names of structure types throughout a file, so an edit anywhere would change them.
  const std::vector<StructType*> types = module.getIdentifiedStructTypes();
  const auto names = map_to_vector(types, [](const StructType* type) { return type->getName().str(); });
  for (StructType* type : types) type->setName("");

  SmallVector<char, 0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();

  for (const auto [type, name] : zip(types, names)) type->setName(name);
  return {bytes.begin(), bytes.end()};
}

Expected<std::unique_ptr<Module>> load_kernel(MemoryBufferRef file, LLVMContext& context) {
  Expected<std::unique_ptr<Module>> parsed = parse(file, context);
  if (!parsed) return parsed.takeError();
  const Function* const entry = (*parsed)->getFunction(image::entry_symbol);
  if (entry == nullptr || entry->isDeclaration())
    return createStringError(Twine("it does not define a kernel's entry, @") + image::entry_symbol);
  // Cloning reads the bodies, and gives use lists the same order whichever way the module came.
  return (*parsed)->getMaterializer() != nullptr ? clone_kernel(**parsed) : std::move(*parsed);
}

std::unique_ptr<Module> load_kernel(StringRef bitcode, LLVMContext& context) {
  return cantFail(load_kernel(MemoryBufferRef(bitcode, "kernel"), context));
}

}  // namespace weft::compiler
