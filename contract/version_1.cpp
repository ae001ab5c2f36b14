// Version 1 stored members one after another, without tags: integers in full, and sequences behind a 32-bit length.
// The lists of members here are frozen.
#include "contract/version_1.hpp"

#include "contract/programs/check.hpp"
#include "contract/programs/cpu.hpp"
#include "contract/programs/metal.hpp"
#include "contract/programs/opencl.hpp"
#include "contract/programs/vulkan.hpp"

#include <cstring>

namespace weft::image {
namespace {

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class... T> void all(T&... values) { (read(values), ...); }
  bool at_end() const { return rest_.empty(); }

 private:
  void read(Guard& g) { all(g.offset, g.bytes, g.mask, g.flip, g.relation, g.value); }
  void read(Resource& r) { all(r.offset, r.dereferenced, r.guards); }
  void read(ArgumentRange::Dimension& d) { all(d.size_offset, d.stride_offset); }
  void read(ArgumentRange& r) { all(r.offset, r.element_bytes, r.dimensions, r.guards); }
  void read(Parameter& p) { all(p.form, p.number, p.is_const, p.bytes, p.offset); }
  void read(Variant& v) {
    all(v.target, v.architecture, v.min_version, v.features, v.refusal, v.fixed_group_size, v.resident_groups,
        v.shared_bytes, v.launch_shared_bytes, v.shared_bytes_per_subgroup, v.private_bytes, v.takes_context,
        v.can_fail, v.prints, v.resources, v.texts, v.code, v.subgroup_size, v.cluster_size, v.whole_subgroups,
        v.follows_stored_pointers, v.foreign_entry);
  }
  void read(Kernel& k) {
    all(k.name, k.argument_bytes, k.argument_alignment, k.variants, k.given_bytes, k.variable_count, k.is_exported,
        k.parameters);
  }

  void read(CpuProgram::Fixup& f) { all(f.offset, f.symbol); }
  void read(CpuVectors& v) { all(v.width, v.frame_bytes, v.resumes, v.polls); }
  void read(CpuProgram& p) { all(p.bytes, p.entry, p.fixups, p.vectors); }
  void read(CheckSite& s) {
    all(s.position, s.alignment, s.kind, s.in_library, s.polls, s.has_no_padding, s.scope, s.acquires, s.releases);
  }
  void read(CheckObject& o) { all(o.offset, o.bytes, o.name); }
  void read(CheckProgram& p) {
    all(p.code, p.sites, p.texts, p.constants, p.shared, p.stack_bytes, p.debug_file, p.debug_fixups);
  }
  void read(VulkanProgram& p) { all(p.spirv, p.constants, p.reads_argument_buffer); }
  void read(OpenClProgram::Parameter& p) { all(p.kind, p.offset); }
  void read(OpenClProgram& p) { all(p.source, p.constants, p.parameters); }
  void read(MetalProgram::Buffer& b) { all(b.kind, b.offset); }
  void read(MetalProgram& p) {
    all(p.source, p.function, p.constants, p.buffers, p.dynamic_shared, p.subgroup_arrays, p.uses_subgroups);
  }

  template <archive::Number T> void read(T& value) {
    value = static_cast<T>(archive::read_number(take(sizeof value), sizeof value));
  }
  void read(std::string& text) { text = take(length()); }
  template <class T, std::size_t N> void read(std::array<T, N>& items) {
    for (T& item : items) read(item);
  }
  template <class T> void read(std::vector<T>& items) {
    // Grows item by item, so that a false length runs out of bytes before it runs out of memory.
    for (std::uint32_t left = length(); left != 0; --left) read(items.emplace_back());
  }

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw FormatError("the kernel image is truncated");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  std::uint32_t length() { return archive::read_number(take(4), 4); }

  std::string_view rest_;
};

template <class Program> void convert(std::string& code) {
  Program program;
  Reader(code).all(program);
  code = encode_program(program);
}

void convert_code(Variant& variant) {
  if (variant.code.empty()) return;
  if (variant.target == "cpu") convert<CpuProgram>(variant.code);
  if (variant.target == "check") convert<CheckProgram>(variant.code);
  if (variant.target == "vulkan") convert<VulkanProgram>(variant.code);
  if (variant.target == "opencl") convert<OpenClProgram>(variant.code);
  // This version wrote no code for stored pointers on opencl, because no device had them.
  if (variant.target == "opencl" && decode_program<OpenClProgram>(variant.code).source.empty()) {
    variant.code.clear();
    variant.refusal = "it follows stored pointers, for which its version of Weft made no OpenCL code; rebuild it";
  }
  if (variant.target == "metal") convert<MetalProgram>(variant.code);
}

}  // namespace

Kernel read_version_1(std::string_view body) {
  Kernel kernel;
  Reader reader(body);
  reader.all(kernel);
  // An image may end before either of these sections.
  if (!reader.at_end()) reader.all(kernel.ranges);
  if (!reader.at_end())
    for (Variant& variant : kernel.variants) reader.all(variant.dynamic_shared_accesses);
  std::ranges::for_each(kernel.variants, convert_code);
  return kernel;
}

}  // namespace weft::image
