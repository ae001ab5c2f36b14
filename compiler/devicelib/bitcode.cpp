#include "compiler/devicelib/bitcode.hpp"

/// The size of the embedded bitcode, whose bytes follow this structure.
struct alignas(16) Embedded {
  std::size_t size;

  std::string_view bytes() const { return {reinterpret_cast<const char*>(this + 1), size}; }
};

#pragma GCC visibility push(hidden)
extern const Embedded weft_support asm("weft_support");
#pragma GCC visibility pop
// One symbol for the size and the bytes, since a Mach-O linker may move two apart.
asm(".text\n.balign 16\nweft_support:\n.quad 2f - 1f, 0\n1:\n.incbin \"devicelib.bc\"\n2:\n.balign 16");

namespace weft::compiler {

std::string_view devicelib_bitcode() { return weft_support.bytes(); }

}  // namespace weft::compiler
