// Branches, waits and barriers.
#include "tests/rocm/interpreter/wave.hpp"

#include <atomic>
#include <chrono>
#include <set>

namespace weft_test::amd {
namespace {

using Run = std::function<void(Wave&)>;

Run decode_wait(Assembly& assembly, const Chip& chip) {
  const u32 count = assembly.operands.empty() ? 0 : assembly.operands.back().value;
  std::vector<std::pair<Counter, u32>> limits;
  if (assembly.name == "s_waitcnt") {
    assembly.take("expcnt");
    // The text leaves out a field that has its highest value, which still bounds what is in flight.
    const u32 others = std::stoul(assembly.take("lgkmcnt").value_or(chip.generation() == 9 ? "15" : "63"));
    limits = {{vector_loads, std::stoul(assembly.take("vmcnt").value_or("63"))},
              {shared_accesses, others},
              {scalar_loads, others}};
  } else if (assembly.name == "s_waitcnt_vscnt" || assembly.name == "s_wait_storecnt") {
    limits = {{vector_stores, count}};
  } else if (assembly.name == "s_wait_loadcnt") {
    limits = {{vector_loads, count}};
  } else if (assembly.name == "s_wait_dscnt") {
    limits = {{shared_accesses, count}};
  } else if (assembly.name == "s_wait_kmcnt") {
    limits = {{scalar_loads, count}};
  } else if (chip.generation() >= 12 && assembly.name.ends_with("cnt_dscnt")) {
    limits = {{assembly.name.starts_with("s_wait_load") ? vector_loads : vector_stores, count >> 8 & 63},
              {shared_accesses, count & 63}};
  } else {
    unknown();
  }
  return [limits](Wave& wave) {
    for (const auto& [counter, left] : limits) wave.waits.wait(counter, left);
  };
}

Run decode_branch(const Assembly& assembly) {
  using Test = bool (*)(const Wave&);
  static const std::map<std::string, Test> tests = {
      {"s_branch", [](const Wave&) { return true; }},
      {"s_cbranch_scc0", [](const Wave& wave) { return !wave.scc; }},
      {"s_cbranch_scc1", [](const Wave& wave) { return wave.scc; }},
      {"s_cbranch_vccz", [](const Wave& wave) { return wave.mask(vcc) == 0; }},
      {"s_cbranch_vccnz", [](const Wave& wave) { return wave.mask(vcc) != 0; }},
      {"s_cbranch_execz", [](const Wave& wave) { return wave.active() == 0; }},
      {"s_cbranch_execnz", [](const Wave& wave) { return wave.active() != 0; }}};
  if (!tests.contains(assembly.name)) unknown();
  return [is_taken = tests.at(assembly.name),
          distance = 4 * sign_extended(assembly.operands.at(0).value, 16)](Wave& wave) {
    if (is_taken(wave)) wave.pc += distance;
  };
}

Run decode_jump(const Assembly& assembly) {
  const bool saves = assembly.name != "s_setpc_b64", jumps = assembly.name != "s_getpc_b64";
  return [=, to = assembly.operands.at(0), from = assembly.operands.back()](Wave& wave) {
    const u64 next = jumps ? wave.read(from, {64}) : wave.pc;
    if (saves) wave.write(to, wave.pc);
    wave.pc = next;
  };
}

Run decode_indexing(Assembly& assembly) {
  const bool is_on = assembly.name == "s_set_gpr_idx_on";
  const std::string which = assembly.take("gpr_idx").value_or("");
  if (is_on ? which != "SRC0)" && which != "DST)" : assembly.name != "s_set_gpr_idx_off") unknown();
  return [index = is_on ? assembly.operands.at(0) : Operand(), of_source = which == "SRC0)"](Wave& wave) {
    wave.source_index = wave.destination_index = 0;
    (of_source ? wave.source_index : wave.destination_index) = wave.read(index, {}) & 0xff;
  };
}

void arrive_at_barrier(Wave& wave) {
  if (wave.waits.has_writes_in_flight())
    throw Fault("a wait is missing: the group's other waves may not see an earlier store");
}

/// They only schedule, keep apart instructions that need time between them, or set up what needs no setting up here.
bool has_no_effect(Assembly& assembly) {
  static const std::set<std::string> names = {"s_nop",
                                              "v_nop",
                                              "s_clause",
                                              "s_delay_alu",
                                              "s_wait_alu",
                                              "s_waitcnt_depctr",
                                              "s_setprio",
                                              "s_inst_prefetch",
                                              "s_set_inst_prefetch_distance",
                                              "s_wait_expcnt",
                                              "s_wait_samplecnt",
                                              "s_wait_bvhcnt"};
  if (assembly.name == "s_sendmsg") return assembly.take("sendmsg").value_or("").starts_with("MSG_DEALLOC_VGPRS");
  if (assembly.name == "s_setreg_b32") return assembly.take("hwreg").value_or("").starts_with("HW_REG_FLAT_SCR");
  if (!names.contains(assembly.name)) return false;
  assembly.drop_modifiers();
  return true;
}

/// Only the scalar cache is modelled, so the others' upkeep just orders the host's accesses.
Run decode_cache_upkeep(Assembly& assembly, const Chip& chip) {
  static const std::set<std::string> names = {
      "buffer_wbl2",    "buffer_inv",     "buffer_invl2", "buffer_wbinvl1", "buffer_wbinvl1_vol",
      "buffer_gl0_inv", "buffer_gl1_inv", "global_inv",   "global_wb",      "global_wbinv"};
  if (assembly.name == "s_dcache_inv") return [](Wave& wave) { wave.memory->invalidate_scalar_cache(); };
  if (!names.contains(assembly.name)) return nullptr;
  assembly.drop_modifiers();
  const bool is_counted = chip.generation() >= 12 || assembly.name == "buffer_wbl2";
  return [is_counted, counter = assembly.name.starts_with("global_wb") ? vector_stores : vector_loads](Wave& wave) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (is_counted) wave.waits.issue(counter, {});
  };
}

}  // namespace

