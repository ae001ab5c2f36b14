#include "tests/rocm/stand_in/interpreted.hpp"

#include "tests/rocm/interpreter/dispatch.hpp"
#include "tests/rocm/stand_in/state.hpp"

#include <thread>

namespace weft::runtime::rocm {
namespace {

namespace amd = weft_test::amd;

/// Each core is a compute unit. Groups start in order, so that one may wait for an earlier one.
class Groups final : public cpu::Job {
 public:
  Groups(amd::CodeObject& code, const amd::Dispatch& dispatch, std::uint32_t cores)
      : Job(cores, 1, 1), code_(code), dispatch_(dispatch) {}

  void run_unit() try {
    amd::ComputeUnit unit(code_, dispatch_);
    const auto [x, y, z] = dispatch_.groups;
    for (std::uint64_t group = next_++; group < std::uint64_t{x} * y * z; group = next_++) unit.run_group(group);
  } catch (const amd::Fault& fault) {
    require(false, fault.what());
  }

 private:
  void run(cpu::Workspace& /*workspace*/, std::uint64_t /*first*/, std::uint64_t /*end*/) override { run_unit(); }

  amd::CodeObject& code_;
  const amd::Dispatch& dispatch_;
  std::atomic<std::uint64_t> next_ = 0;
};

}  // namespace

Interpreted::Interpreted(std::string_view code, const weft_test::Metadata& metadata, const std::string& chip) try
    : Runnable(kernel_),
      code_(code, metadata.kernel, amd::Chip(chip)),
      kernel_{metadata.kernel, code_.descriptor().argument_bytes, 8, {}} {
  require(code_.wave_size() == metadata.wave_size, "the descriptor and the metadata differ in the size of a wave");
} catch (const amd::Fault& fault) {
  require(false, fault.what());
}

void Interpreted::run(const backend::Launch& launch, cpu::Workers workers) {
  const amd::Dispatch dispatch{launch.groups, launch.group_size, launch.context.dynamic_shared_bytes, launch.arguments,
                               region_at};
  const auto [x, y, z] = launch.groups;
  Groups groups(code_, dispatch, launch.groups == std::array<std::uint32_t, 3>{1, 1, 1} ? 1 : workers.pool.cores());
  if (!launch.is_cooperative) return workers.run(groups, true);
  std::vector<std::jthread> units(std::size_t{x} * y * z);
  for (std::jthread& unit : units) unit = std::jthread([&] { groups.run_unit(); });
}

}  // namespace weft::runtime::rocm
