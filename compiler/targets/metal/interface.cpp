#include "compiler/targets/metal/interface.hpp"

#include "compiler/emit/c_family/usage.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/textures.hpp"
#include "compiler/targets/metal/definitions.hpp"
#include "contract/dispatch.hpp"
#include "contract/report.hpp"

namespace weft::compiler {
namespace {

using image::MetalProgram;

/// Returns the objects that are accessed at thread-dependent addresses. Control dependence is ignored, since only speed
/// depends on this.
SmallPtrSet<const Value*, 8> accessed_by_thread(Function& entry) {
  SetVector<Instruction*> varying;
  for (Instruction& instruction : instructions(entry))
    if (const auto builtin = builtin_of(instruction);
        builtin == Builtin::local_id || builtin == Builtin::subgroup_lane || instruction.isAtomic() ||
        (isa<LoadInst>(instruction) && isa_and_present<AllocaInst>(location_of(instruction).object)))
      varying.insert(&instruction);
  SmallPtrSet<const Value*, 8> objects;
  for (std::size_t i = 0; i < varying.size(); ++i) {
    if (address_of(*varying[i]) != nullptr) objects.insert(location_of(*varying[i]).object);
    for (User* user : varying[i]->users()) varying.insert(cast<Instruction>(user));
  }
  return objects;
}

}  // namespace

MetalInterface::MetalInterface(Module& module, Prelude& prelude, MetalProgram& program)
    : prelude_(prelude), program_(program) {
  Function& entry = entry_of(module);
  const auto by_thread = accessed_by_thread(entry);
  const MapVector<Value*, Usage> objects = global_objects(module);
  const bool through_table = objects.contains(nullptr);
  SmallVector<Input> inputs;
  SmallVector<Value*> shared;
  bool reads_arguments = false;
  for (const auto& [object, usage] : objects) {
    if (object == nullptr) continue;
    const ObjectKind kind = kind_of(*object);
    if (is_shared(kind)) {
      shared.push_back(object);
    } else if (kind == ObjectKind::arguments) {
      reads_arguments = true;
    } else if (kind != ObjectKind::binding) {
      inputs.push_back({kind == ObjectKind::context ? Kind::context : Kind::constants, 0, object});
    } else if (const auto [holder, offset] = source_of(*object); holder == ObjectKind::context) {
      inputs.push_back({offset == offsetof(image::LaunchContext, failure) ? Kind::failure : Kind::output, 0, object});
    } else {
      inputs.push_back({usage.written     ? Kind::written
                        : usage.invariant ? Kind::unchanging
                                          : Kind::read,
                        offset, object});
      if (inputs.back().kind == Kind::unchanging && !by_thread.contains(object)) in_constant_space_.insert(object);
      reads_arguments = true;
    }
  }
  if (reads_arguments) inputs.push_back({Kind::arguments, 0, &object_of(module, ObjectKind::arguments)});
  if (!texture_accesses(entry).empty()) inputs.push_back({Kind::textures, 0, nullptr});
  if (through_table) {
    in_constant_space_.clear();
    inputs.push_back({Kind::ranges, 0, nullptr});
  }

  std::ranges::sort(inputs, {}, [](const Input& input) { return std::pair(input.kind, input.offset); });
  const std::uint64_t argument_bytes = load_facts<KernelInfo>(module).argument_bytes;
  for (const Input& input : inputs) pass(input, through_table, argument_bytes);
  for (Value* object : shared) declare_shared(*object);
  add_builtins(entry);
}

void MetalInterface::bind(const Input& input, const Twine& declaration) {
  parameters.push_back((declaration + " [[buffer(" + Twine(program_.buffers.size()) + ")]]").str());
  program_.buffers.push_back({input.kind, input.offset});
}

void MetalInterface::pass(const Input& input, bool through_table, std::uint64_t argument_bytes) {
  switch (input.kind) {
    case Kind::failure:
    case Kind::output:
      return bind(input, "device uchar* __restrict " +
                             (names[input.object] = input.kind == Kind::failure ? "failure" : "output"));
    case Kind::constants:
      has_constants = true;
      names[input.object] = "constants";
      in_constant_space_.insert(input.object);
      return bind(input, constants_parameter);
    case Kind::ranges: prelude_.use(range_definition); return bind(input, "constant Range* ranges");
    case Kind::textures: return bind(input, "const device uchar* textures");
    case Kind::arguments: return pass_block(input, "Arguments", argument_bytes, "arguments");
    case Kind::context: return pass_block(input, "Context", sizeof(image::DispatchContext), "context");
    default: return pass_pointer(input, through_table);
  }
}

void MetalInterface::pass_pointer(const Input& input, bool through_table) {
  const std::string name = names[input.object] = "buffer" + utostr(input.offset);
  const StringRef type = is_constant(input.object)     ? "constant uchar*"
                         : input.kind == Kind::written ? "device uchar*"
                                                       : "const device uchar*";
  if (through_table) {
    prelude_.use(range_start_definition);
    locals += formatv("  {0} const {1} = weft_range_start(ranges, *(constant const {2}*)(arguments + {3}));\n", type,
                      name, prelude_.alias("ulong"), input.offset);
  } else if (input.kind == Kind::unchanging) {
    bind(input, type + " __restrict " + name);
  } else if (written_.empty()) {
    bind(input, type + " " + name);
  } else {
    bind(input, type + " own_" + name);
    prelude_.use(same_range_definition);
    // Clang takes exponential time for a chain of conditional operators.
    locals += formatv("  {0} {1} = own_{1};\n", type, name);
    for (const std::uint32_t earlier : written_)
      locals += formatv("  if (weft_same_range(arguments, {0}, {1})) {2} = buffer{0};\n", earlier, input.offset, name);
  }
  if (input.kind == Kind::written) written_.push_back(input.offset);
}

void MetalInterface::pass_block(const Input& input, StringRef type, std::uint64_t bytes, const std::string& name) {
  names[input.object] = name;
  in_constant_space_.insert(input.object);
  types += formatv("struct {0} {{ ulong words[{1}]; };\n", type, divideCeil(bytes, 8));
  // The pointers' locals read the arguments.
  locals.insert(0, formatv("  constant uchar* const {0} = (constant uchar*)&{0}_block;\n", name));
  bind(input, "constant " + type + "& " + name + "_block");
}

/// Declares a shared object as an array of `uint4`, which has the alignment of the widest access.
void MetalInterface::declare_shared(Value& object) {
  std::string& name = names[&object];
  if (const ObjectKind kind = kind_of(object); kind == ObjectKind::shared) {
    name = "shared" + utostr(shared_count_++);
    const std::uint64_t vectors = std::max<std::uint64_t>(divideCeil(size_of_object(object), 16), 1);
    static_shared_bytes += vectors * 16;
    locals += formatv("  threadgroup uint4 {0}_vectors[{1}];\n", name, vectors);
  } else {
    const bool is_dynamic = kind == ObjectKind::dynamic_shared;
    name = is_dynamic ? "dynamic_shared" : "subgroup_arrays";
    (is_dynamic ? program_.dynamic_shared : program_.subgroup_arrays) = true;
    parameters.push_back(
        formatv("threadgroup uint4* {0}_vectors [[threadgroup({1})]]", name,
                is_dynamic ? MetalProgram::dynamic_shared_index : MetalProgram::subgroup_arrays_index));
  }
  locals += formatv("  threadgroup uchar* const {0} = (threadgroup uchar*){0}_vectors;\n", name);
}

void MetalInterface::add_builtins(Function& entry) {
  const auto uses = [&](Builtin builtin) { return !calls_of(entry, builtin).empty(); };
  if (uses(Builtin::local_id)) parameters.push_back("uint3 local_id [[thread_position_in_threadgroup]]");
  if (uses(Builtin::group_id)) parameters.push_back("uint3 group_id [[threadgroup_position_in_grid]]");
  if (uses(Builtin::group_size)) parameters.push_back("uint3 group_size [[threads_per_threadgroup]]");
  if (uses(Builtin::multiply_matrices)) locals += "  float2 product;\n";
  const bool uses_lanes = uses(Builtin::subgroup_lane) || uses(Builtin::shuffle) || uses(Builtin::ballot);
  if (uses_lanes) parameters.push_back("uint simd_lane [[thread_index_in_simdgroup]]");
  program_.uses_subgroups =
      uses_lanes || uses(Builtin::subgroup_size) || uses(Builtin::subgroup_barrier) || uses(Builtin::multiply_matrices);
}

}  // namespace weft::compiler
