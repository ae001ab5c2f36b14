#include "compiler/support/bitcode.hpp"

// One symbol for the size and the bytes, since a Mach-O linker may move two apart.
#define WEFT_EMBED(name, path)           \
  extern const Embedded name asm(#name); \
  asm(".text\n.balign 16\n" #name ":\n.quad 2f - 1f, 0\n1:\n.incbin \"" path "\"\n2:\n.balign 16")

/// The bytes follow it.
struct alignas(16) Embedded {
  std::size_t size;

  std::string_view bytes() const { return {reinterpret_cast<const char*>(this + 1), size}; }
};

#pragma GCC visibility push(hidden)
WEFT_EMBED(weft_support, "support.bc");
WEFT_EMBED(weft_libclc, "nvptx64--.bc");
#pragma GCC visibility pop

namespace weft::compiler {

std::string_view support_bitcode() { return weft_support.bytes(); }
std::string_view libclc_bitcode() { return weft_libclc.bytes(); }

}  // namespace weft::compiler
