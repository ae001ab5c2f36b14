#include "compiler/targets/webgpu/objects.hpp"

#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/legalise/words.hpp"

namespace weft::compiler {
namespace {

/// WGSL rounds the size of each shared variable up to this.
constexpr std::uint64_t shared_granule = 16;

/// Tint's limit. A larger array in shared memory is declared with this size, since no device would launch its kernel.
constexpr std::uint64_t max_elements = 65'535;

bool has_fixed_size(const Value& object) {
  return kind_of(object) == ObjectKind::variable || kind_of(object) == ObjectKind::shared;
}

std::uint64_t element_bytes(const Value& object) { return word_layout_of(object).in_fours ? 16 : 4; }

std::uint64_t element_count(const Value& object) {
  return std::max<std::uint64_t>(divideCeil(size_of_object(object), element_bytes(object)), 1);
}

/// Prints `offset / unit`.
std::string index_of(const Value* offset, std::uint64_t unit, WgslObjects::Printer operand) {
  using namespace PatternMatch;
  const Value* index = nullptr;
  if (match(offset, m_Shl(m_Value(index), m_SpecificInt(Log2_64(unit))))) return operand(index);
  return formatv("({0} >> {1}u)", operand(offset), Log2_64(unit));
}

StringRef function_of(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
    case AtomicRMWInst::Xchg: return "atomicExchange";
    case AtomicRMWInst::Add: return "atomicAdd";
    case AtomicRMWInst::Sub: return "atomicSub";
    case AtomicRMWInst::And: return "atomicAnd";
    case AtomicRMWInst::Or: return "atomicOr";
    case AtomicRMWInst::Xor: return "atomicXor";
    case AtomicRMWInst::UMin: return "atomicMin";
    case AtomicRMWInst::UMax: return "atomicMax";
    default: unexpected(update);
  }
}

}  // namespace

void check_array_sizes(Function& entry, Diagnostics& diagnostics) {
  for (const AllocaInst* variable : all<AllocaInst>(entry))
    if (element_count(*variable) > max_elements)
      return diagnostics.error(formatv("it has a local variable of {0} bytes, and WGSL's arrays hold at most {1} words",
                                       size_of_object(*variable), max_elements),
                               variable->getDebugLoc());
}

WgslObjects::WgslObjects(Module& module, std::uint32_t argument_offset)
    : argument_offset_(argument_offset), argument_bytes_(load_facts<KernelInfo>(module).argument_bytes) {
  for (const Instruction* access : object_accesses(module)) {
    const Value* const place = location_of(*access).object;
    if (is_read_only(kind_of(*place))) continue;
    const bool is_variable = isa<AllocaInst>(place);
    Object& object =
        objects_.try_emplace(place, (is_variable ? "array" : "shared") + utostr(objects_.size())).first->second;
    object.is_atomic |= !is_variable && (access->isAtomic() || access->isVolatile());
    object.has_compare_exchange |= isa<AtomicCmpXchgInst>(access);
  }
}

std::string WgslObjects::type_of(const Value& object) const {
  const bool in_fours = word_layout_of(object).in_fours;
  const StringRef words =
      kind_of(object) == ObjectKind::dynamic_shared ? "dynamic_shared_words" : "subgroup_arrays_words";
  return formatv("array<{0}, {1}>",
                 objects_.lookup(&object).is_atomic ? "atomic<u32>"
                 : in_fours                         ? "vec4u"
                                                    : "u32",
                 has_fixed_size(object) ? utostr(std::min(element_count(object), max_elements))
                                        : words.str() + (in_fours ? " / 4" : ""));
}

std::string WgslObjects::declarations() const {
  std::string text;
  for (const auto& [place, object] : objects_) {
    if (isa<AllocaInst>(place)) continue;
    text += formatv("var<workgroup> {0}: {1};\n", object.name, type_of(*place));
    if (object.has_compare_exchange)
      text += "fn compare_exchange_" + object.name +
              "(index: u32, expected: u32, value: u32) -> u32 {\n  loop {\n    let seen = atomicCompareExchangeWeak(&" +
              object.name +
              "[index], expected, value);\n"
              "    if seen.exchanged || seen.old_value != expected { return seen.old_value; }\n  }\n  return 0u;\n}\n";
  }
  return text;
}

