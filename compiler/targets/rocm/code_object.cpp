#include "compiler/targets/rocm/code_object.hpp"

#include "compiler/ir/diagnostics.hpp"
#include "compiler/targets/common/machine_workarounds.hpp"
#include "compiler/targets/rocm/workarounds.hpp"
#include "contract/kernel.hpp"

#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace weft::compiler {
namespace {

Expected<std::string> emit_object(Module& module) {
  // The back end reports a chip's limits as errors, and those should refuse the kernel only for this target.
  LLVMContext& context = module.getContext();
  std::unique_ptr<DiagnosticHandler> usual = context.getDiagnosticHandler();
  context.setDiagnosticHandler(std::make_unique<DiagnosticHandler>());
  std::vector<Diagnostic> errors;
  collect_llvm_errors(context, errors);
  Expected<std::string> object = emit_with_workarounds(module, CodeGenFileType::ObjectFile, amdgpu_workarounds());
  context.setDiagnosticHandler(std::move(usual));
  if (!object || errors.empty()) return object;
  StringRef problem = StringRef(errors.front().message).rtrim();
  problem.consume_front("<unknown>:0:0: ");
  return createStringError(problem);
}

/// Finds ld.lld, preferably the one beside the running Clang.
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

Expected<CodeObject> build_code_object(Module& module) {
  Expected<std::string> linker = find_linker();
  if (!linker) return linker.takeError();
  Expected<std::string> object = emit_object(module);
  if (!object) return object.takeError();
  Expected<std::string> linked = link(*linker, *object);
  if (!linked) return linked.takeError();
  const char* const descriptor = kernel_descriptor(*object).begin();
  return CodeObject{std::move(*linked), support::endian::read32le(descriptor + amdhsa::GROUP_SEGMENT_FIXED_SIZE_OFFSET),
                    support::endian::read32le(descriptor + amdhsa::PRIVATE_SEGMENT_FIXED_SIZE_OFFSET)};
}

}  // namespace weft::compiler
