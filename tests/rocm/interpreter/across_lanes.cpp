// The instructions that move data between lanes, or between a lane and a scalar register.
#include "tests/rocm/interpreter/wave.hpp"

namespace weft_test::amd {

Instruction decode_across_lanes(Assembly& assembly) {
  const std::string& name = assembly.name;
  const Operand to = assembly.operands.at(0), from = assembly.operands.at(1), last = assembly.operands.back();
  if (name.starts_with("v_readfirstlane_b32"))
    return {[=](Wave& wave) { wave.write(to, wave.v[from.first][std::countr_zero(wave.active()) % max_lanes]); }};
  if (name == "v_readlane_b32")
    return {[=](Wave& wave) { wave.write(to, wave.v[from.first][wave.read(last, {}) % wave.size]); }};
  if (name == "v_writelane_b32")
    return {[=](Wave& wave) { wave.v[to.first][wave.read(last, {}) % wave.size] = wave.read(from, {}); }};
  if (name.starts_with("v_swap_b32"))
    return {[=](Wave& wave) {
      wave.for_each_active_lane([&](u32 lane) { std::swap(wave.v[to.first][lane], wave.v[from.first][lane]); });
    }};
  if (name != "ds_bpermute_b32") unknown();
  return {[=, offset = assembly.take_number("offset")](Wave& wave) {
    const Row values = wave.v[last.first];
    const u64 active = wave.active();
    wave.for_each_active_lane([&](u32 lane) {
      const u32 source = (wave.v[from.first][lane] + offset) / 4 % wave.size;
      wave.v[to.first][lane] = (active >> source & 1) != 0 ? values[source] : 0;
    });
    wave.waits.issue(shared_accesses, to);
  }};
}

}  // namespace weft_test::amd
