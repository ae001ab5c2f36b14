#include "compiler/targets/rocm/code_object.hpp"

#include "compiler/targets/rocm/back_end_faults.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace weft::compiler {
namespace {

void keep_first_error(const DiagnosticInfo* diagnostic, void* destination) {
  auto& message = *static_cast<std::string*>(destination);
  if (diagnostic->getSeverity() != DS_Error || !message.empty()) return;
  raw_string_ostream stream(message);
  DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

Expected<std::string> emit_object(StringRef bitcode, Machine& machine, unsigned format_version) {
  std::string error;
  LLVMContext context;
  context.setDiscardValueNames(true);
  context.setDiagnosticHandlerCallBack(keep_first_error, &error);
  const std::unique_ptr<Module> module = cantFail(parseBitcodeFile(MemoryBufferRef(bitcode, "kernel"), context));
  set_code_object_version(*module, format_version);
  bool has_workarounds = false;
  std::string object =
      machine.emit(*module, CodeGenFileType::ObjectFile, std::make_unique<PassesWithWorkarounds>(has_workarounds));
  if (!has_workarounds) return createStringError("this LLVM's back end is not the one that Weft knows");
  StringRef problem = StringRef(error).rtrim();
  problem.consume_front("<unknown>:0:0: ");
  if (!problem.empty()) return createStringError(problem);
  return object;
}

/// Prefers the one beside the Clang that is running.
Expected<std::string> find_linker() {
  const std::string clang = sys::fs::getMainExecutable(nullptr, nullptr);
  if (ErrorOr<std::string> own = sys::findProgramByName("ld.lld", {sys::path::parent_path(clang)})) return *own;
  if (ErrorOr<std::string> other = sys::findProgramByName("ld.lld")) return *other;
  return createStringError("ld.lld is neither beside " + clang + " nor on the PATH; install LLVM's lld");
}

class TemporaryFile {
 public:
  Error create(StringRef contents = "") {
    int descriptor = -1;
    std::error_code problem = sys::fs::createTemporaryFile("weft", "", descriptor, path_);
    if (!problem) {
      remover_.setFile(path_);
      raw_fd_ostream stream(descriptor, true);
      stream << contents;
      stream.close();
      problem = stream.error();
      stream.clear_error();
    }
    return problem ? createStringError("cannot write a temporary file: " + problem.message()) : Error::success();
  }

  StringRef path() const { return path_; }

  std::string read() const {
    const auto contents = MemoryBuffer::getFile(path_);
    return contents ? (*contents)->getBuffer().str() : "";
  }

 private:
  SmallString<128> path_;
  FileRemover remover_;
};

Expected<std::string> link(const std::string& linker, StringRef object) {
  TemporaryFile input, output, log;
  if (Error error = input.create(object)) return error;
  for (TemporaryFile* file : {&output, &log})
    if (Error error = file->create()) return error;

  std::string problem;
  const int status = sys::ExecuteAndWait(
      linker, {linker, "-shared", "--no-undefined", "--threads=1", input.path(), "-o", output.path()}, std::nullopt,
      {StringRef(), log.path(), log.path()}, 0, 0, &problem);
  std::string linked = output.read();
  if (status != 0 || linked.empty())
    return createStringError(linker + " failed: " + StringRef(problem + log.read()).rtrim());
  return linked;
}

StringRef kernel_descriptor(StringRef object) {
  const auto file = cantFail(object::ObjectFile::createObjectFile(MemoryBufferRef(object, "kernel")));
  const std::string name = std::string(image::entry_symbol) + ".kd";
  const object::SymbolRef symbol =
      *find_if(file->symbols(), [&](const object::SymbolRef& each) { return cantFail(each.getName()) == name; });
  return cantFail(cantFail(symbol.getSection())->getContents()).drop_front(cantFail(symbol.getValue()));
}

}  // namespace

Expected<CodeObject> build_code_object(StringRef bitcode, Machine& machine, unsigned format_version) {
  Expected<std::string> linker = find_linker();
  if (!linker) return linker.takeError();
  Expected<std::string> object = emit_object(bitcode, machine, format_version);
  if (!object) return object.takeError();
  Expected<std::string> linked = link(*linker, *object);
  if (!linked) return linked.takeError();
  const char* const descriptor = kernel_descriptor(*object).begin();
  return CodeObject{std::move(*linked), support::endian::read32le(descriptor + amdhsa::GROUP_SEGMENT_FIXED_SIZE_OFFSET),
                    support::endian::read32le(descriptor + amdhsa::PRIVATE_SEGMENT_FIXED_SIZE_OFFSET)};
}

void set_code_object_version(Module& module, unsigned version) {
  module.setModuleFlag(Module::Error, "amdhsa_code_object_version", version * 100);
}

}  // namespace weft::compiler