std::uint64_t WgslObjects::shared_bytes() const {
  std::uint64_t bytes = 0;
  for (const Value* object : make_first_range(objects_)) {
    if (kind_of(*object) == ObjectKind::shared) bytes += alignTo(size_of_object(*object), shared_granule);
    if (kind_of(*object) == ObjectKind::subgroup_arrays) bytes += shared_granule;  // The launch's size is rounded up.
  }
  return bytes;
}

std::string WgslObjects::declare(const AllocaInst& variable) const {
  if (!objects_.contains(&variable)) return "";
  return formatv("  var {0}: {1};\n", objects_.lookup(&variable).name, type_of(variable));
}

std::string WgslObjects::place(const Instruction& access, Printer operand) const {
  const auto [object, offset] = location_of(access);
  const bool is_input = is_read_only(kind_of(*object)), is_whole = accessed_type(access)->isVectorTy();
  const std::string name = is_input ? "inputs" : objects_.lookup(object).name;
  const std::uint64_t unit = is_input ? 16 : element_bytes(*object),
                      first = kind_of(*object) == ObjectKind::arguments ? argument_offset_ / unit : 0;
  const bool takes_component = unit == 16 && !is_whole;

  // A constant index that is out of bounds is an error, even in code that never runs.
  if (const auto* constant = dyn_cast<ConstantInt>(offset)) {
    const std::uint64_t at = constant->getZExtValue();
    std::uint64_t known_bytes = unit;
    if (has_fixed_size(*object)) known_bytes = std::min(size_of_object(*object), max_elements * unit);
    if (kind_of(*object) == ObjectKind::context) known_bytes = argument_offset_;
    if (kind_of(*object) == ObjectKind::arguments) known_bytes = argument_bytes_;
    const std::string index = utostr(first + at / unit) + "u";
    return name + "[" + (at < known_bytes ? index : "at_run_time(" + index + ")") + "]" +
           (takes_component ? std::string(".") + "xyzw"[at / 4 % 4] : "");
  }
  const std::string start = first != 0 ? utostr(first) + "u + " : "";
  if (!takes_component) return name + "[" + start + index_of(offset, unit, operand) + "]";
  return formatv("{0}[{1}{2} / 4u][{2} % 4u]", name, start, index_of(offset, 4, operand));
}

std::string WgslObjects::access(const Instruction& access, Printer operand) const {
  const auto [object, offset] = location_of(access);
  const Type* const type = accessed_type(access);
  const auto as = [&](StringRef scalar, StringRef vector, const std::string& value) -> std::string {
    return type->isFPOrFPVectorTy() ? formatv("bitcast<{0}>({1})", type->isVectorTy() ? vector : scalar, value) : value;
  };
  if (isa<AtomicCmpXchgInst>(access))
    return formatv("compare_exchange_{0}({1}, {2}, {3})", objects_.lookup(object).name, index_of(offset, 4, operand),
                   operand(access.getOperand(1)), operand(access.getOperand(2)));
  const std::string element = place(access, operand);
  if (const auto* update = dyn_cast<AtomicRMWInst>(&access))
    return formatv("{0}(&{1}, {2})", function_of(*update), element, operand(update->getValOperand()));
  const bool is_atomic = objects_.lookup(object).is_atomic;
  if (isa<LoadInst>(access)) return as("f32", "vec4f", is_atomic ? "atomicLoad(&" + element + ")" : element);
  const std::string value = as("u32", "vec4u", operand(access.getOperand(0)));
  return is_atomic ? "atomicStore(&" + element + ", " + value + ")" : element + " = " + value;
}

}  // namespace weft::compiler
