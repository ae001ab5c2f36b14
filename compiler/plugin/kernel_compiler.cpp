#include "compiler/plugin/kernel_compiler.hpp"

#include "compiler/convergence/independent_threads.hpp"
#include "compiler/convergence/returned_threads.hpp"
#include "compiler/passes/address_spaces.hpp"
#include "compiler/passes/allocations.hpp"
#include "compiler/passes/argument_copies.hpp"
#include "compiler/passes/assembly.hpp"
#include "compiler/passes/dynamic_shared_accesses.hpp"
#include "compiler/passes/escaping_constants.hpp"
#include "compiler/passes/failures.hpp"
#include "compiler/passes/importer.hpp"
#include "compiler/passes/markers.hpp"
#include "compiler/passes/matrices.hpp"
#include "compiler/passes/pointer_slots.hpp"
#include "compiler/passes/stored_pointers.hpp"
#include "compiler/passes/unroll.hpp"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

namespace weft::compiler {

/// The kernel with its questions about the target answered. Targets that answer alike share one.
struct KernelCompiler::Portable {
  std::unique_ptr<Module> module;
  Declarations declared;
  bool finished = false;
  std::optional<Violation> divergence;  ///< none if, as written, all threads reach each collective together
  std::vector<Violation> violations;
  image::Variant common;  ///< what all its variants say
  std::string fingerprint;
};

namespace {

constexpr std::uint64_t most_argument_bytes = 32'000;
/// Of optimising, to rid a kernel of what a library does only in cases that never arise.
constexpr int most_extra_rounds = 4;

/// Keeps LLVM's remarks and warnings about kernels from Clang, which would look for their functions
/// in the host module, and collects its errors.
class CapturedDiagnostics {
 public:
  CapturedDiagnostics(LLVMContext& context, std::vector<Violation>& errors)
      : context_(context), previous_(context.getDiagnosticHandler()) {
    context.setDiagnosticHandler(std::make_unique<Handler>(errors));
  }
  CapturedDiagnostics(const CapturedDiagnostics&) = delete;
  CapturedDiagnostics& operator=(const CapturedDiagnostics&) = delete;
  ~CapturedDiagnostics() { context_.setDiagnosticHandler(std::move(previous_)); }

 private:
  struct Handler final : DiagnosticHandler {
    explicit Handler(std::vector<Violation>& collected) : errors(collected) {}

    bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
      if (diagnostic.getSeverity() != DS_Error) return true;
      raw_string_ostream stream(errors.emplace_back().message);
      DiagnosticPrinterRawOStream printer(stream);
      diagnostic.print(printer);
      return true;
    }

    std::vector<Violation>& errors;
  };

  LLVMContext& context_;
  std::unique_ptr<DiagnosticHandler> previous_;
};

/// Optimisation moves and merges instructions, so a problem's line is best taken from before it.
void restore_locations(std::vector<Violation>& violations, const std::vector<Violation>& earlier) {
  for (Violation& violation : violations) {
    if (violation.location != nullptr && violation.location->getLine() != 0) continue;
    const auto same = find_if(earlier, [&](const Violation& other) { return other.message == violation.message; });
    if (same != earlier.end()) violation.location = same->location;
  }
}

std::optional<Violation> foreign_assembly(Function& entry, target where) {
  for (const CallInst* call : all<CallInst>(entry))
    if (const std::optional<target> other = assembly_target(*call); other && other != where)
      return Violation{
          formatv("it has assembly for {0}; guard that with weft::on, or declare weft::only_for", to_string(*other)),
          call->getDebugLoc()};
  return std::nullopt;
}

/// Says whether any is new.
bool add_escaping_constants(Module& kernel, Module& host, SetVector<GlobalVariable*>& escaping,
                            std::vector<Violation>& errors) {
  bool found = false;
  for (const auto& [copy, escape] : find_escaping_constants(entry_of(kernel))) {
    GlobalVariable* const constant = host.getNamedGlobal(copy->getName());
    if (constant == nullptr) continue;
    if (!stands_alone(*copy)) {
      errors.push_back({"the address of '" + demangle(copy->getName()) +
                            "' cannot pass between kernels, since each has its own copy of a constant that holds "
                            "pointers or that another constant points to; store an index instead",
                        escape->getDebugLoc()});
    } else {
      found |= escaping.insert(constant);
    }
  }
  return found;
}

}  // namespace

Expected<std::unique_ptr<KernelCompiler>> KernelCompiler::create(Module& host, const Options& options) {
  std::unique_ptr<KernelCompiler> compiler(new KernelCompiler(host, options));
  Expected<std::vector<SelectedTarget>> targets = select_targets(options.targets, host, compiler->library_);
  if (!targets) return targets.takeError();
  compiler->targets_ = std::move(*targets);
  return compiler;
}

CompiledKernel KernelCompiler::compile(Function& entry, std::uint64_t argument_bytes,
                                       std::uint64_t argument_alignment) {
  for (SetVector<GlobalVariable*> escaping;;) {
    const std::size_t known = escaping.size();
    CompiledKernel result = try_compile(entry, argument_bytes, argument_alignment, escaping);
    if (escaping.size() == known) return result;
  }
}

