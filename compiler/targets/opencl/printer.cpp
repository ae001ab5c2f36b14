#include "compiler/targets/opencl/printer.hpp"

#include "compiler/emit/c_family/prelude.hpp"
#include "compiler/emit/c_family/printer.hpp"
#include "compiler/emit/c_family/usage.hpp"
#include "compiler/emit/structured_form.hpp"
#include "compiler/ir/facts.hpp"
#include "compiler/ir/kernel_module.hpp"
#include "compiler/ir/objects.hpp"
#include "compiler/ir/textures.hpp"
#include "compiler/legalise/gather_objects.hpp"
#include "compiler/targets/opencl/dialect.hpp"
#include "compiler/targets/opencl/workarounds/source.hpp"
#include "contract/dispatch.hpp"
#include "contract/programs/opencl.hpp"
#include "contract/report.hpp"

namespace weft::compiler {
namespace {

using Kind = image::OpenClProgram::Parameter::Kind;

/// Half of what every device allows for all of a kernel's parameters.
constexpr std::uint32_t max_bytes_by_value = 512;
constexpr StringLiteral constants_parameter = "global const uchar* restrict constants";

/// The kernel's parameters, and what its body must declare.
struct Interface {
  Interface(Module& module, Prelude& prelude) : prelude(prelude) {
    const auto kernel = load_facts<KernelInfo>(module);
    for (const auto& [object, usage] : global_objects(module)) add(*object, usage, kernel);
    for (const CallInst* access : texture_accesses(entry_of(module))) add_texture(*access);
  }

  void add_texture(const CallInst& access) {
    const auto pass_once = [&](Kind kind, const std::string& declaration) {
      if (is_contained(declarations, declaration)) return;
      parameters.push_back({kind, static_cast<std::uint32_t>(constant_argument(access, texture_operand::native))});
      declarations.push_back(declaration);
    };
    switch (texture_type_of(access).shape) {
      case texture_shape::plane: pass_once(Kind::image, "read_only image2d_t " + image_name(access)); break;
      case texture_shape::layers: pass_once(Kind::layers, "read_only image2d_array_t " + image_name(access)); break;
      case texture_shape::volume: pass_once(Kind::volume, "read_only image3d_t " + image_name(access)); break;
    }
    pass_once(Kind::sampler, "sampler_t " + sampler_name(access));
  }

  void add(Value& object, const Usage& usage, const KernelInfo& kernel) {
    const auto pass = [&](Kind kind, const Twine& declaration, const std::string& name, std::uint32_t offset = 0) {
      parameters.push_back({kind, offset});
      declarations.push_back(declaration.str());
      names[&object] = name;
    };
    const auto pass_by_value = [&](Kind kind, StringRef type, std::uint64_t bytes, const std::string& name) {
      types += formatv("typedef struct {{ ulong words[{0}]; } {1};\n", divideCeil(bytes, 8), type);
      locals += formatv("  const uchar* const {0} = (const uchar*)&{0}_value;\n", name);
      pass(kind, type + " " + name + "_value", name);
    };
    // A driver aligns local memory for the type that the parameter points to.
    const auto pass_shared = [&](Kind kind, const std::string& name) {
      locals += formatv("  local uchar* const {0} = (local uchar*){0}_start;\n", name);
      pass(kind, "local uint4* " + name + "_start", name);
    };
    switch (kind_of(object)) {
      case ObjectKind::arguments:
        arguments_in_buffer = usage.indexed || kernel.argument_bytes > max_bytes_by_value;
        if (arguments_in_buffer)
          return pass(Kind::argument_buffer, "global const uchar* restrict arguments", "arguments");
        return pass_by_value(Kind::arguments, "Arguments", kernel.argument_bytes, "arguments");
      case ObjectKind::context:
        return pass_by_value(Kind::context, "Context", sizeof(image::DispatchContext), "context");
      case ObjectKind::constants: has_constants = true; return pass(Kind::constants, constants_parameter, "constants");
      case ObjectKind::dynamic_shared: return pass_shared(Kind::dynamic_shared, "dynamic_shared");
      case ObjectKind::subgroup_arrays: return pass_shared(Kind::subgroup_arrays, "subgroup_arrays");
      case ObjectKind::binding: {
        has_invariant_buffer |= usage.invariant;
        const BindingSource source = source_of(object);
        const Kind kind = source.holder == ObjectKind::arguments                     ? Kind::slot
                          : source.offset == offsetof(image::LaunchContext, failure) ? Kind::failure
                                                                                     : Kind::output;
        const std::string name = kind == Kind::slot      ? "buffer" + utostr(source.offset)
                                 : kind == Kind::failure ? "failure"
                                                         : "output";
        return pass(kind,
                    Twine("global ") + (usage.written ? "" : "const ") + "uchar* " +
                        (usage.invariant ? "restrict " : "") + name,
                    name, source.offset);
      }
      default:
        prelude.use(shared_macro);
        names[&object] = "shared" + utostr(shared_count++);
        locals += formatv(
            "  local uchar {0}_start[{1}] __attribute__((aligned({2})));\n"
            "  local uchar* const {0} = weft_shared({0}_start);\n",
            names[&object], alignTo(size_of_object(object), 4),
            std::max<std::uint64_t>(cast<GlobalVariable>(object).getAlign()->value(), 4));
    }
  }

  Prelude& prelude;
  std::vector<image::OpenClProgram::Parameter> parameters;
  SmallVector<std::string> declarations;
  std::string types, locals;
  Names names;
  unsigned shared_count = 0;
  bool arguments_in_buffer = false, has_constants = false, has_invariant_buffer = false;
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

Expected<std::string> emit_opencl_c(Module& module, image::Variant& variant) {
  Prelude prelude;
  Interface interface(module, prelude);
  const OpenClDialect dialect(prelude, interface.arguments_in_buffer);
  std::string code = interface.types;
  const SmallVector<Function*> functions = definitions_of(module);
  for (const auto [number, function] : enumerate(functions)) {
    const bool is_entry = function == &entry_of(module);
    code += "\n";
    const bool is_kept = is_long_double_software(*function);
    if (is_kept) code += kept_helper_start;
    if (!is_entry)
      code += helper_heading(*function, number, interface.names, interface.has_constants ? constants_parameter : "");
    const std::string body = print_body(*function, structure(*function), dialect, interface.names,
                                        interface.has_constants ? "constants" : "");
    if (is_entry) code += kernel_heading(interface, variant, dialect.uses_subgroups());
    code += body + "}\n";
    if (is_kept) code += kept_helper_end;
  }
  const bool has_restrict = interface.arguments_in_buffer || interface.has_constants || interface.has_invariant_buffer;
  if (has_restrict && loads_changing_buffer(module)) code.insert(0, no_restrict_macro);
  return encode_program(image::OpenClProgram{dialect.print_prelude(variant.features) + code,
                                             load_facts<ConstantBlock>(module).bytes, interface.parameters});
}

}  // namespace weft::compiler
