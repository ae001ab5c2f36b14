#include "image/cpu_program.hpp"

#include "image/archive.hpp"

namespace weft::image {

template <class Archive> void fields(Archive& archive, CpuProgram::Fixup& f) { archive(f.offset, f.symbol); }

template <class Archive> void fields(Archive& archive, CpuProgram& p) { archive(p.bytes, p.entry, p.fixups); }

std::string encode(const CpuProgram& program) {
  Writer writer;
  writer(program);
  return writer.take();
}

CpuProgram decode_cpu_program(std::string_view code) {
  CpuProgram program;
  Reader{code}(program);
  bool inside = program.entry < program.bytes.size();
  for (const CpuProgram::Fixup& fixup : program.fixups) inside &= std::size_t{fixup.offset} + 8 <= program.bytes.size();
  if (!inside) throw FormatError("the kernel image refers to bytes outside its code");
  return program;
}

}  // namespace weft::image
