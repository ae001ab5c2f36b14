#include "contract/programs/webgpu.hpp"

#include <algorithm>
#include <string_view>

namespace weft::image {
namespace {

using Access = WebGpuProgram::Access;
using Slot = WebGpuProgram::Slot;
using std::to_string;

struct AccessNames {
  std::string_view accessor, atomic_function;
};

/// In the order of `Access`.
constexpr AccessNames access_names[] = {{"load", ""},
                                        {"load2", ""},
                                        {"load4", ""},
                                        {"store", ""},
                                        {"store2", ""},
                                        {"store4", ""},
                                        {"atomic_load", ""},
                                        {"atomic_store", ""},
                                        {"exchange", "atomicExchange"},
                                        {"compare_exchange", ""},
                                        {"add", "atomicAdd"},
                                        {"subtract", "atomicSub"},
                                        {"and", "atomicAnd"},
                                        {"or", "atomicOr"},
                                        {"xor", "atomicXor"},
                                        {"min", "atomicMin"},
                                        {"max", "atomicMax"},
                                        {"signed_min", ""},
                                        {"signed_max", ""}};

constexpr std::uint32_t bit(Access access) { return 1U << static_cast<unsigned>(access); }

unsigned words_of(Access access) { return access > Access::store4 ? 1 : 1U << static_cast<unsigned>(access) % 3; }
bool loads(Access access) { return access <= Access::load4 || access == Access::atomic_load; }
bool stores(Access access) {
  return (access >= Access::store && access <= Access::store4) || access == Access::atomic_store;
}

std::string type_of(unsigned words) { return words == 1 ? "u32" : "vec" + to_string(words) + "u"; }
std::string literal(std::uint32_t value) { return to_string(value) + "u"; }

std::string input_word(std::uint32_t offset) {
  return "inputs[" + to_string(offset / 16) + "]." + "xyzw"[offset / 4 % 4];
}

/// A storage binding, with the widest elements that suit all its accesses.
class Binding {
 public:
  Binding(std::size_t number, std::uint32_t accesses) : name_("buffer" + to_string(number)) {
    is_atomic_ = accesses >= bit(Access::atomic_load);
    // A store to one component may rewrite its whole vector, so no element may be wider than a store.
    if (is_atomic_ || (accesses & bit(Access::store)) != 0) return;
    if ((accesses & (bit(Access::load2) | bit(Access::store2))) != 0) words_ = 2;
    if ((accesses & (bit(Access::load4) | bit(Access::store4))) != 0 && (accesses & bit(Access::store2)) == 0)
      words_ = 4;
  }

  std::string declaration(bool is_read_only) const {
    return (is_read_only ? "var<storage, read> " : "var<storage, read_write> ") + name_ + ": array<" +
           (is_atomic_ ? "atomic<u32>" : type_of(words_)) + ">;\n";
  }

  /// The statements that do an access at the offset `at`.
  std::string body(Access access) const {
    const unsigned words = words_of(access);
    if (loads(access)) return "return " + load(words) + ";";
    if (stores(access)) return store(words) + " return;";
    if (access == Access::compare_exchange)
      return "loop { let seen = atomicCompareExchangeWeak(&" + element(0) +
             ", expected, value); if seen.exchanged || seen.old_value != expected { return seen.old_value; } } return "
             "0u;";
    // A binding's words are unsigned for all its slots.
    if (access == Access::signed_min || access == Access::signed_max)
      return "var old = atomicLoad(&" + element(0) + "); loop { if i32(old) " +
             (access == Access::signed_min ? "<=" : ">=") +
             " i32(value) { return old; } let seen = atomicCompareExchangeWeak(&" + element(0) +
             ", old, value); if seen.exchanged { return old; } old = seen.old_value; } return old;";
    return "return " + std::string(access_names[static_cast<int>(access)].atomic_function) + "(&" + element(0) +
           ", value);";
  }

 private:
  std::string element(unsigned index) const {
    return name_ + "[at / " + literal(words_ * 4) + (index != 0 ? " + " + literal(index) : "") + "]";
  }

