// What libc++ compiles into its library for the built-in types: to_string of integers, and sort.
#include <cstddef>
#include <cstdint>

using std::size_t;

/// A std::string that holds its characters itself, as any integer's fit.
struct alignas(8) ShortString {
  unsigned char bytes[24];
};

namespace {

/// The length is doubled and comes first, except on Apple's processors, where it is plain and comes last.
template <class Integer> void write_decimal(ShortString& text, Integer value, bool is_apple_arm) {
  const bool is_negative = value < 0;
  std::uint64_t magnitude = is_negative ? 0 - static_cast<std::uint64_t>(value) : value;
  size_t length = is_negative ? 2 : 1;
  for (std::uint64_t rest = magnitude; rest >= 10; rest /= 10) ++length;
  text.bytes[is_apple_arm ? 23 : 0] = is_apple_arm ? length : 2 * length;
  unsigned char* const digits = text.bytes + (is_apple_arm ? 0 : 1);
  digits[0] = '-';
  for (size_t place = length; place > (is_negative ? 1 : 0); magnitude /= 10) digits[--place] = '0' + magnitude % 10;
}

/// Heapsort needs no stack, and no input makes it slow.
template <class T> void heap_sort(T* items, size_t count) {
  for (size_t unheaped = count / 2; count > 1;) {
    const bool builds = unheaped != 0;
    size_t hole = builds ? --unheaped : 0;
    const T held = items[builds ? hole : --count];
    if (!builds) items[count] = items[0];
    for (size_t child = 2 * hole + 1; child < count; hole = child, child = 2 * hole + 1) {
      if (child + 1 < count && items[child] < items[child + 1]) ++child;
      if (!(held < items[child])) break;
      items[hole] = items[child];
    }
    items[hole] = held;
  }
}

}  // namespace

#define WEFT_DEFINE_TO_STRING(Integer, code, prefix, is_apple_arm)                                             \
  ShortString to_string_##prefix##code(Integer value) asm("weft_early_" #prefix "_ZNSt3__19to_stringE" #code); \
  ShortString to_string_##prefix##code(Integer value) {                                                        \
    ShortString text = {};                                                                                     \
    write_decimal(text, value, is_apple_arm);                                                                  \
    return text;                                                                                               \
  }
#define WEFT_DEFINE_BOTH(Integer, code) \
  WEFT_DEFINE_TO_STRING(Integer, code, , false) WEFT_DEFINE_TO_STRING(Integer, code, apple_arm_, true)
WEFT_DEFINE_BOTH(std::int32_t, i)
WEFT_DEFINE_BOTH(std::uint32_t, j)
WEFT_DEFINE_BOTH(std::int64_t, l)
WEFT_DEFINE_BOTH(std::uint64_t, m)
WEFT_DEFINE_BOTH(std::int64_t, x)
WEFT_DEFINE_BOTH(std::uint64_t, y)

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define WEFT_DEFINE_SORT(T, code)                                                                                 \
  void sort_##code(T* begin, T* end, const void* less) asm("weft_early__ZNSt3__16__sortIRNS_6__lessI" #code #code \
                                                           "EEP" #code "EEvT0_S5_T_");                            \
  void sort_##code(T* begin, T* end, const void* /*less*/) { heap_sort(begin, end - begin); }
WEFT_DEFINE_SORT(signed char, a)
WEFT_DEFINE_SORT(unsigned char, h)
WEFT_DEFINE_SORT(std::int16_t, s)
WEFT_DEFINE_SORT(std::uint16_t, t)
WEFT_DEFINE_SORT(std::int32_t, i)
WEFT_DEFINE_SORT(std::uint32_t, j)
WEFT_DEFINE_SORT(std::int64_t, l)
WEFT_DEFINE_SORT(std::uint64_t, m)
WEFT_DEFINE_SORT(std::int64_t, x)
WEFT_DEFINE_SORT(std::uint64_t, y)
WEFT_DEFINE_SORT(float, f)
WEFT_DEFINE_SORT(double, d)
// NOLINTEND(bugprone-macro-parentheses)