CompiledKernel KernelCompiler::try_compile(Function& entry, std::uint64_t argument_bytes,
                                           std::uint64_t argument_alignment, SetVector<GlobalVariable*>& escaping) {
  CompiledKernel result;
  if (argument_bytes > most_argument_bytes) {
    result.errors.push_back({formatv("a kernel's arguments take {0} bytes, and the limit is {1}; put them in a buffer",
                                     argument_bytes, most_argument_bytes),
                             nullptr});
    return result;
  }
  const CapturedDiagnostics captured(entry.getContext(), result.errors);
  const ExtractedKernel extracted = extract_kernel(entry, argument_bytes, escaping.getArrayRef(), sources_, optimiser_);
  Function& neutral = entry_of(*extracted.module);
  if (options_.host_never_unrolls)
    for (Function& function : *extracted.module) allow_unrolling(function);
  if (extracted.argument_bytes != argument_bytes) argument_alignment = std::max<std::uint64_t>(argument_alignment, 8);
  neutral.addDereferenceableParamAttr(0, extracted.argument_bytes);
  neutral.addParamAttr(0, Attribute::getWithAlignment(entry.getContext(), Align(argument_alignment)));
  result.kernel = {extracted.name,
                   static_cast<std::uint32_t>(extracted.argument_bytes),
                   static_cast<std::uint32_t>(argument_alignment),
                   {}};
  result.variables = extracted.variables;
  std::erase_if(result.variables, [](const ProgramVariable& variable) { return !variable.slot; });
  result.kernel.variable_count = result.variables.size();
  result.kernel.given_bytes = argument_bytes;

  const std::set<Question> questions = questions_of(neutral);
  const bool has_tiles = !calls_of(neutral, Marker::matrix_lanes).empty();
  std::map<std::pair<std::set<Question>, int>, Portable> by_answers;
  for (const SelectedTarget& selected : targets_) {
    std::set<unsigned> tested;
    for (const Question& question : questions)
      if (question.where == selected.kind) tested.insert(question.version);
    std::vector<int> matrix_lanes = has_tiles ? selected.compiler->optional_matrix_lanes() : std::vector<int>();
    matrix_lanes.push_back(0);

    unsigned next_version = UINT_MAX;
    for (const unsigned version : selected.compiler->versions(tested)) {
      std::set<Question> affirmed = questions;
      std::erase_if(affirmed, [&](const Question& question) { return !question.holds_for(selected.kind, version); });
      for (const int lanes : matrix_lanes) {
        Portable& portable = by_answers[{affirmed, lanes}];
        if (!portable.module) portable = specialise(extracted, selected.kind, version, lanes);
        if (portable.declared.refusal(selected.kind).empty() && !portable.finished) {
          finish(portable, extracted);
          append_range(result.errors, portable.violations);
          if (portable.divergence) result.remarks.push_back(*portable.divergence);
          if (result.errors.empty() &&
              add_escaping_constants(*portable.module, *entry.getParent(), escaping, result.errors))
            return result;
        }
        if (!result.errors.empty()) return result;
        const KernelSource source{entry, extracted.variables, sources_, !portable.divergence};
        append_range(result.kernel.variants, build_variants(portable, source, selected, version, next_version, result));
      }
      next_version = version;
    }
  }
  return result;
}

KernelCompiler::Portable KernelCompiler::specialise(const ExtractedKernel& extracted, target where, unsigned version,
                                                    int matrix_lanes) {
  Portable portable;
  portable.module = clone_kernel(*extracted.module);
  Function& entry = entry_of(*portable.module);
  portable.common.subgroup_size = std::abs(matrix_lanes);
  portable.common.whole_subgroups = !calls_of(entry, Marker::matrix_lanes).empty();
  fold_reflection(entry, where, version, matrix_lanes);
  optimiser_.settle_constants(entry);
  portable.declared = apply_declarations(entry);
  return portable;
}

std::vector<Violation> KernelCompiler::simplify(Module& module) {
  Function& entry = entry_of(module);
  // These two hide variables' addresses in calls, so they go before the optimiser.
  lower_assembly(entry);
  resolve_spaces(entry);
  std::vector<Violation> suspects = find_violations(module, library_);
  unroll_long_double_loops(entry);
  optimiser_.simplify(module);
  for (int round = 0; round < most_extra_rounds && !suspects.empty() && !find_violations(module, library_).empty();
       ++round) {
    settle_allocations(entry);
    optimiser_.persist(module);
  }
  drop_unused_matrix_words(entry);
  read_arguments_in_place(entry);
  resolve_spaces(entry);  // Simplifying has exposed more pointers' origins.
  return suspects;
}

