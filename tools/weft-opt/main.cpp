// weft-opt: runs the compiler's passes on a kernel's saved IR. docs/internals/passes.md shows its use.
#include "compiler/driver/jobs.hpp"
#include "compiler/driver/kernel_compiler.hpp"
#include "compiler/driver/target_selection.hpp"
#include "compiler/ir/diagnostics.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_file.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/verifier.hpp"
#include "compiler/link/library.hpp"
#include "compiler/lower/pipeline.hpp"
#include "compiler/lower/simplify.hpp"
#include "compiler/pipeline/pass.hpp"
#include "compiler/pipeline/runner.hpp"
#include "compiler/targets/target.hpp"
#include "contract/kernel.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>

namespace weft::compiler {
namespace {

cl::OptionCategory category("weft-opt options");
cl::opt<std::string> input_path(cl::Positional, cl::desc("<kernel IR, as bitcode or text>"), cl::init("-"),
                                cl::cat(category));
cl::opt<std::string> output_path("o", cl::desc("Write here, and not to standard output"), cl::init("-"),
                                 cl::value_desc("file"), cl::cat(category));
cl::opt<std::string> passes("passes", cl::desc("Run these passes, Weft's or LLVM's, and print the IR"),
                            cl::value_desc("a,b,..."), cl::cat(category));
cl::opt<std::string> profile("profile", cl::desc("First give the kernel this target's profile"),
                             cl::value_desc("target"), cl::cat(category));
cl::opt<std::string> stage("verify", cl::desc("Last, check that the IR keeps the promises of this stage"),
                           cl::value_desc("stage"), cl::cat(category));
cl::opt<std::string> compile("compile",
                             cl::desc("Compile IR of the source stage as weft++ would, and write the kernel's image"),
                             cl::value_desc("targets"), cl::cat(category));
cl::opt<bool> list_passes("list-passes", cl::desc("List Weft's passes"), cl::cat(category));
cl::opt<bool> list_pipelines("list-pipelines", cl::desc("List the steps of every pipeline"), cl::cat(category));

const ExitOnError check("weft-opt: ");

void print_pipelines() {
  const auto print = [](StringRef name, const Pipeline& pipeline) {
    outs() << name << ":\n";
    print_pipeline(pipeline, outs(), 1);
  };
  print("inlining", inlining_pipeline());
  print("specialisation", specialisation_pipeline());
  print("portable", portable_pipeline());
  print("simplification", simplification_pipeline());
  for (const Target* target : all_targets()) print(to_string(target->kind), target->pipeline());
}

/// Prints the remarks and the errors, and exits if there are errors.
void report(const Diagnostics& diagnostics) {
  const auto print = [](StringRef kind, const Diagnostic& each) {
    if (each.line != 0) errs() << each.file << ":" << each.line << ": ";
    errs() << kind << ": " << each.message << each.calls << "\n";
  };
  for (const Diagnostic& remark : diagnostics.remarks) print("remark", remark);
  for (const Diagnostic& error : diagnostics.errors) print("error", error);
  if (!diagnostics.errors.empty()) std::exit(1);
}

Stage stage_named(StringRef name) {
  const ArrayRef<StringLiteral> names = names_of(Stage());
  if (!is_contained(names, name)) check(createStringError("--verify takes one of " + join(names, ", ")));
  return static_cast<Stage>(find(names, name) - names.begin());
}

void give_profile(Module& module, const Triple& host) {
  const std::vector<SelectedTarget> selected = check(select_targets(profile, host, false));
  if (selected.size() != 1) check(createStringError("--profile takes one target"));
  store_facts(module, selected.front().target.profile);
  store_facts(module, Devices{selected.front().chips});
  update_facts<image::Variant>(
      module, [&](image::Variant& variant) { variant.target = to_string(selected.front().target.kind); });
}

std::string run_passes(std::unique_ptr<Module> module, const Triple& host) {
  if (!profile.empty()) give_profile(*module, host);
  Library library(module->getContext(), host);
  Diagnostics diagnostics{.wants_remarks = true};
  const Versions versions = run_pipeline(check(parse_pipeline(passes)), std::move(module), library, diagnostics);
  report(diagnostics);
  std::string text;
  for (const auto [number, version] : enumerate(versions)) {
    if (!stage.empty() && !is_finished(*version)) check(verify_kernel(*version, stage_named(stage)));
    if (versions.size() > 1) text += formatv("; version {0}\n", number + 1);
    raw_string_ostream(text) << *version;
  }
  return text;
}

std::string compile_image(Module& module, const Triple& host) {
  check(verify_kernel(module, Stage::source));
  update_facts<KernelInfo>(module, [&](KernelInfo& info) { info.host = host.str(); });
  KernelCompiler compiler(check(select_targets(compile, host, false)), host, false);
  compiler.add({save_kernel(module)});
  const CompiledKernel compiled = compiler.finish().front();
  report(compiled.diagnostics);
  return image::encode(compiled.kernel);
}

std::unique_ptr<Module> read_kernel(LLVMContext& context) {
  const ExitOnError check_file("weft-opt: " + input_path + ": ");
  const std::unique_ptr<MemoryBuffer> file = check_file(errorOrToExpected(MemoryBuffer::getFileOrSTDIN(input_path)));
  std::unique_ptr<Module> module = check_file(load_kernel(*file, context));
  // Passes assume valid IR. The stage's own promises are left to --verify, so that a test can be small.
  std::string problems;
  raw_string_ostream stream(problems);
  if (bool has_flawed_lines = false; verifyModule(*module, &stream, &has_flawed_lines))
    check_file(createStringError(problems));
  return module;
}

void run() {
  if (list_pipelines) return print_pipelines();
  if (list_passes) {
    for (const auto& [name, pass] : registered_passes()) outs() << name << "\n";
    return;
  }
  LLVMContext context;
  std::unique_ptr<Module> module = read_kernel(context);
  const std::string named_host = load_facts<KernelInfo>(*module).host;
  const Triple host(named_host.empty() ? sys::getDefaultTargetTriple() : named_host);
  const std::string result = compile.empty() ? run_passes(std::move(module), host) : compile_image(*module, host);
  check(writeToOutput(output_path, [&](raw_ostream& out) {
    out << result;
    return Error::success();
  }));
}

}  // namespace
}  // namespace weft::compiler

int main(int argc, char** argv) {
  const llvm::InitLLVM process(argc, argv);
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  llvm::cl::HideUnrelatedOptions(weft::compiler::category);
  llvm::cl::ParseCommandLineOptions(argc, argv,
                                    "Runs Weft's passes on a kernel's IR, which weft++ --weft-save-ir=FOLDER saves.\n"
                                    "LLVM's own options work too, such as --print-after-all and --print-after=PASS.\n");
  llvm::thread(std::optional(weft::compiler::stack_bytes), weft::compiler::run).join();
}
