#include "compiler/driver/specialise.hpp"

#include "compiler/analysis/escaping_constants.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/implicit_arguments.hpp"
#include "compiler/ir/kernel_file.hpp"
#include "compiler/lower/inlining.hpp"
#include "compiler/lower/pipeline.hpp"
#include "compiler/lower/reflection.hpp"
#include "compiler/lower/variables.hpp"
#include "compiler/pipeline/runner.hpp"

namespace weft::compiler {
namespace {

class Specialiser {
 public:
  Specialiser(Workspace& workspace, Diagnostics& diagnostics) : workspace_(workspace), diagnostics_(diagnostics) {}

  /// Makes one attempt. It stops early if it finds that more constants escape, and adds them to `escaping`.
  Specialised run(std::unique_ptr<Module> source, ArrayRef<SelectedTarget> targets, EscapingConstants& escaping) {
    store_facts(*source, escaping);
    inlined_ = run(inlining_pipeline(), std::move(source));
    result_.info = load_facts<KernelInfo>(*inlined_);
    queries_ = target_queries(entry_of(*inlined_));
    const bool has_tiles = !calls_of(entry_of(*inlined_), Builtin::matrix_lanes).empty();
    for (const SelectedTarget& selected : targets) {
      const Target& target = selected.target;
      std::vector<int> matrix_lanes = has_tiles ? target.profile.matrix_lanes : std::vector<int>();
      matrix_lanes.push_back(0);
      Devices devices{selected.chips};
      for (const unsigned version : target.versions(selected.chips, tested_versions(target.kind))) {
        for (const int lanes : matrix_lanes)
          if (!add_build(selected, devices, {target.kind, version, lanes}, escaping)) return {};
        devices.next_version = version;
      }
    }
    for (auto& [answers, shared] : by_answers_) {
      share_argument_block(*shared.module);
      result_.modules.push_back(std::move(shared.module));
    }
    return std::move(result_);
  }

 private:
  struct Shared {
    std::unique_ptr<Module> module;
    Declarations declared;
    bool is_portable = false;
  };

  /// Runs a pipeline that makes one version, and returns null after an error.
  std::unique_ptr<Module> run(const Pipeline& pipeline, std::unique_ptr<Module> module) {
    Versions versions = run_pipeline(pipeline, std::move(module), workspace_.library, diagnostics_);
    return versions.empty() ? nullptr : std::move(versions.front());
  }

  /// Gives a module the implicit arguments that any version has asked for so far.
  void share_argument_block(Module& module) const {
    update_facts<KernelInfo>(module, [&](KernelInfo& info) { adopt_argument_block(info, result_.info); });
    describe_argument_block(entry_of(module), result_.info);
  }

  std::set<unsigned> tested_versions(target kind) const {
    std::set<unsigned> tested;
    for (const TargetQuery& query : queries_)
      if (query.where == kind) tested.insert(query.version);
    return tested;
  }

  Shared& specialised_for(const Specialisation& device) {
    std::set<TargetQuery> affirmed = queries_;
    std::erase_if(affirmed, [&](const TargetQuery& query) { return !query.holds_for(device.where, device.version); });
    Shared& shared = by_answers_[{affirmed, device.matrix_lanes}];
    if (shared.module != nullptr) return shared;
    shared.module = clone_kernel(*inlined_);
    store_facts(*shared.module, device);
    shared.module = run(specialisation_pipeline(), std::move(shared.module));
    shared.declared = load_facts<Declarations>(*shared.module);
    return shared;
  }

  /// Adds the build for one device. Returns false after an error, or if new escaping constants force a restart.
  bool add_build(const SelectedTarget& selected, const Devices& devices, const Specialisation& device,
                 EscapingConstants& escaping) {
    Shared& shared = specialised_for(device);
    image::Variant variant;
    variant.subgroup_size = std::abs(device.matrix_lanes);
    variant.refusal = shared.declared.refusal(device.where);
    const bool is_refused = !variant.refusal.empty();
    if (!is_refused && !std::exchange(shared.is_portable, true)) {
      share_argument_block(*shared.module);
      shared.module = run(portable_pipeline(), std::move(shared.module));
      if (shared.module == nullptr || add_escaping_constants(*shared.module, escaping)) return false;
      const auto info = load_facts<KernelInfo>(*shared.module);
      adopt_argument_block(result_.info, info);
      result_.info.may_gain_callees |= info.may_gain_callees;
    }
    if (!is_refused) variant = load_facts<image::Variant>(*shared.module);
    variant.target = to_string(device.where);
    variant.min_version = device.version;
    result_.builds.push_back({selected, std::move(variant), devices, is_refused ? nullptr : shared.module.get()});
    return true;
  }

  /// Adds the module's escaping constants to `escaping`. Returns true if any is new, or if one cannot be a variable and
  /// was reported.
  bool add_escaping_constants(Module& portable, EscapingConstants& escaping) {
    const std::size_t known = escaping.host_symbols.size();
    for (const auto& [constant, escape] : find_escaping_constants(entry_of(portable))) {
      const std::string symbol = host_symbol_of(*constant).str();
      if (symbol.empty() || is_contained(escaping.host_symbols, symbol)) continue;
      if (stands_alone(*constant)) {
        escaping.host_symbols.push_back(symbol);
      } else {
        diagnostics_.error("the address of '" + demangle(symbol) +
                               "' cannot pass between kernels, since each has its own copy of a constant that holds "
                               "pointers or that another constant points to; store an index instead",
                           escape->getDebugLoc());
      }
    }
    return escaping.host_symbols.size() != known || !diagnostics_.errors.empty();
  }

  Workspace& workspace_;
  Diagnostics& diagnostics_;
  std::unique_ptr<Module> inlined_;
  std::set<TargetQuery> queries_;
  std::map<std::pair<std::set<TargetQuery>, int>, Shared> by_answers_;
  Specialised result_;
};

}  // namespace

Specialised specialise(StringRef bitcode, ArrayRef<SelectedTarget> targets, Workspace& workspace,
                       Diagnostics& diagnostics) {
  for (EscapingConstants escaping;;) {
    const std::size_t known = escaping.host_symbols.size();
    Specialised result =
        Specialiser(workspace, diagnostics).run(load_kernel(bitcode, workspace.context), targets, escaping);
    if (escaping.host_symbols.size() == known || !diagnostics.errors.empty()) return result;
  }
}

}  // namespace weft::compiler
