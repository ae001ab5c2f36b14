// Decodes the instructions that compute in each lane on its own.
#include "tests/rocm/interpreter/lane_step.hpp"

namespace weft_test::amd {
namespace {

using Rest = Destination::Rest;

constexpr Field low_half = {0, 16}, high_half = {16, 16};

Field half_of(u32 selectors, std::size_t index) { return (selectors >> index & 1) != 0 ? high_half : low_half; }

Field field_named(const std::optional<std::string>& name) {
  if (!name || *name == "DWORD") return {};
  const u32 width = name->starts_with("BYTE_") ? 8 : 16;
  return {static_cast<u32>(name->back() - '0') * width, width};
}

/// The operation's name. An instruction that accumulates gets its destination as a last source.
std::string operation_name(Assembly& assembly) {
  std::string name = assembly.name;
  remove_prefix(name, "v_");
  remove_prefix(name, "dual_");
  for (const char* const encoding : {"_e32", "_e64", "_sdwa"}) remove_suffix(name, encoding);
  remove_part(name, "_nc");
  if (name.ends_with("16")) remove_part(name, "_legacy");
  static const std::map<std::string, std::string> accumulating = {
      {"fmac_", "fma_"}, {"mac_", "mad_"}, {"pk_fmac_", "pk_fma_"}, {"dot4c_", "dot4_"}, {"dot2c_", "dot2_"}};
  for (const auto& [prefix, plain] : accumulating) {
    if (!remove_prefix(name, prefix)) continue;
    name.insert(0, plain);
    assembly.operands.push_back(assembly.operands.at(0));
  }
  // Its `neg_lo` says which operands have signs.
  if (name == "dot4_i32_iu8" && assembly.take_bits("neg_lo") == 3) name = "dot4_i32_i8";
  return name;
}

/// On CDNA only the instructions that have `op_sel` leave the other half of a register alone.
bool keeps_other_half(const Assembly& assembly, const std::string& name, const Chip& chip) {
  if (chip.generation() >= 10) return true;
  const auto has = [&](const char* part) { return assembly.name.find(part) != std::string::npos; };
  return !has("_legacy") &&
         (has("v_mad_") || has("v_fma_") || has("3_") || has("div_fixup") || name == "add_i16" || name == "sub_i16");
}

Source source_of(Operand operand, Type type) {
  if (operand.kind >= Operand::integer) {
    operand.value = operand.bits_as(type.kind == Type::mask ? Type{64} : type);
    operand.kind = Operand::integer;
  }
  return {operand, type, operand.half == Operand::high ? high_half : Field()};
}

/// Gives each operand its role.
LaneStep plain_step(Assembly& assembly, std::string name, const Chip& chip) {
  LaneStep step;
  const bool sets_exec = remove_prefix(name, "cmpx_");
  if (sets_exec) name.insert(0, "cmp_");
  step.operation = &operations()[name];
  const std::optional<Type> result = step.operation->result;
  if (assembly.take("clamp")) {
    step.clamps = result && result->kind == Type::real;
    if (!step.clamps) step.operation = &operations()[name + " clamp"];
  }

  std::size_t next = 0;
  if (result) {
    const Operand& operand = step.destination.operand = assembly.operands.at(next++);
    if (operand.kind != Operand::vector) unknown();
    if (result->bits == 16)
      step.destination = {operand, operand.half == Operand::high ? high_half : low_half,
                          keeps_other_half(assembly, name, chip) ? Rest::kept : Rest::zeroed};
  }
  if (step.operation->has_flag && !(sets_exec && chip.generation() >= 10))
    if (const Operand& flags = assembly.operands.at(next++); flags.kind == Operand::scalar)
      step.flag_destinations.push_back(flags);
  if (sets_exec) step.flag_destinations.push_back({Operand::scalar, exec});

  for (const Type type : step.operation->sources) {
    const bool is_implied =
        type.kind == Type::lane_number || (type.kind == Type::mask && next == assembly.operands.size());
    step.sources.push_back(source_of(is_implied ? Operand{Operand::scalar, vcc} : assembly.operands.at(next++), type));
  }
  if (next != assembly.operands.size()) unknown();
  return step;
}

void select_bytes_and_words(Assembly& assembly, LaneStep& step) {
  for (std::size_t i = 0; i < std::min<std::size_t>(step.sources.size(), 2); ++i)
    step.sources[i].field = field_named(assembly.take("src" + std::to_string(i) + "_sel"));
  const std::optional<std::string> rest = assembly.take("dst_unused");
  step.destination.field = field_named(assembly.take("dst_sel"));
  step.destination.rest = rest == "UNUSED_PRESERVE" ? Rest::kept
                          : rest == "UNUSED_SEXT"   ? Rest::sign_extended
                                                    : Rest::zeroed;
}

void select_halves(Assembly& assembly, LaneStep& step) {
  const u32 selectors = assembly.take_bits("op_sel");
  std::size_t index = 0;
  for (Source& source : step.sources)
    if (source.type.kind != Type::mask && (selectors >> index++ & 1) != 0) source.field = high_half;
  if ((selectors >> index & 1) != 0) step.destination = {step.destination.operand, high_half, Rest::kept};
}

/// Each source is a float, or either half of a register.
void mix_precisions(Assembly& assembly, LaneStep& step) {
  const u32 are_halves = assembly.take_bits("op_sel_hi"), selectors = assembly.take_bits("op_sel");
  for (std::size_t i = 0; i < step.sources.size(); ++i) {
    if ((are_halves >> i & 1) == 0) continue;
    step.sources[i] = {source_of(assembly.operands[i + 1], type_of<f16>()).operand, type_of<float>(),
                       half_of(selectors, i), true};
  }
  if (assembly.name.ends_with("f16"))
    step.destination = {step.destination.operand,
                        assembly.name.find("mixhi") != std::string::npos ? high_half : low_half, Rest::kept};
}

/// Selects one word of a pair of registers, or of a 32-bit constant with zeros above it.
void select_word(Operand& operand, bool is_high) {
  if (is_high) ++operand.first, operand.value >>= 32;
  operand.count = std::min(operand.count, 1U);
}

/// One for each half of the registers, or for each register of a pair.
std::vector<LaneStep> packed_steps(Assembly& assembly, const std::string& name, const Chip& chip) {
  const std::array selectors = {assembly.take_bits("op_sel"), assembly.take_bits("op_sel_hi", 7)};
  const std::array negations = {assembly.take_bits("neg_lo"), assembly.take_bits("neg_hi")};
  const bool is_move = name == "mov_b32", has_words = name.ends_with("32");
  const Operand second_source = assembly.operands.back();
  if (is_move) assembly.operands.pop_back();
  std::vector<LaneStep> steps(2, plain_step(assembly, name, chip));
  if (is_move) steps[1].sources[0] = source_of(second_source, Type());
  for (std::size_t part = 0; part < 2; ++part) {
    LaneStep& step = steps[part];
    const u32 selected = is_move ? selectors[0] >> part : selectors[part];
    for (std::size_t i = 0; i < step.sources.size(); ++i) {
      Source& source = step.sources[i];
      source.operand.is_negated = (negations[part] >> i & 1) != 0;
      if (has_words) select_word(source.operand, (selected >> i & 1) != 0);
      if (!has_words) source.field = half_of(selected, i);
    }
    if (has_words) select_word(step.destination.operand, part == 1);
    if (!has_words) step.destination = {step.destination.operand, half_of(part, 0), Rest::kept};
  }
  return steps;
}

std::vector<LaneStep> steps_of(Assembly& assembly, const Chip& chip) {
  std::string name = operation_name(assembly);
  if (remove_prefix(name, "pk_")) return packed_steps(assembly, name, chip);
  LaneStep step = plain_step(assembly, name, chip);
  if (assembly.name.ends_with("_sdwa")) {
    select_bytes_and_words(assembly, step);
  } else if (name.starts_with("fma_mix")) {
    mix_precisions(assembly, step);
  } else {
    select_halves(assembly, step);
  }
  return {step};
}

}  // namespace

Instruction decode_vector(std::span<Assembly> parts, const Chip& chip) {
  std::vector<LaneStep> steps;
  for (Assembly& part : parts) std::ranges::copy(steps_of(part, chip), std::back_inserter(steps));
  const auto run = [steps](Wave& wave) {
    std::array<Output, 2> outputs;
    for (std::size_t i = 0; i < steps.size(); ++i) steps[i].compute(wave, outputs[i]);
    for (std::size_t i = 0; i < steps.size(); ++i) steps[i].store(wave, outputs[i]);
  };
  if (!parts.front().name.starts_with("v_movrel")) return {run};
  return {[run, index = parts.front().name.starts_with("v_movrels") ? &Wave::source_index
                                                                    : &Wave::destination_index](Wave& wave) {
    wave.*index = wave.s[m0];
    run(wave);
    wave.*index = 0;
  }};
}

}  // namespace weft_test::amd