Instruction decode_control(Assembly& assembly, const Chip& chip) {
  using State = Wave::State;
  const std::string& name = assembly.name;
  if (has_no_effect(assembly)) return {[](Wave&) {}};
  if (name.starts_with("s_wait")) return {decode_wait(assembly, chip)};
  if (name == "s_branch" || name.starts_with("s_cbranch")) return {decode_branch(assembly)};
  if (name == "s_getpc_b64" || name == "s_setpc_b64" || name == "s_swappc_b64") return {decode_jump(assembly)};
  if (name.starts_with("s_set_gpr_idx")) return {decode_indexing(assembly)};
  if (name == "s_endpgm") return {[](Wave& wave) { wave.state = State::ended; }};
  if (name == "s_sleep") return {[](Wave& wave) { wave.state = State::yielding; }};
  if (name == "s_memrealtime" ||
      (name == "s_sendmsg_rtn_b64" && assembly.take("sendmsg").value_or("").starts_with("MSG_RTN_GET_REALTIME")))
    return {[to = assembly.operands.at(0)](Wave& wave) {
      wave.write(to, std::chrono::steady_clock::now().time_since_epoch().count());
    }};
  if (name == "s_trap") return {[](Wave&) { throw Fault("the kernel traps"); }};
  // RDNA 4 splits a barrier in two. To arrive only with the wait is one of the orders that it allows.
  if (name == "s_barrier_signal") return {arrive_at_barrier};
  if (name == "s_barrier_wait") return {[](Wave& wave) { wave.state = State::at_barrier; }};
  if (name == "s_barrier")
    return {[](Wave& wave) {
      arrive_at_barrier(wave);
      wave.state = State::at_barrier;
    }};
  return {decode_cache_upkeep(assembly, chip)};
}

}  // namespace weft_test::amd
