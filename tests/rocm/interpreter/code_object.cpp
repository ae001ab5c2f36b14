#include "tests/rocm/interpreter/code_object.hpp"

#include <elf.h>

#include <cstring>

namespace weft_test::amd {
namespace {

constexpr u32 relative_relocation = 13;
constexpr std::size_t page_bytes = 4096;

template <class Entry> std::vector<Entry> table_at(std::string_view elf, u64 offset, u64 bytes) {
  std::vector<Entry> entries(bytes / sizeof(Entry));
  elf.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(Entry), offset);
  return entries;
}

Instruction decode_by_unit(std::span<Assembly> parts, const Chip& chip) {
  Assembly& first = parts.front();
  const auto is = [&](std::initializer_list<const char*> prefixes) {
    return std::ranges::any_of(prefixes, [&](const char* prefix) { return first.name.starts_with(prefix); });
  };
  if (Instruction control = decode_control(first, chip); control.run) return control;
  if (is({"v_readlane", "v_readfirstlane", "v_writelane", "v_swap", "ds_bpermute"})) return decode_across_lanes(first);
  if (is({"v_mfma", "v_wmma"})) return decode_matrix(first, chip);
  if (is({"s_", "v_s_"}) && !is({"s_load"})) return decode_scalar(first);
  return is({"v_"}) ? decode_vector(parts, chip) : decode_memory(first, chip);
}

}  // namespace

CodeObject::CodeObject(std::string_view elf, const std::string& kernel, Chip chip) : chip_(std::move(chip)) {
  const Elf64_Ehdr header = table_at<Elf64_Ehdr>(elf, 0, sizeof header).front();
  auto segments = table_at<Elf64_Phdr>(elf, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr));
  std::erase_if(segments, [](const Elf64_Phdr& segment) { return segment.p_type != PT_LOAD; });
  const std::size_t bytes =
      (segments.back().p_vaddr + segments.back().p_memsz + page_bytes - 1) / page_bytes * page_bytes;
  storage_.resize(bytes + page_bytes);
  image_ = std::span(storage_).subspan(-reinterpret_cast<u64>(storage_.data()) % page_bytes, bytes);
  by_word_ = std::vector<std::atomic<const Instruction*>>(bytes / 4);
  for (const Elf64_Phdr& segment : segments)
    elf.copy(reinterpret_cast<char*>(&image_[segment.p_vaddr]), segment.p_filesz, segment.p_offset);

  const auto sections = table_at<Elf64_Shdr>(elf, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr& section : sections) {
    for (const Elf64_Sym& symbol :
         table_at<Elf64_Sym>(elf, section.sh_offset, section.sh_type == SHT_DYNSYM ? section.sh_size : 0))
      if (&elf[sections[section.sh_link].sh_offset + symbol.st_name] == kernel + ".kd")
        descriptor_ = reinterpret_cast<const Descriptor*>(&image_[symbol.st_value]);
    for (const Elf64_Rela& relocation :
         table_at<Elf64_Rela>(elf, section.sh_offset, section.sh_type == SHT_RELA ? section.sh_size : 0)) {
      if (ELF64_R_TYPE(relocation.r_info) != relative_relocation)
        throw Fault("the interpreter knows only relative relocations");
      const u64 address = region().start + relocation.r_addend;
      std::memcpy(&image_[relocation.r_offset], &address, sizeof address);
    }
  }
  if (descriptor_ == nullptr) throw Fault("the code object has no descriptor of ", kernel);
  // Two rounding modes, and then two for denormals.
  if ((descriptor_->resources_1 >> 12 & 0xff) != 0xf0)
    throw Fault("the interpreter only rounds to nearest and keeps denormals");
  if (descriptor_->preloaded_arguments != 0 || (descriptor_->properties >> 11 & 1) != 0)
    throw Fault("the interpreter has no preloaded arguments, and no dynamic stack");
}

VectorFile CodeObject::vector_file() const {
  const u32 granule = chip_.has_one_vector_file() || wave_size() == 32 ? 8 : 4;
  const u32 count = ((descriptor_->resources_1 & 63) + 1) * granule;
  return {count, chip_.has_one_vector_file() ? ((descriptor_->resources_3 & 63) + 1) * 4 : count};
}

const Instruction& CodeObject::decode_at(u64 offset) {
  const std::lock_guard lock(decoding_);
  const auto [text, bytes] = disassembler_.read(image_.subspan(offset));
  Instruction& instruction = instructions_.emplace_back();
  try {
    instruction = decode(text);
  } catch (const Fault& fault) {
    instruction.run = [fault](Wave&) { throw Fault(fault.what()); };
  } catch (const std::logic_error&) {  // An operand is missing, or is no number.
    instruction.run = [](Wave&) { unknown(); };
  }
  instruction.text = text;
  instruction.bytes = bytes;
  by_word_[offset / 4].store(&instruction, std::memory_order_release);
  return instruction;
}

Instruction CodeObject::decode(const std::string& text) const {
  const std::size_t divider = text.find("::");
  std::vector parts = {Assembly(text.substr(0, divider), vector_file())};
  if (divider != std::string::npos) parts.emplace_back(text.substr(divider + 2), vector_file());
  std::vector<Operand> registers;
  for (const Assembly& part : parts) std::ranges::copy(part.operands, std::back_inserter(registers));

  Instruction instruction = decode_by_unit(parts, chip_);
  if (std::ranges::any_of(parts, &Assembly::has_modifiers)) unknown();
  if (instruction.loaded.count != 0) registers.erase(registers.begin());
  std::erase_if(registers, [](const Operand& operand) { return operand.count == 0; });
  instruction.registers = registers;
  return instruction;
}

}  // namespace weft_test::amd