  std::string load(unsigned words) const {
    if (words == 1 && words_ > 1) return element(0) + "[at / 4u % " + literal(words_) + "]";
    if (words < words_) return "select(" + element(0) + ".xy, " + element(0) + ".zw, (at & 8u) != 0u)";
    std::string parts;
    for (unsigned i = 0; i < words / words_; ++i)
      parts += (i != 0 ? ", " : "") + (is_atomic_ ? "atomicLoad(&" + element(i) + ")" : element(i));
    return words == words_ ? parts : type_of(words) + "(" + parts + ")";
  }

  std::string store(unsigned words) const {
    std::string statements;
    for (unsigned i = 0; i < words / words_; ++i) {
      const std::string part =
          words == words_ ? "value" : "value." + std::string("xyzw").substr(std::size_t{i} * words_, words_);
      statements += is_atomic_ ? "atomicStore(&" + element(i) + ", " + part + ");" : element(i) + " = " + part + ";";
    }
    return statements;
  }

  std::string name_;
  unsigned words_ = 1;
  bool is_atomic_;
};

std::string heading(Access access, std::size_t slot, bool takes_range) {
  const std::string type = type_of(words_of(access));
  return "fn " + accessor_name(access, slot) + "(" + (takes_range ? "high: u32, " : "") + "low: u32" +
         (access == Access::compare_exchange ? ", expected: u32" : "") + (loads(access) ? "" : ", value: " + type) +
         ")" + (stores(access) ? "" : " -> " + type);
}

class Completion {
 public:
  Completion(const WebGpuProgram& program, std::uint32_t argument_bytes, const WgslSettings& settings)
      : program_(program), settings_(settings), argument_bytes_(argument_bytes) {
    std::vector<std::uint32_t> accesses(settings.binding_count);
    for (std::size_t i = 0; i < program.slots.size(); ++i) {
      const Slot& slot = program.slots[i];
      for (std::size_t binding = 0; binding < accesses.size(); ++binding) {
        if (slot.kind != Slot::Kind::any && settings.slot_bindings[i] != binding) continue;
        has_aliases_ |= accesses[binding] != 0;
        accesses[binding] |= slot.accesses;
      }
    }
    for (const std::uint32_t each : accesses) bindings_.emplace_back(bindings_.size(), each);
  }

  std::string print() const {
    return directives() + declarations() + launch_functions() + accessors() + entry() + "\n" + program_.source;
  }

 private:
  bool has_subgroups() const { return program_.has_subgroup_operations && settings_.subgroup_size > 1; }

  std::string directives() const {
    // Weft's compiler has already made each subgroup reach its collectives together.
    return has_subgroups() && settings_.declares_extensions
               ? "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n"
               : "";
  }

  std::string declarations() const {
    const std::uint32_t bytes = webgpu_input_bytes(program_.slots.size(), argument_bytes_, settings_.range_count);
    std::string text = "@group(0) @binding(0) var<uniform> inputs: array<vec4u, " + to_string(bytes / 16) + ">;\n";
    for (std::size_t i = 0; i < bindings_.size(); ++i)
      text += "@group(0) @binding(" + to_string(i + 1) + ") " + bindings_[i].declaration(settings_.is_read_only(i));
    const auto size = [](std::string_view name, std::uint32_t shared_bytes) {
      return "const " + std::string(name) + "_words = " + literal(std::max((shared_bytes + 15) / 16, 1U) * 4) + ";\n";
    };
    return text + size("dynamic_shared", settings_.dynamic_shared_bytes) +
           size("subgroup_arrays", settings_.subgroup_array_bytes);
  }

