// The functions of <cstring> and <cwchar> that only programs call. strings.cpp has those that the optimiser calls too.
#include "compiler/devicelib/c/characters.hpp"

#include <cstddef>

using std::size_t;
using namespace weft::devicelib;

namespace {

using Byte = unsigned char;
constexpr size_t no_limit = ~size_t{0};

template <class Char> size_t length_of(const Char* text, size_t limit = no_limit) {
  size_t length = 0;
  while (length < limit && text[length] != 0) ++length;
  return length;
}

/// Returns the end of the copy.
template <class Char> Char* copy(Char* to, const Char* from, size_t count) {
  for (size_t i = 0; i < count; ++i) to[i] = from[i];
  return to + count;
}

/// Copies at most `limit` characters and then a terminator, whose place it returns.
template <class Char> Char* copy_text(Char* to, const Char* from, size_t limit = no_limit) {
  Char* const end = copy(to, from, length_of(from, limit));
  *end = 0;
  return end;
}

template <class Char> Char* copy_padded(Char* to, const Char* from, size_t size) {
  Char* const end = copy(to, from, length_of(from, size));
  for (Char* rest = end; rest != to + size; ++rest) *rest = 0;
  return end;
}

template <class Char> Char* append(Char* to, const Char* from, size_t limit = no_limit) {
  copy_text(to + length_of(to), from, limit);
  return to;
}

/// Copies as BSD does: the result is always terminated, and the source's whole length is returned.
size_t copy_within(Byte* to, const Byte* from, size_t size) {
  if (size != 0) copy_text(to, from, size - 1);
  return length_of(from);
}

template <class Char> Char* find_or_end(Char* text, Char wanted) {
  while (*text != 0 && *text != wanted) ++text;
  return text;
}

template <class Char> Char* find_last(Char* items, Char wanted, size_t count) {
  while (count-- > 0)
    if (items[count] == wanted) return items + count;
  return nullptr;
}

/// Counts the leading characters that are in the set, or those that are not.
template <class Char> size_t span(Char* text, Char* set, bool is_in_set) {
  size_t length = 0;
  while (text[length] != 0 && (*find_or_end(set, text[length]) != 0) == is_in_set) ++length;
  return length;
}

template <class Char> Char* unless_end(Char* place) { return *place != 0 ? place : nullptr; }

template <class Char> Char* search(Char* items, size_t count, const Char* part, size_t part_count) {
  for (size_t start = 0; start + part_count <= count; ++start) {
    size_t matched = 0;
    while (matched < part_count && items[start + matched] == part[matched]) ++matched;
    if (matched == part_count) return items + start;
  }
  return nullptr;
}

/// Stops at the first match, so that finding all matches in a long text does not measure it each time.
template <class Char> Char* search_text(Char* text, const Char* part) {
  for (;; ++text) {
    size_t matched = 0;
    while (part[matched] != 0 && text[matched] == part[matched]) ++matched;
    if (part[matched] == 0) return text;
    if (text[matched] == 0) return nullptr;
  }
}

template <class Char> Char* next_token(Char* text, Char* separators, Char** rest) {
  if (text == nullptr) text = *rest;
  if (text == nullptr) return nullptr;
  text += span(text, separators, true);
  *rest = text + span(text, separators, false);
  if (*rest == text) return nullptr;
  if (**rest != 0) *(*rest)++ = 0;
  return text;
}

int compare_wide(const wchar_t* a, const wchar_t* b, size_t limit, bool stops_at_end) {
  for (size_t i = 0; i < limit; ++i) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
    if (stops_at_end && a[i] == 0) break;
  }
  return 0;
}

template <class Char> size_t transform(Char* to, const Char* from, size_t size) {
  const size_t length = length_of(from);
  if (length < size) copy_text(to, from);
  return length;
}

}  // namespace

extern "C" {

size_t weft_early_strnlen(const Byte* text, size_t limit) { return length_of(text, limit); }
Byte* weft_early_stpcpy(Byte* to, const Byte* from) { return copy_text(to, from); }
Byte* weft_early_strcpy(Byte* to, const Byte* from) { return copy_text(to, from), to; }
Byte* weft_early_stpncpy(Byte* to, const Byte* from, size_t size) { return copy_padded(to, from, size); }
Byte* weft_early_strncpy(Byte* to, const Byte* from, size_t size) { return copy_padded(to, from, size), to; }
Byte* weft_early_strcat(Byte* to, const Byte* from) { return append(to, from); }
Byte* weft_early_strncat(Byte* to, const Byte* from, size_t limit) { return append(to, from, limit); }
size_t weft_early_strlcpy(Byte* to, const Byte* from, size_t size) { return copy_within(to, from, size); }
size_t weft_early_strlcat(Byte* to, const Byte* from, size_t size) {
  const size_t length = length_of(to, size);
  return length + copy_within(to + length, from, size - length);
}
size_t weft_early_strxfrm(Byte* to, const Byte* from, size_t size) { return transform(to, from, size); }

Byte* weft_early_mempcpy(Byte* to, const Byte* from, size_t size) { return copy(to, from, size); }
Byte* weft_early_memccpy(Byte* to, const Byte* from, int last, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    to[i] = from[i];
    if (to[i] == static_cast<Byte>(last)) return to + i + 1;
  }
  return nullptr;
}

