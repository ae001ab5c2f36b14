// Encodes the code of each target that has more than text.
#include "image/archive.hpp"
#include "image/check_program.hpp"
#include "image/cpu_program.hpp"
#include "image/metal_program.hpp"
#include "image/opencl_program.hpp"
#include "image/vulkan_program.hpp"

namespace weft::image {

template <class Archive> void fields(Archive& archive, CpuProgram::Fixup& f) { archive(f.offset, f.symbol); }

template <class Archive> void fields(Archive& archive, CpuVectors& v) {
  archive(v.width, v.frame_bytes, v.resumes, v.polls);
}

template <class Archive> void fields(Archive& archive, CpuProgram& p) {
  archive(p.bytes, p.entry, p.fixups, p.vectors);
}

template <class Archive> void fields(Archive& archive, CheckSite& s) {
  archive(s.position, s.alignment, s.kind, s.in_library, s.polls, s.has_no_padding, s.scope, s.acquires, s.releases);
}

template <class Archive> void fields(Archive& archive, CheckObject& o) { archive(o.offset, o.bytes, o.name); }

template <class Archive> void fields(Archive& archive, CheckProgram& p) {
  archive(p.code, p.sites, p.texts, p.constants, p.shared, p.stack_bytes, p.debug_file, p.debug_fixups);
}

template <class Archive> void fields(Archive& archive, VulkanProgram& p) {
  archive(p.spirv, p.constants, p.reads_argument_buffer);
}

template <class Archive> void fields(Archive& archive, OpenClProgram::Parameter& p) { archive(p.kind, p.offset); }

template <class Archive> void fields(Archive& archive, OpenClProgram& p) {
  archive(p.source, p.constants, p.parameters);
}

template <class Archive> void fields(Archive& archive, MetalProgram::Buffer& b) { archive(b.kind, b.offset); }

template <class Archive> void fields(Archive& archive, MetalProgram& p) {
  archive(p.source, p.function, p.constants, p.buffers, p.dynamic_shared, p.subgroup_arrays, p.uses_subgroups);
}

namespace {

template <class Program> std::string to_bytes(const Program& program) {
  Writer writer;
  writer(program);
  return writer.take();
}

template <class Program> Program from_bytes(std::string_view code) {
  Program program;
  Reader{code}(program);
  return program;
}

bool is_consistent(const CpuProgram& program) {
  bool inside = program.entry < program.bytes.size() && program.vectors.width != 0;
  for (const CpuProgram::Fixup& fixup : program.fixups) inside &= std::size_t{fixup.offset} + 8 <= program.bytes.size();
  return inside;
}

void require_inside(bool inside) {
  if (!inside) throw FormatError("the kernel image refers to bytes outside its code");
}

}  // namespace

std::string encode(const CheckProgram& program) { return to_bytes(program); }
std::string encode(const CpuProgram& program) { return to_bytes(program); }
std::string encode(const VulkanProgram& program) { return to_bytes(program); }
std::string encode(const OpenClProgram& program) { return to_bytes(program); }
std::string encode(const MetalProgram& program) { return to_bytes(program); }

CpuProgram decode_cpu_program(std::string_view code) {
  auto program = from_bytes<CpuProgram>(code);
  require_inside(is_consistent(program));
  return program;
}

CheckProgram decode_check_program(std::string_view code) {
  auto program = from_bytes<CheckProgram>(code);
  bool inside = is_consistent(program.code) && !program.shared.empty();
  for (const CheckSite& site : program.sites) inside &= site.position < program.texts.size();
  for (const auto* objects : {&program.constants, &program.shared})
    for (const CheckObject& object : *objects) inside &= object.name < program.texts.size();
  for (const std::uint32_t offset : program.debug_fixups)
    inside &= std::size_t{offset} + 8 <= program.debug_file.size();
  require_inside(inside);
  return program;
}

VulkanProgram decode_vulkan_program(std::string_view code) { return from_bytes<VulkanProgram>(code); }

OpenClProgram decode_opencl_program(std::string_view code) { return from_bytes<OpenClProgram>(code); }

MetalProgram decode_metal_program(std::string_view code) { return from_bytes<MetalProgram>(code); }

}  // namespace weft::image
