// Joins the pieces of an instruction while the program is compiled.
#pragma once
#pragma GCC system_header

#include <initializer_list>

namespace weft::detail::cuda {

struct ptx_text {
  constexpr ptx_text(std::initializer_list<const char*> pieces) {
    char* end = letters;
    for (const char* piece : pieces)
      while (*piece != '\0') *end++ = *piece++;
  }

  char letters[96] = {};
};

}  // namespace weft::detail::cuda
