// The instructions that compute once for the whole wave.
#include "tests/rocm/interpreter/operations.hpp"

namespace weft_test::amd {
namespace {

/// Takes operands that are extended as their type says, and the width of that type.
using Compute = u64 (*)(u64 a, u64 b, u32 width, bool& scc);

/// For those whose condition code says whether the result is not zero.
u64 tested(u64 result, u32 width, bool& scc) {
  scc = low_bits(result, width) != 0;
  return result;
}

u64 with_carry(u64 result, bool& scc) {
  scc = result > UINT32_MAX;
  return result;
}

u64 with_overflow(u64 result, bool& scc) {
  scc = sign_extended(result, 32) != static_cast<i64>(result);
  return result;
}

u64 leading_zeros(u64 a, u32 width) {
  return low_bits(a, width) == 0 ? -1 : width - std::bit_width(low_bits(a, width));
}

/// By name, without the type unless that matters.
const std::map<std::string, Compute>& computations() {
  static const auto& all = *new std::map<std::string, Compute>{
      {"mov", [](u64 a, u64, u32, bool&) { return a; }},
      {"cselect", [](u64 a, u64 b, u32, bool& scc) { return scc ? a : b; }},
      {"add_u32", [](u64 a, u64 b, u32, bool& scc) { return with_carry(a + b, scc); }},
      {"sub_u32", [](u64 a, u64 b, u32, bool& scc) { return with_carry(a - b, scc); }},
      {"addc", [](u64 a, u64 b, u32, bool& scc) { return with_carry(a + b + u64{scc}, scc); }},
      {"subb", [](u64 a, u64 b, u32, bool& scc) { return with_carry(a - b - u64{scc}, scc); }},
      {"add_i32", [](u64 a, u64 b, u32, bool& scc) { return with_overflow(a + b, scc); }},
      {"sub_i32", [](u64 a, u64 b, u32, bool& scc) { return with_overflow(a - b, scc); }},
      {"add_nc", [](u64 a, u64 b, u32, bool&) { return a + b; }},
      {"sub_nc", [](u64 a, u64 b, u32, bool&) { return a - b; }},
      {"lshl1_add", [](u64 a, u64 b, u32, bool& scc) { return with_carry(2 * a + b, scc); }},
      {"lshl2_add", [](u64 a, u64 b, u32, bool& scc) { return with_carry(4 * a + b, scc); }},
      {"lshl3_add", [](u64 a, u64 b, u32, bool& scc) { return with_carry(8 * a + b, scc); }},
      {"lshl4_add", [](u64 a, u64 b, u32, bool& scc) { return with_carry(16 * a + b, scc); }},
      {"mul", [](u64 a, u64 b, u32, bool&) { return a * b; }},
      {"mul_hi", [](u64 a, u64 b, u32, bool&) { return a * b >> 32; }},
      {"min",
       [](u64 a, u64 b, u32, bool& scc) {
         scc = static_cast<i64>(a - b) < 0;
         return scc ? a : b;
       }},
      {"max",
       [](u64 a, u64 b, u32, bool& scc) {
         scc = static_cast<i64>(a - b) >= 0;
         return scc ? a : b;
       }},
      {"abs", [](u64 a, u64, u32 width, bool& scc) { return tested(static_cast<i64>(a) < 0 ? -a : a, width, scc); }},
      {"absdiff",
       [](u64 a, u64 b, u32 width, bool& scc) { return tested(std::abs(sign_extended(a - b, 32)), width, scc); }},
      {"not", [](u64 a, u64, u32 width, bool& scc) { return tested(~a, width, scc); }},
      {"and", [](u64 a, u64 b, u32 width, bool& scc) { return tested(a & b, width, scc); }},
      {"or", [](u64 a, u64 b, u32 width, bool& scc) { return tested(a | b, width, scc); }},
      {"xor", [](u64 a, u64 b, u32 width, bool& scc) { return tested(a ^ b, width, scc); }},
      {"nand", [](u64 a, u64 b, u32 width, bool& scc) { return tested(~(a & b), width, scc); }},
      {"nor", [](u64 a, u64 b, u32 width, bool& scc) { return tested(~(a | b), width, scc); }},
      {"xnor", [](u64 a, u64 b, u32 width, bool& scc) { return tested(~(a ^ b), width, scc); }},
      {"and_not0", [](u64 a, u64 b, u32 width, bool& scc) { return tested(~a & b, width, scc); }},
      {"and_not1", [](u64 a, u64 b, u32 width, bool& scc) { return tested(a & ~b, width, scc); }},
      {"or_not0", [](u64 a, u64 b, u32 width, bool& scc) { return tested(~a | b, width, scc); }},
      {"or_not1", [](u64 a, u64 b, u32 width, bool& scc) { return tested(a | ~b, width, scc); }},
      {"lshl", [](u64 a, u64 b, u32 width, bool& scc) { return tested(a << b % width, width, scc); }},
      {"lshr", [](u64 a, u64 b, u32 width, bool& scc) { return tested(a >> b % width, width, scc); }},
      {"ashr", [](u64 a, u64 b, u32 width, bool& scc) { return tested(static_cast<i64>(a) >> b % width, width, scc); }},
      {"bfe_u",
       [](u64 a, u64 b, u32 width, bool& scc) { return tested(low_bits(a >> b % width, b >> 16 & 127), width, scc); }},
      {"bfe_i",
       [](u64 a, u64 b, u32 width,
          bool& scc) { return tested(sign_extended(static_cast<i64>(a) >> b % width, b >> 16 & 127), width, scc); }},
      {"bfm", [](u64 a, u64 b, u32 width, bool&) { return low_bits(~u64{0}, a % width) << b % width; }},
      {"brev", [](u64 a, u64, u32 width, bool&) -> u64 { return __builtin_bitreverse64(a) >> (64 - width); }},
      {"bitset0", [](u64 a, u64 b, u32 width, bool&) { return a & ~(u64{1} << b % width); }},
      {"bitset1", [](u64 a, u64 b, u32 width, bool&) { return a | u64{1} << b % width; }},
      {"bitcmp0", [](u64 a, u64 b, u32 width, bool& scc) { return tested(~a >> b % width, 1, scc); }},
      {"bitcmp1", [](u64 a, u64 b, u32 width, bool& scc) { return tested(a >> b % width, 1, scc); }},
      {"bcnt0_i32", [](u64 a, u64, u32 width, bool& scc) { return tested(width - std::popcount(a), width, scc); }},
      {"bcnt1_i32", [](u64 a, u64, u32 width, bool& scc) { return tested(std::popcount(a), width, scc); }},
      {"ctz_i32", [](u64 a, u64, u32, bool&) -> u64 { return a == 0 ? -1 : std::countr_zero(a); }},
      {"clz_i32", [](u64 a, u64, u32 width, bool&) { return leading_zeros(a, width); }},
      {"cls", [](u64 a, u64, u32 width, bool&) { return leading_zeros(static_cast<i64>(a) < 0 ? ~a : a, width); }},
      {"sext_i32", [](u64 a, u64, u32, bool&) { return a; }},
      {"pack_ll_b32_b16", [](u64 a, u64 b, u32, bool&) { return b << 16 | (a & 0xffff); }},
      {"pack_lh_b32_b16", [](u64 a, u64 b, u32, bool&) { return (b & 0xffff'0000) | (a & 0xffff); }},
      {"pack_hl_b32_b16", [](u64 a, u64 b, u32, bool&) { return b << 16 | a >> 16; }},
      {"pack_hh_b32_b16", [](u64 a, u64 b, u32, bool&) { return (b & 0xffff'0000) | a >> 16; }},
  };
  return all;
}

/// The name that the table has, whichever generation's this is.
std::string common_name(std::string name) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {{"add_co_ci", "addc"},
                                                                         {"sub_co_ci", "subb"},
                                                                         {"add_co", "add"},
                                                                         {"sub_co", "sub"},
                                                                         {"addk_co", "addk"},
                                                                         {"andn1", "and_not0"},
                                                                         {"andn2", "and_not1"},
                                                                         {"orn1", "or_not0"},
                                                                         {"orn2", "or_not1"},
                                                                         {"ff1", "ctz"},
                                                                         {"flbit_i32_b", "clz_i32_b"},
                                                                         {"flbit", "cls"},
                                                                         {"cls_i32_i64", "cls_i64"}};
  for (const auto& [spelling, common] : spellings)
    if (remove_prefix(name, spelling)) name.insert(0, common);
  return name;
}

Type last_type_in(const std::string& name) {
  const std::string type = name.substr(name.rfind('_') + 1);
  if (type.size() < 2 || type.find_first_not_of("0123456789", 1) != std::string::npos) unknown();
  return {static_cast<u8>(std::stoul(type.substr(1))), type.front() == 'i'   ? Type::signed_integer
                                                       : type.front() == 'f' ? Type::real
                                                                             : Type::unsigned_integer};
}

/// Comparisons and reals work as in one lane of the vector unit.
Instruction as_in_a_lane(std::string name, std::vector<Operand> operands) {
  if (remove_prefix(name, "fmac_")) {
    name.insert(0, "fma_");
    operands.push_back(operands.at(0));
  }
  if (last_type_in(name).kind != Type::real && remove_prefix(name, "cmp_lg")) name.insert(0, "cmp_ne");
  const Operation& operation = operations()[name];
  const std::size_t first_source = operation.result ? 1 : 0;
  if (operands.size() != first_source + operation.sources.size()) unknown();
  return {[&operation, operands, first_source](Wave& wave) {
    std::array<std::array<Row, 2>, 3> values;
    std::array<Input, 3> inputs;
    for (std::size_t i = 0; i < operation.sources.size(); ++i) {
      const Operand& source = operands[first_source + i];
      const u64 sign = u64{1} << (operation.sources[i].bits - 1);
      const u64 value =
          (wave.read(source, operation.sources[i]) & ~(source.is_absolute ? sign : 0)) ^ (source.is_negated ? sign : 0);
      values[i][0][0] = value;
      values[i][1][0] = value >> 32;
      inputs[i] = {&values[i][0], &values[i][1]};
    }
    Output output;
    operation.apply(inputs.data(), output, 0, 1);
    if (operation.result) wave.write(operands[0], output.words[0][0]);
    if (!operation.result) wave.scc = output.flags != 0;
  }};
}

/// Turns the forms that have a 16-bit constant, or that change their destination, into the usual one.
void spell_out(std::string& name, std::vector<Operand>& operands) {
  const std::size_t end = name.find('_');
  const bool has_short_constant =
      end != std::string::npos && name[end - 1] == 'k' && !name.starts_with("pack") && !name.starts_with("fma");
  if (has_short_constant) {
    name.erase(end - 1, 1);
    operands.at(1) = {
        .kind = Operand::integer,
        .value = name.ends_with("_u32") ? low_bits(operands[1].value, 16) : sign_extended(operands[1].value, 16)};
  }
  if (name.starts_with("bitset") || (has_short_constant && (name.starts_with("add") || name.starts_with("mul"))))
    operands.insert(operands.begin(), operands.at(0));
  if (remove_prefix(name, "cmov")) {
    name.insert(0, "cselect");
    operands.push_back(operands.at(0));
  }
  if (name.starts_with("bitcmp")) operands.insert(operands.begin(), Operand());
}

Instruction move_by_index(const std::string& name, const Operand& to, const Operand& from, Type type) {
  return {[=, indexes_source = name.starts_with("movrels_")](Wave& wave) {
    Operand source = from, destination = to;
    Operand& indexed = indexes_source ? source : destination;
    if (u64{indexed.first} + wave.s[m0] + indexed.count > vcc)
      throw Fault("the index leads past the last scalar register");
    indexed.first += wave.s[m0];
    wave.write(destination, wave.read(source, type));
  }};
}

}  // namespace

Instruction decode_scalar(Assembly& assembly) {
  std::string name = common_name(assembly.name.substr(assembly.name.starts_with("v_s_") ? 4 : 2));
  std::vector<Operand> operands = assembly.operands;
  spell_out(name, operands);
  Type type = last_type_in(name);
  if (type.kind == Type::real || name.starts_with("cmp_") || name.starts_with("cvt_"))
    return as_in_a_lane(name, operands);
  if (name.starts_with("movrel")) return move_by_index(name, operands.at(0), operands.at(1), type);
  if (name.starts_with("pack_")) type = {};

  const bool saves_exec = remove_part(name, "_saveexec");
  if (saves_exec) operands.push_back({Operand::scalar, exec, type.bits / 32U});
  const std::size_t type_start = name.rfind('_');
  auto found = computations().find(name);
  for (const std::size_t length : {type_start + 2, type_start})
    if (found == computations().end()) found = computations().find(name.substr(0, length));
  if (found == computations().end() || operands.size() < 2 || operands.size() > 3) unknown();

  operands.resize(3);
  // A shift's count and a field's place have 32 bits, whatever they apply to.
  const auto type_of = [&](const Operand& operand) { return operand.count == 1 && type.bits == 64 ? Type() : type; };
  return {[compute = found->second, saves_exec, width = u32{type.bits}, to = operands[0], a = operands[1],
           b = operands[2], a_type = type_of(operands[1]), b_type = type_of(operands[2])](Wave& wave) {
    const auto extended = [&](const Operand& operand, Type as) -> u64 {
      return as.kind == Type::signed_integer ? sign_extended(wave.read(operand, as), as.bits) : wave.read(operand, as);
    };
    const u64 second = extended(b, b_type), result = compute(extended(a, a_type), second, width, wave.scc);
    if (saves_exec) wave.write(b, result);
    wave.write(to, saves_exec ? second : result);
  }};
}

}  // namespace weft_test::amd
