#include "compiler/targets/opencl/printer.hpp"

#include "compiler/emit/c_family/prelude.hpp"
#include "compiler/emit/c_family/printer.hpp"
#include "compiler/emit/c_family/usage.hpp"
#include "compiler/emit/structured_form.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/targets/opencl/dialect.hpp"
#include "compiler/targets/opencl/workarounds/source.hpp"

namespace weft::compiler {
namespace {

using Kind = KernelParameter::Kind;

constexpr StringLiteral constants_parameter = "global const uchar* restrict constants";

/// The declarations of the kernel's parameters, and what its body must declare.
struct Interface {
  Interface(Module& module, ArrayRef<KernelParameter> parameters, Prelude& prelude) {
    for (const KernelParameter& parameter : parameters) {
      const std::string name = name_of(parameter);
      if (parameter.object != nullptr) names[parameter.object] = name;
      declarations.push_back(declare(parameter, name));
    }
    unsigned shared_count = 0;
    for (const auto& [object, usage] : global_objects(module)) {
      if (object == nullptr || kind_of(*object) != ObjectKind::shared) continue;
      prelude.use(shared_macro);
      names[object] = "shared" + utostr(shared_count++);
      locals += formatv(
          "  local uchar {0}_start[{1}] __attribute__((aligned({2})));\n"
          "  local uchar* const {0} = weft_shared({0}_start);\n",
          names[object], alignTo(size_of_object(*object), 4),
          std::max<std::uint64_t>(cast<GlobalVariable>(object)->getAlign()->value(), 4));
    }
  }

  std::string declare(const KernelParameter& parameter, const std::string& name) {
    switch (parameter.kind) {
      case Kind::arguments:
      case Kind::context: {
        const std::string type = parameter.kind == Kind::arguments ? "Arguments" : "Context";
        types += formatv("typedef struct {{ ulong words[{0}]; } {1};\n", parameter.bytes / 8, type);
        locals += formatv("  const uchar* const {0} = (const uchar*)&{0}_value;\n", name);
        return type + " " + name + "_value";
      }
      case Kind::dynamic_shared:
      case Kind::subgroup_arrays:
        locals += formatv("  local uchar* const {0} = (local uchar*){0}_start;\n", name);
        // A driver aligns local memory for the type that the parameter points to.
        return "local uint4* " + name + "_start";
      case Kind::ranges: return "global const ulong* restrict " + name;
      case Kind::image: return "read_only image2d_t " + name;
      case Kind::layers: return "read_only image2d_array_t " + name;
      case Kind::volume: return "read_only image3d_t " + name;
      case Kind::sampler: return "sampler_t " + name;
      default:
        return formatv("global {0}uchar* {1}{2}", parameter.is_written ? "" : "const ",
                       parameter.is_restricted ? "restrict " : "", name);
    }
  }

  SmallVector<std::string> declarations;
  std::string types, locals;
  Names names;
};

std::string kernel_heading(const Interface& interface, const image::Variant& variant, bool uses_subgroups) {
  std::string text = uses_subgroups ? "weft_subgroup_attribute\n" : "";
  if (const auto& size = variant.fixed_group_size; size[0] != 0)
    text += formatv("__attribute__((reqd_work_group_size({0}, {1}, {2})))\n", size[0], size[1], size[2]);
  return text + formatv("kernel void {0}(\n    {1}) {{\n{2}", image::entry_symbol,
                        join(interface.declarations, ",\n    "), interface.locals)
                    .str();
}

}  // namespace

std::string print_opencl_c(Module& module, const image::Variant& variant, ArrayRef<KernelParameter> parameters) {
  Prelude prelude;
  Interface interface(module, parameters, prelude);
  const OpenClDialect dialect(prelude, parameters);
  const bool has_constants = is_contained(map_range(parameters, std::mem_fn(&KernelParameter::kind)), Kind::constants);
  std::string code = interface.types;
  const SmallVector<Function*> functions = definitions_of(module);
  for (const auto [number, function] : enumerate(functions)) {
    const bool is_entry = function == &entry_of(module);
    code += "\n";
    const bool is_kept = is_long_double_software(*function);
    if (is_kept) code += kept_helper_start;
    if (!is_entry) code += helper_heading(*function, number, interface.names, has_constants ? constants_parameter : "");
    const std::string body =
        print_body(*function, structure(*function), dialect, interface.names, has_constants ? "constants" : "");
    if (is_entry) code += kernel_heading(interface, variant, dialect.uses_subgroups());
    code += body + "}\n";
    if (is_kept) code += kept_helper_end;
  }
  if (any_of(parameters, std::mem_fn(&KernelParameter::is_restricted)) && loads_changing_buffer(module))
    code.insert(0, no_restrict_macro);
  return dialect.print_prelude(variant.features) + code;
}

}  // namespace weft::compiler