Byte* weft_early_strchrnul(Byte* text, int wanted) { return find_or_end<Byte>(text, wanted); }
Byte* weft_early_strrchr(Byte* text, int wanted) { return find_last<Byte>(text, wanted, length_of(text) + 1); }
Byte* weft_early_memrchr(Byte* bytes, int wanted, size_t size) { return find_last<Byte>(bytes, wanted, size); }
size_t weft_early_strspn(Byte* text, Byte* set) { return span(text, set, true); }
size_t weft_early_strcspn(Byte* text, Byte* set) { return span(text, set, false); }
Byte* weft_early_strpbrk(Byte* text, Byte* set) { return unless_end(text + span(text, set, false)); }
Byte* weft_early_strstr(Byte* text, const Byte* part) { return search_text(text, part); }
Byte* weft_early_memmem(Byte* bytes, size_t size, const Byte* part, size_t part_size) {
  return search(bytes, size, part, part_size);
}
Byte* weft_early_strtok_r(Byte* text, Byte* separators, Byte** rest) { return next_token(text, separators, rest); }
Byte* weft_early_strsep(Byte** rest, Byte* separators) {
  Byte* const token = *rest;
  if (token == nullptr) return nullptr;
  *rest = weft_early_strpbrk(token, separators);
  if (*rest != nullptr) *(*rest)++ = 0;
  return token;
}

int weft_early_strcoll(const Byte* a, const Byte* b) {
  for (; *a != 0 && *a == *b; ++a) ++b;
  return *a - *b;
}
int weft_early_strncasecmp(const Byte* a, const Byte* b, size_t limit) {
  for (size_t i = 0; i < limit; ++i)
    if (const int difference = to_lower(a[i]) - to_lower(b[i]); difference != 0 || a[i] == 0) return difference;
  return 0;
}
int weft_early_strcasecmp(const Byte* a, const Byte* b) { return weft_early_strncasecmp(a, b, no_limit); }

size_t weft_early_wcslen(const wchar_t* text) { return length_of(text); }
size_t weft_early_wcsnlen(const wchar_t* text, size_t limit) { return length_of(text, limit); }
wchar_t* weft_early_wcscpy(wchar_t* to, const wchar_t* from) { return copy_text(to, from), to; }
wchar_t* weft_early_wcsncpy(wchar_t* to, const wchar_t* from, size_t size) { return copy_padded(to, from, size), to; }
wchar_t* weft_early_wcscat(wchar_t* to, const wchar_t* from) { return append(to, from); }
wchar_t* weft_early_wcsncat(wchar_t* to, const wchar_t* from, size_t limit) { return append(to, from, limit); }
size_t weft_early_wcsxfrm(wchar_t* to, const wchar_t* from, size_t size) { return transform(to, from, size); }
int weft_early_wcscmp(const wchar_t* a, const wchar_t* b) { return compare_wide(a, b, no_limit, true); }
int weft_early_wcscoll(const wchar_t* a, const wchar_t* b) { return compare_wide(a, b, no_limit, true); }
int weft_early_wcsncmp(const wchar_t* a, const wchar_t* b, size_t limit) { return compare_wide(a, b, limit, true); }
int weft_early_wmemcmp(const wchar_t* a, const wchar_t* b, size_t count) { return compare_wide(a, b, count, false); }
wchar_t* weft_early_wcschr(wchar_t* text, wchar_t wanted) {
  wchar_t* const found = find_or_end(text, wanted);
  return *found == wanted ? found : nullptr;
}
wchar_t* weft_early_wcsrchr(wchar_t* text, wchar_t wanted) { return find_last(text, wanted, length_of(text) + 1); }
size_t weft_early_wcsspn(wchar_t* text, wchar_t* set) { return span(text, set, true); }
size_t weft_early_wcscspn(wchar_t* text, wchar_t* set) { return span(text, set, false); }
wchar_t* weft_early_wcspbrk(wchar_t* text, wchar_t* set) { return unless_end(text + span(text, set, false)); }
wchar_t* weft_early_wcsstr(wchar_t* text, const wchar_t* part) { return search_text(text, part); }
wchar_t* weft_early_wcstok(wchar_t* text, wchar_t* separators, wchar_t** rest) {
  return next_token(text, separators, rest);
}
wchar_t* weft_early_wmemcpy(wchar_t* to, const wchar_t* from, size_t count) { return copy(to, from, count), to; }
wchar_t* weft_early_wmemmove(wchar_t* to, const wchar_t* from, size_t count) {
  __builtin_memmove(to, from, count * sizeof(wchar_t));
  return to;
}
wchar_t* weft_early_wmemset(wchar_t* to, wchar_t value, size_t count) {
  for (size_t i = 0; i < count; ++i) to[i] = value;
  return to;
}
}
