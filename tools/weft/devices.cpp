// `weft devices`.
#include "tools/weft/commands.hpp"

#include <weft/host/device.hpp>

#include <exception>
#include <iomanip>
#include <iostream>
#include <optional>

namespace weft::tool {
namespace {

/// Returns whether a back end has been tested on real hardware. Must agree with the README's table.
bool has_run_on_hardware(target kind) { return kind != target::rocm && kind != target::metal; }

std::ostream& row(const char* label) { return std::cout << "  " << std::left << std::setw(15) << label; }

std::string by_axis(const std::uint32_t (&sizes)[3]) {
  return std::to_string(sizes[0]) + " x " + std::to_string(sizes[1]) + " x " + std::to_string(sizes[2]);
}

void print_device(const device& shown, bool is_default) {
  const device_limits& limits = shown.limits();
  std::cout << shown.name() << ": " << shown.model() << (is_default ? " (default)" : "") << '\n';
  if (!has_run_on_hardware(shown.target()))
    row("status") << "this back end has not run on hardware; ./dev test checks it here\n";
  row("architecture") << shown.architecture() << ", version " << shown.version() << '\n';
  row("memory") << std::fixed << std::setprecision(1) << static_cast<double>(limits.memory_bytes) / (1 << 30)
                << (shown.target() == target::webgpu ? " GiB, a guess, since WebGPU does not say\n" : " GiB\n");
  row("compute units") << limits.compute_units << '\n';
  row("subgroup size") << limits.subgroup_size << '\n';
  row("group size") << limits.max_group_threads << " threads, within " << by_axis(limits.max_group_size) << '\n';
  row("groups") << by_axis(limits.max_groups) << '\n';
  row("shared memory") << limits.max_shared_bytes << " bytes\n";
  row("arguments") << limits.max_argument_bytes << " bytes\n";
  row("features");
  const char* separator = "";
  for (int i = 0; i < detail::feature_count; ++i) {
    if (!shown.has(static_cast<feature>(i))) continue;
    std::cout << separator << to_string(static_cast<feature>(i));
    separator = ", ";
  }
  std::cout << "\n\n";
}

}  // namespace

void list_devices(Arguments arguments) {
  if (!arguments.empty()) throw UsageError("devices takes no arguments");
  // A wrong WEFT_DEVICE is an error, but print the list first, since it helps to correct the name.
  std::optional<device> preferred;
  std::exception_ptr no_default;
  try {
    preferred.emplace();
  } catch (const error&) {
    no_default = std::current_exception();
  }

  for (const device& each : devices()) print_device(each, each == preferred);
  if (!preferred || preferred->target() != target::check)
    std::cout << "check is present, for programs that were built with -g; WEFT_DEVICE=check lists and uses it\n";
  for (int i = 0; i < detail::target_count; ++i) {
    const auto kind = static_cast<target>(i);
    if (const std::string reason = why_absent(kind); kind != target::host && !reason.empty())
      std::cout << to_string(kind) << " is absent: " << reason
                << (has_run_on_hardware(kind) ? "" : " [this back end has not run on hardware]") << '\n';
    for (const std::string& reason : why_left_out(kind)) std::cout << to_string(kind) << " device " << reason << '\n';
  }
  if (no_default) std::rethrow_exception(no_default);
}

}  // namespace weft::tool
