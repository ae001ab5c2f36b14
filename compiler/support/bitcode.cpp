#include "compiler/support/bitcode.hpp"

#define WEFT_EMBED(name, path)                          \
  extern const char name##_begin[] asm(#name "_begin"); \
  extern const char name##_end[] asm(#name "_end");     \
  asm(".text\n.balign 16\n" #name "_begin:\n.incbin \"" path "\"\n" #name "_end:\n.balign 16")

#pragma GCC visibility push(hidden)
WEFT_EMBED(weft_support, "support.bc");
WEFT_EMBED(weft_libclc, "nvptx64--.bc");
#pragma GCC visibility pop

namespace weft::compiler {

std::string_view support_bitcode() { return {weft_support_begin, weft_support_end}; }
std::string_view libclc_bitcode() { return {weft_libclc_begin, weft_libclc_end}; }

}  // namespace weft::compiler
