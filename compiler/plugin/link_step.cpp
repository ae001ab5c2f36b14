#include "compiler/plugin/link_step.hpp"

#include "compiler/frontend/import.hpp"
#include "compiler/ir/repeated_errors.hpp"
#include "compiler/link/program/kernel_object.hpp"
#include "compiler/link/program/link_inputs.hpp"
#include "compiler/link/program/merge.hpp"
#include "compiler/link/program/protocol.hpp"
#include "compiler/link/program/saved_modules.hpp"
#include "compiler/link/program/symbols.hpp"
#include "compiler/plugin/launches.hpp"
#include "compiler/plugin/reporting.hpp"
#include "compiler/plugin/sample_kernel.hpp"
#include "compiler/plugin/stdpar/optional_kernels.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

namespace weft::compiler {
namespace {

struct Answer {
  void error(const Twine& message) {
    messages += ("error: weft: " + message + "\n").str();
    has_failed = true;
  }

  std::vector<std::string> objects;
  std::set<std::string> undefined;
  std::string messages;
  bool has_failed = false;
};

/// Writes the diagnostics of `report` in the form that Clang gives them.
void collect_message(const DiagnosticInfo* diagnostic, void* destination) {
  Answer& answer = *static_cast<Answer*>(destination);
  raw_string_ostream out(answer.messages);
  const auto write = [&](const DiagnosticInfoWithLocationBase& located, StringRef kind, const Twine& text) {
    if (located.isLocationAvailable()) out << located.getLocationStr() << ": ";
    out << kind << ": " << text << "\n";
  };
  answer.has_failed |= diagnostic->getSeverity() == DS_Error;
  if (const auto* error = dyn_cast<DiagnosticInfoUnsupported>(diagnostic)) {
    write(*error, "error", error->getMessage());
  } else if (const auto* remark = dyn_cast<OptimizationRemarkMissed>(diagnostic)) {
    if (remark->getPassName() == "weft") write(*remark, "remark", remark->getMsg());
  } else if (diagnostic->getSeverity() == DS_Error) {
    DiagnosticPrinterRawOStream printer(out << "error: weft: ");
    diagnostic->print(printer);
    out << "\n";
  }
}

class KernelFinisher {
 public:
  KernelFinisher(const Program& program, bool exports_only) : program_(program), exports_only_(exports_only) {
    for (const LinkedObject& object : program.objects()) file_count_ += object.files.size();
  }

  Answer run() {
    StringSet<> finished;
    for (LinkedObject& object : program_.objects()) {
      if (!object.problem.empty() && has_open_kernel(object))
        answer_.error("cannot finish the kernels of " + object.name + ": " + object.problem + "; compile it again");
      for (SavedFile& file : object.files)
        if (file.options.unfinished_kernels != 0 && finished.insert(file.id).second)
          if (Error error = finish(file))
            answer_.error("cannot finish the kernels of " + object.name + ": " + toString(std::move(error)));
    }
    return std::move(answer_);
  }

 private:
  static bool has_open_kernel(const LinkedObject& object) {
    return any_of(object.undefined, [](StringRef name) { return name.contains(link_protocol::kernel_symbol_prefix); });
  }

  /// The host's optimiser may have dropped a launch, and a provisional image is final if no other file has IR.
  bool needs_finishing(const CallBase& launch, StringRef symbol) const {
    if (exports_only_ && isa<ConstantPointerNull>(launch.getArgOperand(3))) return false;
    const std::string name = linker_name(symbol, *launch.getModule());
    if (!program_.defines(name)) return program_.uses(name);
    return file_count_ > 1 && program_.definitions(name).front().strength == Strength::weak;
  }

  /// Returns the launches by their kernels' numbers.
  std::map<unsigned, CallBase*> unfinished_launches(Module& host, const SavedFile& file) const {
    std::map<unsigned, CallBase*> launches;
    for (User* user : host.getFunction(kernel_builtin)->users()) {
      auto* const launch = cast<CallBase>(user);
      const MDNode* const mark = launch->getMetadata(unfinished_metadata);
      if (mark == nullptr) continue;
      const unsigned number = mdconst::extract<ConstantInt>(mark->getOperand(0))->getZExtValue();
      if (needs_finishing(*launch, unfinished_kernel_symbol(file.id, number))) launches[number] = launch;
    }
    return launches;
  }

