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

/// Returns the `matrix_lanes` and `subgroup_size` of each specialisation for a target, best first.
SmallVector<std::pair<int, unsigned>> subgroup_choices(const Profile& profile, bool has_tiles, unsigned fixed_size) {
  SmallVector<std::pair<int, unsigned>> choices;
  const bool is_native = fixed_size == 0 || profile.has_any_subgroup_size || profile.subgroup_size == fixed_size;
  if (is_native || profile.subgroup_size == 0) {
    for (const int lanes : has_tiles ? profile.matrix_lanes : std::vector<int>())
      if (fixed_size == 0 || lanes_in(lanes) == fixed_size) choices.emplace_back(lanes, fixed_size);
    choices.emplace_back(0, fixed_size);
  }
  if (!is_native) choices.emplace_back(0, 0);
  return choices;
}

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
    fixed_subgroup_size_ = declared_subgroup_size(entry_of(*inlined_));
    for (const SelectedTarget& selected : targets) {
      const Target& target = selected.target;
      Devices devices{selected.chips};
      const bool copies = result_.info.host_access.is_enabled && !target.profile.shares_host_memory;
      for (const unsigned version : target.versions(selected.chips, tested_versions(target.kind))) {
        for (const auto [lanes, size] : subgroup_choices(target.profile, has_tiles, fixed_subgroup_size_))
          if (!add_build(selected, devices, {target.kind, version, lanes, size, copies}, escaping)) return {};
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
    Shared& shared = by_answers_[{affirmed, device.matrix_lanes, device.subgroup_size, device.copies_host_memory}];
    if (shared.module != nullptr) return shared;
    shared.module = clone_kernel(*inlined_);
    store_facts(*shared.module, device);
    update_facts<KernelInfo>(*shared.module, [&](KernelInfo& info) {
      info.fixed_subgroup_size = fixed_subgroup_size_;
      info.emulates_subgroups = fixed_subgroup_size_ != device.subgroup_size;
    });
    shared.module = run(specialisation_pipeline(), std::move(shared.module));
    shared.declared = load_facts<Declarations>(*shared.module);
    return shared;
  }

  /// Adds the build for one device. Returns false after an error, or if new escaping constants force a restart.
  bool add_build(const SelectedTarget& selected, const Devices& devices, const Specialisation& device,
                 EscapingConstants& escaping) {
    Shared& shared = specialised_for(device);
    image::Variant variant;
    variant.subgroup_size = device.required_subgroup_size();
    variant.features = device.required_family();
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
  unsigned fixed_subgroup_size_ = 0;
  std::map<std::tuple<std::set<TargetQuery>, int, unsigned, bool>, Shared> by_answers_;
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
