// <cctype> in the C locale, with the tables that glibc's and Apple's headers read.
#include "compiler/devicelib/c/characters.hpp"

#include <cstdint>

using namespace weft::devicelib;

namespace {

constexpr bool is_alpha(int c) { return is_upper(c) || is_lower(c); }
constexpr bool is_alnum(int c) { return is_alpha(c) || is_digit(c); }
constexpr bool is_xdigit(int c) { return digit_value(c) < 16; }
constexpr bool is_print(int c) { return is_within(c, ' ', '~'); }
constexpr bool is_graph(int c) { return is_within(c, '!', '~'); }
constexpr bool is_blank(int c) { return c == ' ' || c == '\t'; }
constexpr bool is_cntrl(int c) { return is_within(c, 0, 31) || c == 127; }
constexpr bool is_punct(int c) { return is_graph(c) && !is_alnum(c); }

// Each class, with its bit in glibc's table and in Apple's.
#define WEFT_CLASSES(X)      \
  X(upper, 0x100, 0x8000)    \
  X(lower, 0x200, 0x1000)    \
  X(alpha, 0x400, 0x100)     \
  X(digit, 0x800, 0x400)     \
  X(xdigit, 0x1000, 0x10000) \
  X(space, 0x2000, 0x4000)   \
  X(print, 0x4000, 0x40000)  \
  X(graph, 0x8000, 0x800)    \
  X(blank, 0x1, 0x20000)     \
  X(cntrl, 0x2, 0x200)       \
  X(punct, 0x4, 0x2000)      \
  X(alnum, 0x8, 0)
#define WEFT_GLIBC_BIT(name, glibc, apple) | (is_##name(c) ? (glibc) : 0)
#define WEFT_APPLE_BIT(name, glibc, apple) | (is_##name(c) ? (apple) : 0)

constexpr int glibc_classes(int c) { return 0 WEFT_CLASSES(WEFT_GLIBC_BIT); }
constexpr std::uint32_t apple_classes(int c) { return (is_xdigit(c) ? digit_value(c) : 0)WEFT_CLASSES(WEFT_APPLE_BIT); }

/// glibc maps a negative char, unless it equals EOF, to its unsigned value.
constexpr int as_unsigned_char(int c) { return is_within(c, -128, -2) ? c + 256 : c; }
constexpr int glibc_lower(int c) { return as_unsigned_char(to_lower(c)); }
constexpr int glibc_upper(int c) { return as_unsigned_char(to_upper(c)); }

/// One of glibc's tables, which a signed or an unsigned char may index.
template <class Entry, int (*Of)(int)> struct Table {
  constexpr Table() {
    for (int c = -128; c < 256; ++c) entries[c + 128] = static_cast<Entry>(Of(c));
  }

  Entry entries[384] = {};
};

template <class Entry, int (*Of)(int)> const Entry* const* table_address() {
  static constexpr Table<Entry, Of> table;
  static constexpr const Entry* origin = table.entries + 128;
  return &origin;
}

}  // namespace

/// The start of Apple's `_RuneLocale`.
struct RuneLocale {
  constexpr RuneLocale() {
    for (int c = 0; c < 256; ++c) {
      classes[c] = apple_classes(c);
      lower[c] = to_lower(c);
      upper[c] = to_upper(c);
    }
  }

  char unused[60] = {};
  std::uint32_t classes[256] = {};
  std::int32_t lower[256] = {}, upper[256] = {};
};

// NOLINTBEGIN(bugprone-reserved-identifier): the names end in those of the C library
extern "C" {

// Each returns its bit, as glibc does, so that even the number equals the host's.
#define WEFT_DEFINE_TEST(name, glibc, apple) \
  int weft_early_is##name(int c) { return is_##name(c) ? (glibc) : 0; }
WEFT_CLASSES(WEFT_DEFINE_TEST)

int weft_early_tolower(int c) { return glibc_lower(c); }
int weft_early_toupper(int c) { return glibc_upper(c); }
int weft_early_isascii(int c) { return static_cast<int>(is_within(c, 0, 127)); }
int weft_early_toascii(int c) { return c & 127; }

const std::uint16_t* const* weft_early___ctype_b_loc() { return table_address<std::uint16_t, glibc_classes>(); }
const std::int32_t* const* weft_early___ctype_tolower_loc() { return table_address<std::int32_t, glibc_lower>(); }
const std::int32_t* const* weft_early___ctype_toupper_loc() { return table_address<std::int32_t, glibc_upper>(); }

alignas(8) extern constexpr RuneLocale weft_early__DefaultRuneLocale{};
int weft_early___maskrune(int c, unsigned long classes) { return static_cast<int>(apple_classes(c) & classes); }
int weft_early___tolower(int c) { return to_lower(c); }
int weft_early___toupper(int c) { return to_upper(c); }
}
// NOLINTEND(bugprone-reserved-identifier)