  void explain_missing_symbols(Diagnostics& diagnostics, const Module& host) {
    for (Diagnostic& error : diagnostics.errors) {
      if (error.missing_symbol.empty()) continue;
      const std::string symbol = linker_name(error.missing_symbol, host);
      error.message = "a kernel needs '" + demangle(error.missing_symbol) + "', which " + program_.why_missing(symbol);
      const GlobalValue* const declared = host.getNamedValue(error.missing_symbol);
      if (program_.definitions(symbol).empty() && (declared == nullptr || !declared->hasExternalWeakLinkage()))
        answer_.undefined.insert(symbol);
    }
  }

  Error finish(SavedFile& file) {
    LLVMContext context;
    context.setDiagnosticHandlerCallBack(collect_message, &answer_);
    std::unique_ptr<Module> host;
    if (Error error = load_whole_module(file, context, program_).moveInto(host)) return error;
    const std::map<unsigned, CallBase*> numbered = unfinished_launches(*host, file);
    if (numbered.empty()) return Error::success();
    const SmallVector<CallBase*> launches(make_second_range(numbered));
    const auto entries = map_to_vector(launches, [](const CallBase* launch) { return &entry_of_launch(*launch); });
    if (Error error = merge_program(*host, file, entries, program_)) return error;

    FileOptions options = file.options;
    options.host_never_unrolls = false;  // Merging has dealt with it, file by file.
    std::vector<CompiledKernel> results = compile_launches(*host, launches, options);
    RepeatedErrors repeated;
    for (auto [launch, compiled] : zip(launches, results)) {
      explain_missing_symbols(compiled.diagnostics, *host);
      if (is_optional(entry_of_launch(*launch))) refuse_instead_of_failing(compiled, options.selected_targets());
      report(repeated.remove_from(compiled.diagnostics), *launch);
    }
    if (answer_.has_failed) return Error::success();

    SampleKernel sample;
    for (auto [number, compiled] : zip(make_first_range(numbered), results)) {
      GlobalVariable& image = embed_image(*host, compiled);
      sample.consider(compiled.kernel, image);
      define_kernel_symbol(*host, unfinished_kernel_symbol(file.id, number), kernel_members(image, compiled),
                           GlobalValue::ExternalLinkage);
    }
    sample.announce();
    return compile_kernel_object(*host, program_).moveInto(answer_.objects.emplace_back());
  }

  const Program& program_;
  bool exports_only_;
  std::size_t file_count_ = 0;
  Answer answer_;
};

Error write_answer(const Answer& answer, StringRef folder) {
  std::map<std::string, std::string> files = {{link_protocol::messages_file.str(), answer.messages},
                                              {link_protocol::undefined_file.str(), join(answer.undefined, "\n")}};
  if (answer.has_failed) files[link_protocol::failure_file.str()] = "";
  for (const auto [number, object] : enumerate(answer.objects)) {
    const std::string name = formatv("kernels{0}.o", number);
    files[name] = object;
    files[link_protocol::objects_file.str()] += (folder + "/" + name + "\n").str();
  }
  for (const auto& [name, contents] : files)
    if (Error error = writeToOutput((folder + "/" + name).str(), [&](raw_ostream& out) {
          out << contents;
          return Error::success();
        }))
      return error;
  return Error::success();
}

SmallVector<StringRef> lines_of(const MemoryBuffer& file) {
  SmallVector<StringRef> lines;
  file.getBuffer().split(lines, '\n', -1, false);
  return lines;
}

}  // namespace

Error run_link_step(StringRef folder) {
  const auto input_list = MemoryBuffer::getFile(folder + "/" + link_protocol::inputs_file);
  const auto option_list = MemoryBuffer::getFile(folder + "/" + link_protocol::options_file);
  if (!input_list || !option_list)
    return createFileError(folder, input_list ? option_list.getError() : input_list.getError());
  const SmallVector<StringRef> options = lines_of(**option_list);
  const bool exports_only = is_contained(options, link_protocol::exports_option);
  LinkInputs inputs(lines_of(**input_list), exports_only);
  const Program program(inputs.objects(), options);
  return write_answer(KernelFinisher(program, exports_only).run(), folder);
}

}  // namespace weft::compiler
