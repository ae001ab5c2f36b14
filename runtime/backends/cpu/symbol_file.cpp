#include "runtime/backends/cpu/symbol_file.hpp"

#include <cstddef>
#include <cstring>

namespace weft::runtime::cpu {
namespace {

// The layouts and numbers are those of ELF-64. macOS has no <elf.h>.
#ifdef __x86_64__
constexpr std::uint16_t host_machine = 62;
#else
constexpr std::uint16_t host_machine = 183;
#endif
constexpr std::uint16_t relocatable_file = 1;
constexpr std::uint32_t symbol_table = 2, string_table = 3, no_bits = 8;
constexpr std::uint64_t allocated_and_executable = 0x6;
constexpr std::uint8_t global_function = 0x12;

constexpr std::uint16_t text_section = 1, names_section = 3, section_count = 4;
constexpr char section_names[] = "\0.text\0.symtab\0.strtab";
constexpr std::uint32_t text_name = 1, symbols_name = 7, names_name = 15;

struct Section {
  std::uint32_t name = 0, type = 0;
  std::uint64_t flags = 0, address = 0, offset = 0, bytes = 0;
  std::uint32_t link = 0, info = 0;
  std::uint64_t alignment = 0, entry_bytes = 0;
};

struct Symbol {
  std::uint32_t name = 0;
  std::uint8_t info = 0, other = 0;
  std::uint16_t section = 0;
  std::uint64_t value = 0, bytes = 0;
};

struct Header {
  char identity[16] = "\177ELF\2\1\1";  ///< 64 bits, little-endian, version 1
  std::uint16_t type = relocatable_file, machine = host_machine;
  std::uint32_t version = 1;
  std::uint64_t entry = 0, segments_offset = 0, sections_offset = sizeof(Header);
  std::uint32_t flags = 0;
  std::uint16_t bytes = sizeof(Header), segment_bytes = 0, segments = 0;
  std::uint16_t section_bytes = sizeof(Section), sections = section_count, names = names_section;
};

/// All of the file but the names, which follow. The first section and the first symbol are always null.
struct Tables {
  Header header;
  Section sections[section_count];
  Symbol symbols[2];
};

}  // namespace

std::string symbol_file(const std::string& name, Address code, std::uint64_t bytes) {
  const std::string names = std::string(section_names, sizeof section_names) + name + '\0';
  const Tables tables{
      .header = {},
      .sections =
          {{},
           {.name = text_name, .type = no_bits, .flags = allocated_and_executable, .address = code, .bytes = bytes},
           {.name = symbols_name,
            .type = symbol_table,
            .offset = offsetof(Tables, symbols),
            .bytes = sizeof(Tables::symbols),
            .link = names_section,
            .info = 1,
            .entry_bytes = sizeof(Symbol)},
           {.name = names_name, .type = string_table, .offset = sizeof(Tables), .bytes = names.size()}},
      .symbols = {{},
                  {.name = sizeof section_names, .info = global_function, .section = text_section, .bytes = bytes}}};
  std::string file(sizeof tables, '\0');
  std::memcpy(file.data(), &tables, sizeof tables);
  return file + names;
}

}  // namespace weft::runtime::cpu
