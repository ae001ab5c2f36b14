#include "tests/rocm/interpreter/assembly.hpp"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <array>
#include <bit>

namespace weft_test::amd {
namespace {

/// Splits at commas and spaces outside brackets.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (const char letter : text) {
    depth += letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
    if (depth != 0 || (letter != ',' && letter != ' ' && letter != '\t')) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool unwrap(std::string& word, std::string_view opening) {
  if (!word.starts_with(opening) || word.size() == opening.size()) return false;
  word = word.substr(opening.size(), word.size() - opening.size() - 1);
  return true;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

void read_number(const std::string& word, Operand& operand) {
  operand.kind = word.find('x') != std::string::npos   ? Operand::literal
                 : word.find('.') != std::string::npos ? Operand::real
                                                       : Operand::integer;
  // One of the inline constants is 1 / (2 pi).
  operand.value = operand.kind != Operand::real ? std::stoull(word, nullptr, 0)
                  : word.starts_with("0.159")   ? 0x3fc45f306dc9c882
                                                : std::bit_cast<u64>(std::stod(word));
}

/// Takes what follows the file's letter: "5" or "[4:7]".
bool read_registers(const std::string& numbers, u32 base, Operand& operand) {
  if (numbers.empty() || (numbers.front() != '[' && !is_digit(numbers.front()))) return false;
  const u32 first = std::stoul(numbers.substr(numbers.front() == '[' ? 1 : 0));
  operand.first = base + first;
  operand.count = numbers.front() == '[' ? std::stoul(numbers.substr(numbers.find(':') + 1)) - first + 1 : 1;
  return true;
}

std::optional<Operand> read_operand(std::string word, VectorFile file) {
  static const std::map<std::string, Operand> named = {
      {"off", {}},
      {"null", {}},
      {"vcc", {Operand::scalar, vcc, 2}},
      {"vcc_lo", {Operand::scalar, vcc, 1}},
      {"vcc_hi", {Operand::scalar, vcc + 1, 1}},
      {"exec", {Operand::scalar, exec, 2}},
      {"exec_lo", {Operand::scalar, exec, 1}},
      {"exec_hi", {Operand::scalar, exec + 1, 1}},
      {"m0", {Operand::scalar, m0, 1}},
      {"flat_scratch_lo", {Operand::scalar, flat_scratch, 1}},
      {"flat_scratch_hi", {Operand::scalar, flat_scratch + 1, 1}},
      {"src_scc", {Operand::condition_code}},
      {"src_shared_base", {.kind = Operand::integer, .value = shared_aperture}},
      {"src_private_base", {.kind = Operand::integer, .value = private_aperture}}};
  const bool is_negated = (word.size() > 1 && !is_digit(word[1]) && remove_prefix(word, "-")) || unwrap(word, "neg(");
  const bool is_absolute = unwrap(word, "|"), is_sign_extended = unwrap(word, "sext(");
  unwrap(word, "lit(");

  Operand operand;
  if (const auto found = named.find(word); found != named.end()) {
    operand = found->second;
  } else if (is_digit(word.front()) || word.front() == '-') {
    read_number(word, operand);
  } else if (remove_prefix(word, "ttmp") ? read_registers(word, first_trap_register, operand)
                                         : word.front() == 's' && read_registers(word.substr(1), 0, operand)) {
    operand.kind = Operand::scalar;
  } else if ((word.front() == 'v' || word.front() == 'a') &&
             read_registers(word.substr(1), word.front() == 'a' ? file.first_accumulator : 0, operand)) {
    operand.kind = Operand::vector;
    operand.half = word.ends_with(".l") ? Operand::low : word.ends_with(".h") ? Operand::high : Operand::whole;
    if (operand.first + operand.count > file.count)
      throw Fault("the kernel has only ", file.count, " vector registers");
  } else {
    return std::nullopt;
  }
  operand.is_negated = is_negated;
  operand.is_absolute = is_absolute;
  operand.is_sign_extended = is_sign_extended;
  return operand;
}

}  // namespace

u64 Operand::bits_as(Type type) const {
  if (kind == real) {
    const auto number = std::bit_cast<double>(value);
    if (type.bits == 64) return value;
    if (type.bits == 16 && type.kind == Type::real) return std::bit_cast<u16>(static_cast<_Float16>(number));
    return std::bit_cast<u32>(static_cast<float>(number));
  }
  if (type.bits < 64) return low_bits(value, 32);
  if (kind != literal || value > UINT32_MAX) return value;
  // A literal has 32 bits, and is the high word of a double.
  return type.kind == Type::real ? value << 32 : type.kind == Type::signed_integer ? sign_extended(value, 32) : value;
}

Assembly::Assembly(std::string_view text, VectorFile file) {
  const std::vector<std::string> words = words_of(text);
  name = words.at(0);
  for (const std::string& word : std::span(words).subspan(1)) {
    if (const std::optional<Operand> operand = read_operand(word, file)) {
      operands.push_back(*operand);
    } else {
      const std::size_t end = std::min(word.find_first_of(":("), word.size());
      modifiers_[word.substr(0, end)] = word.substr(std::min(end + 1, word.size()));
    }
  }
}

std::optional<std::string> Assembly::take(const std::string& modifier) {
  const auto found = modifiers_.extract(modifier);
  return found ? std::optional(found.mapped()) : std::nullopt;
}

u64 Assembly::take_number(const std::string& modifier) { return std::stoull(take(modifier).value_or("0"), nullptr, 0); }

u32 Assembly::take_bits(const std::string& modifier, u32 otherwise) {
  const std::optional<std::string> list = take(modifier);
  if (!list) return otherwise;
  u32 bits = 0;
  for (std::size_t at = 1; at < list->size(); at += 2) bits |= ((*list)[at] == '1' ? 1U : 0U) << at / 2;
  return bits;
}

Disassembler::Disassembler(const Chip& chip) : context_(nullptr, LLVMDisasmDispose) {
  [[maybe_unused]] static const bool is_ready = [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    return true;
  }();
  context_.reset(LLVMCreateDisasmCPU("amdgcn-amd-amdhsa", chip.name.c_str(), nullptr, 0, nullptr, nullptr));
}

std::pair<std::string, u32> Disassembler::read(std::span<const u8> code) const {
  std::array<char, 512> text{};
  const std::size_t size =
      LLVMDisasmInstruction(context_.get(), const_cast<u8*>(code.data()), code.size(), 0, text.data(), text.size());
  if (size == 0) throw Fault("these bytes are no instruction");
  const std::string_view line = text.data();
  return {std::string(line.substr(line.find_first_not_of(" \t"))), size};
}

bool remove_prefix(std::string& text, std::string_view prefix) {
  return text.starts_with(prefix) && remove_part(text, prefix);
}

bool remove_suffix(std::string& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.resize(text.size() - suffix.size());
  return true;
}

bool remove_part(std::string& text, std::string_view part) {
  const std::size_t at = text.find(part);
  if (at != std::string::npos) text.erase(at, part.size());
  return at != std::string::npos;
}

}  // namespace weft_test::amd