std::vector<Violation> KernelCompiler::simplify_for_whole_groups(Portable& portable) {
  const std::unique_ptr<Module> written = std::move(portable.module);
  std::vector<Violation> suspects;
  const auto version = [&](bool for_whole_groups, bool with_hints) {
    std::unique_ptr<Module> module = clone_kernel(*written);
    if (!with_hints) drop_subgroup_uniform_markers(entry_of(*module));
    if (for_whole_groups && asks_whether_whole(entry_of(*module))) {
      answer_whether_whole(entry_of(*module), true);
      optimiser_.settle_constants(entry_of(*module));
    }
    suspects = simplify(*module);
    return module;
  };
  portable.module = version(true, false);
  portable.divergence = find_divergence(entry_of(*portable.module), optimiser_);
  // The hints would hinder the optimiser, so they serve only in a proof.
  if (portable.divergence && !calls_of(entry_of(*written), Marker::subgroup_uniform).empty())
    portable.divergence = find_divergence(entry_of(*version(true, true)), optimiser_);
  if (portable.divergence) portable.module = version(false, true);
  return suspects;
}

void KernelCompiler::finish(Portable& portable, const ExtractedKernel& extracted) {
  portable.finished = true;
  const std::vector<Violation> suspects = simplify_for_whole_groups(portable);
  Module& module = *portable.module;
  Function& entry = entry_of(module);
  image::Variant& common = portable.common;
  Texts texts;
  const auto print = [&] {
    if (options_.print_portable) outs() << "; kernel " << extracted.name << "\n" << module;
  };

  common.prints = lower_printing(entry, texts);

  portable.violations = find_violations(module, library_);
  if (portable.declared.independent_threads)
    if (std::optional<Violation> misuse = find_use_of_groups(entry)) portable.violations.push_back(std::move(*misuse));
  restore_locations(portable.violations, suspects);
  if (!portable.violations.empty()) return print();

  common.dynamic_shared_accesses = find_dynamic_shared_accesses(entry);
  common.can_fail = lower_failures(entry, texts, sources_);
  if (common.prints || common.can_fail) library_.link_reporting(module, optimiser_);
  common.fixed_group_size = portable.declared.group_size;
  common.cluster_size = portable.declared.cluster_size;
  common.resident_groups = portable.declared.resident_groups;
  // After reporting, which reads the strings that it is given.
  common.pointers = find_pointer_slots(
      entry, ArgumentLayout(extracted.argument_type, static_cast<std::int64_t>(extracted.argument_bytes),
                            module.getDataLayout()));
  common.follows_stored_pointers = may_follow_stored_pointers(entry);
  // After the pointers, whose conditions are plainer in the branches as they were written.
  if (portable.divergence && make_convergent(entry, texts, sources_, optimiser_)) {
    common.can_fail = true;
    library_.link_reporting(module, optimiser_);
  }
  drop_uniformity_hints(entry);
  common.texts = texts.all();
  for (CallInst* map : calls_of(entry, Marker::tensor_map)) replace(*map, map->getArgOperand(0));
  common.takes_context =
      !calls_of(entry, Marker::context).empty() || !calls_of(entry, Marker::dynamic_shared_bytes).empty();
  portable.fingerprint = cache_.fingerprint(module);
  print();
}

Variants KernelCompiler::build_variants(Portable& portable, const KernelSource& source, const SelectedTarget& selected,
                                        unsigned version, unsigned next_version, CompiledKernel& result) {
  image::Variant refused;
  refused.target = to_string(selected.kind);
  refused.min_version = version;
  refused.subgroup_size = portable.common.subgroup_size;
  refused.refusal = portable.declared.refusal(selected.kind);
  if (!refused.refusal.empty()) return {refused};

  std::optional<Violation> lack = foreign_assembly(entry_of(*portable.module), selected.kind);
  if (!lack) {
    image::Variant variant = portable.common;
    variant.target = refused.target;
    variant.min_version = version;
    Expected<Variants> variants = selected.compiler->compiles_source()
                                      ? selected.compiler->compile_source(source, *portable.module, variant)
                                      : run_target(portable, *selected.compiler, variant, next_version, result);
    append_range(result.remarks, std::exchange(selected.compiler->remarks, {}));
    if (variants) return std::move(*variants);
    handleAllErrors(
        variants.takeError(), [&](const Lack& error) { lack = {error.getMessage(), error.location}; },
        [&](const ErrorInfoBase& error) { lack = {error.message(), nullptr}; });
  }
  if (selected.named)
    result.errors.push_back(
        {formatv("the kernel cannot be built for {0}: {1}", refused.target, lack->message), lack->location});
  refused.refusal = lack->message;
  if (const DILocation* place = sources_.user_location(lack->location))
    refused.refusal += " (" + SourceMap::position(*place) + ")";
  return {refused};
}

Expected<Variants> KernelCompiler::run_target(Portable& portable, Target& compiler, const image::Variant& variant,
                                              unsigned next_version, const CompiledKernel& result) {
  // A lambda's name holds its line, which must not reach the code.
  const image::Kernel kernel{"", result.kernel.argument_bytes, result.kernel.argument_alignment, {variant}};
  return cache_.find_or(
      {portable.fingerprint, image::encode(kernel), utostr(next_version), options_.targets, compiler.settings(), host_},
      [&](bool& keep) {
        Expected<Variants> variants =
            compiler.compile_below(next_version, *clone_kernel(*portable.module), kernel, variant);
        keep = result.errors.empty();  // LLVM reports its own errors there, and still gives code.
        return variants;
      });
}

}  // namespace weft::compiler
