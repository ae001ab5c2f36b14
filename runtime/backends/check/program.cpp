#include "runtime/backends/check/program.hpp"

#include "runtime/backends/check/hooks.hpp"
#include "runtime/backends/cpu/loaded_code.hpp"
#include "runtime/core/message.hpp"

namespace weft::runtime::check {

Program::Program(const image::Kernel& kernel, const image::Variant& variant, DeviceState& device)
    : Runnable(kernel),
      device_(device),
      program_(image::decode_program<image::CheckProgram>(variant.code)),
      code_(cpu::load_code(program_.code, kernel.name, find_import)) {
  if (!program_.debug_file.empty())
    shown_.emplace(std::move(program_.debug_file), program_.debug_fixups, address_of(code_.get()));
}

std::optional<Launch::Failure> Program::run_checked(const backend::Launch& launch) {
  const auto run_with = [&](Journal* journal, std::uint32_t trial_size) {
    return Launch(device_, program_, address_of(code_.get()), launch, kernel().argument_bytes, journal, trial_size)
        .run();
  };
  if (!program_.may_assume_warps || device_.settings.names_subgroup_size) return run_with(nullptr, 0);

  struct Trial {
    std::uint32_t size;
    Journal journal = {};
    std::optional<Launch::Failure> failure = {};
  } trials[] = {{8}, {64}};
  for (Trial& trial : trials) trial.failure = run_with(&trial.journal, trial.size);
  Journal journal;
  if (std::optional<Launch::Failure> failure = run_with(&journal, 0)) return failure;
  for (Trial& trial : trials) {
    if (!trial.failure && trial.journal.agrees_with(journal)) continue;
    Launch::Failure failure = trial.failure.value_or(Launch::Failure{{"it writes other results"}, {}});
    failure.finding.message = concat(
        "assumed subgroup size: the kernel needs subgroups of 32, so it must call weft::fixed_subgroup_size<32>() "
        "or use subgroup::size(). With subgroups of ",
        trial.size, ": ", failure.finding.message);
    return failure;
  }
  return {};
}

void Program::run(const backend::Launch& submitted, cpu::Workers /*workers*/) {
  const std::lock_guard one_at_a_time(device_.running);
  std::optional<OpenBuffer> counts;
  if (submitted.indirect_groups != 0) counts.emplace(device_.buffers, submitted.indirect_groups);
  const backend::Launch launch = cpu::with_known_groups(submitted);
  std::optional<Launch::Failure> failure = run_checked(launch);
  if (!failure) return;
  const OpenBuffer report(device_.buffers, launch.context.failure);
  auto& record = *reinterpret_cast<image::FailureRecord*>(launch.context.failure);
  if (record.claimed != 0) return;
  record.claimed = 1;
  record.kernel = launch.context.kernel;
  record.text = launch.context.launch;
  std::ranges::copy(failure->thread.group_id, record.group);
  std::ranges::copy(failure->thread.local_id, record.thread);
  const std::lock_guard lock(mutex_);
  findings_[record.text] = std::move(failure->finding.message);
}

std::optional<std::string> Program::take_failure(std::uint32_t text) {
  const std::lock_guard lock(mutex_);
  auto node = findings_.extract(text);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

}  // namespace weft::runtime::check