  /// These are functions and not constants, since an overflow or a bad index in a constant expression is an error.
  std::string launch_functions() const {
    std::string text;
    for (const unsigned axis : {0, 1, 2})
      text += std::string("fn group_size_") + "xyz"[axis] + "() -> u32 { return " +
              literal(settings_.group_size[axis]) + "; }\n";
    text += "fn subgroup_size() -> u32 { return " + literal(settings_.subgroup_size) + "; }\n";
    text += std::string("fn has_nvidia_estimates() -> bool { return ") +
            (settings_.has_nvidia_estimates ? "true" : "false") + "; }\n";
    text += has_aliases_ ? "fn barrier_for_aliases() { storageBarrier(); }\n" : "fn barrier_for_aliases() {}\n";
    text += settings_.proves_uniformity
                ? "var<workgroup> agreed: u32;\n"
                  "fn agree(thread: u32, condition: bool) -> bool { if thread == 0u { agreed = u32(condition); } "
                  "return workgroupUniformLoad(&agreed) != 0u; }\n"
                : "fn agree(thread: u32, condition: bool) -> bool { return condition; }\n";
    if (!program_.has_subgroup_operations) return text;
    return text + (has_subgroups() ? "fn shuffle(word: u32, lane: u32) -> u32 { return subgroupShuffle(word, lane); }\n"
                                     "fn ballot(flag: bool) -> vec2u { return subgroupBallot(flag).xy; }\n"
                                   : "fn shuffle(word: u32, lane: u32) -> u32 { return word; }\n"
                                     "fn ballot(flag: bool) -> vec2u { return vec2u(u32(flag), 0u); }\n");
  }

  std::string access_to_any(Access access) const {
    const std::uint32_t table = webgpu_inputs::ranges(program_.slots.size(), argument_bytes_) / 16;
    std::string text = "\n  let range = inputs[" + literal(table) + " + min((high >> " +
                       literal(virtual_range_bits - 32) + ") & " + literal((1U << range_index_bits) - 1) + ", " +
                       literal(settings_.range_count - 1) + ")];\n  let at = low + range.y;\n";
    for (std::size_t i = 0; i + 1 < bindings_.size(); ++i)
      text += "  if range.x == " + literal(i) + " { " + bindings_[i].body(access) + " }\n";
    return text + "  " + bindings_.back().body(access) + "\n";
  }

  std::string accessors() const {
    std::string text;
    for (std::size_t i = 0; i < program_.slots.size(); ++i) {
      const Slot& slot = program_.slots[i];
      const bool is_any = slot.kind == Slot::Kind::any;
      for (std::size_t number = 0; number < std::size(access_names); ++number) {
        const auto access = static_cast<Access>(number);
        if (!slot.has(access)) continue;
        text += heading(access, i, is_any) + " {" +
                (is_any ? access_to_any(access)
                        : " let at = low + " + input_word(webgpu_inputs::biases + i * 4) + "; " +
                              bindings_[settings_.slot_bindings[i]].body(access) + " ") +
                "}\n";
      }
    }
    return text;
  }

  std::string entry() const {
    const auto [x, y, z] = settings_.group_size;
    const std::string body = settings_.is_folded
                                 ? "let index = group.y * " + input_word(webgpu_inputs::row_groups) +
                                       " + group.x; if index < " + input_word(offsetof(DispatchContext, group_count)) +
                                       " { kernel(thread, vec3u(index, 0u, 0u)); }"
                                 : "kernel(thread, group);";
    return "@compute @workgroup_size(" + to_string(x * y * z) +
           ")\nfn weft_kernel(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) { " +
           body + " }\n";
  }

  const WebGpuProgram& program_;
  const WgslSettings& settings_;
  std::uint32_t argument_bytes_;
  std::vector<Binding> bindings_;
  bool has_aliases_ = false;
};

}  // namespace

bool WebGpuProgram::Slot::is_written() const {
  return (accesses & ~(bit(Access::load) | bit(Access::load2) | bit(Access::load4) | bit(Access::atomic_load))) != 0;
}

std::string accessor_name(Access access, std::size_t slot) {
  return std::string(access_names[static_cast<int>(access)].accessor) + "_" + to_string(slot);
}

WgslSettings typical_wgsl_settings(const WebGpuProgram& program) {
  WgslSettings settings{.group_size = {64, 1, 1}, .subgroup_size = 32};
  for (const Slot& slot : program.slots) {
    settings.slot_bindings.push_back(settings.binding_count++);
    if (slot.kind == Slot::Kind::any) settings.range_count = 16;
  }
  return settings;
}

std::string complete_wgsl(const WebGpuProgram& program, std::uint32_t argument_bytes, const WgslSettings& settings) {
  return Completion(program, argument_bytes, settings).print();
}

}  // namespace weft::image
