// The functions of <cstring> that the standard library's headers and the optimiser call.
#include <cstddef>

using std::size_t;

extern "C" {

int weft_c_memcmp(const unsigned char* a, const unsigned char* b, size_t size) {
  for (size_t i = 0; i < size; ++i)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}

int weft_c_bcmp(const unsigned char* a, const unsigned char* b, size_t size) { return weft_c_memcmp(a, b, size); }

const void* weft_c_memchr(const unsigned char* bytes, int wanted, size_t size) {
  for (size_t i = 0; i < size; ++i)
    if (bytes[i] == static_cast<unsigned char>(wanted)) return bytes + i;
  return nullptr;
}

size_t weft_c_strlen(const char* text) {
  size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

int weft_c_strncmp(const unsigned char* a, const unsigned char* b, size_t limit) {
  for (size_t i = 0; i < limit; ++i)
    if (a[i] != b[i] || a[i] == 0) return a[i] - b[i];
  return 0;
}

int weft_c_strcmp(const unsigned char* a, const unsigned char* b) { return weft_c_strncmp(a, b, ~size_t{0}); }

const char* weft_c_strchr(const char* text, int wanted) {
  for (; *text != static_cast<char>(wanted); ++text)
    if (*text == 0) return nullptr;
  return text;
}

// libc++ also finds any 32-bit integer with this.
const wchar_t* weft_c_wmemchr(const wchar_t* text, wchar_t wanted, std::size_t length) {
  for (std::size_t i = 0; i < length; ++i)
    if (text[i] == wanted) return text + i;
  return nullptr;
}
}
