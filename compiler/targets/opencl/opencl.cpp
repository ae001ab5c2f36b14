#include "compiler/targets/opencl/opencl.hpp"

#include "compiler/c_family/usage.hpp"
#include "compiler/passes/approximations.hpp"
#include "compiler/passes/importer.hpp"
#include "compiler/structure/driver_faults.hpp"
#include "compiler/structure/exact_arithmetic.hpp"
#include "compiler/structure/legalise.hpp"
#include "compiler/structure/types.hpp"
#include "compiler/targets/opencl/dialect.hpp"
#include "compiler/targets/opencl/lockstep.hpp"
#include "image/opencl_program.hpp"

namespace weft::compiler {
namespace {

using Kind = image::OpenClProgram::Parameter::Kind;

/// Half of what every device allows for all of a kernel's parameters.
constexpr std::uint32_t most_bytes_by_value = 512;
constexpr StringLiteral constants_parameter = "global const uchar* restrict constants";

/// The kernel's parameters, and what its body must declare.
struct Interface {
  Interface(Module& module, const image::Kernel& kernel) {
    for (const auto& [object, usage] : global_objects(module)) add(*object, usage, kernel);
  }

  void add(Value& object, const Usage& usage, const image::Kernel& kernel) {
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
        arguments_in_buffer = usage.indexed || kernel.argument_bytes > most_bytes_by_value;
        if (arguments_in_buffer)
          return pass(Kind::argument_buffer, "global const uchar* restrict arguments", "arguments");
        return pass_by_value(Kind::arguments, "Arguments", kernel.argument_bytes, "arguments");
      case ObjectKind::context:
        return pass_by_value(Kind::context, "Context", sizeof(image::DispatchContext), "context");
      case ObjectKind::constants: has_constants = true; return pass(Kind::constants, constants_parameter, "constants");
      case ObjectKind::dynamic_shared: return pass_shared(Kind::dynamic_shared, "dynamic_shared");
      case ObjectKind::subgroup_arrays: return pass_shared(Kind::subgroup_arrays, "subgroup_arrays");
      case ObjectKind::binding: {
        const BindingSource source = source_of(object);
        const Kind kind = source.holder == ObjectKind::arguments                     ? Kind::slot
                          : source.offset == offsetof(image::LaunchContext, failure) ? Kind::failure
                                                                                     : Kind::output;
        const std::string name = kind == Kind::slot      ? "buffer" + utostr(source.offset)
                                 : kind == Kind::failure ? "failure"
                                                         : "output";
        return pass(kind,
                    Twine("global ") + (usage.written ? "" : "const ") + "uchar* " +
                        (usage.unchanging ? "restrict " : "") + name,
                    name, source.offset);
      }
      default:
        names[&object] = "shared" + utostr(shared_count++);
        locals += formatv(
            "  local uchar {0}_start[{1}] __attribute__((aligned({2})));\n"
            "  local uchar* const {0} = weft_shared({0}_start);\n",
            names[&object], alignTo(size_of_object(object), 4),
            std::max<std::uint64_t>(cast<GlobalVariable>(object).getAlign()->value(), 4));
    }
  }

  std::vector<image::OpenClProgram::Parameter> parameters;
  SmallVector<std::string> declarations;
  std::string types, locals;
  Names names;
  unsigned shared_count = 0;
  bool arguments_in_buffer = false, has_constants = false;
};

std::string kernel_heading(const Interface& interface, const image::Variant& variant, bool uses_subgroups) {
  std::string text = uses_subgroups ? "weft_subgroup_attribute\n" : "";
  if (const auto& size = variant.fixed_group_size; size[0] != 0)
    text += formatv("__attribute__((reqd_work_group_size({0}, {1}, {2})))\n", size[0], size[1], size[2]);
  return text + formatv("kernel void {0}(\n    {1}) {{\n{2}", image::entry_symbol,
                        join(interface.declarations, ",\n    "), interface.locals)
                    .str();
}

using weft::detail::feature_bit;

constexpr std::uint64_t exact_division = feature_bit(feature::exact_division),
                        exact_fma = feature_bit(feature::exact_fma);

class OpenClTarget final : public Target {
 public:
  explicit OpenClTarget(Library& library) : library_(library) {}

  std::vector<unsigned> versions(const std::set<unsigned>& tested) const override { return from_baseline(120, tested); }

  Expected<Variants> compile(Module& module, const image::Kernel& kernel, image::Variant variant) override {
    variant.architecture = "opencl1.2";
    for (Function* function : definitions_of(module))
      use_approximations(*function, [](IRBuilderBase& builder, StringRef name, ArrayRef<Value*> operands) {
        return call_builtin(builder, "native_" + name.str(), operands);
      });
    // OpenCL rounds the rest of a kernel's arithmetic correctly.
    const std::uint64_t wanted = wanted_arithmetic(module) & (exact_division | exact_fma);
    const auto needing = [&](std::uint64_t features) {
      image::Variant copy = variant;
      copy.features |= features;
      return copy;
    };
    Variants variants;
    if (computes_with_half(module)) {
      const std::unique_ptr<Module> copy = clone_kernel(module);
      optimise_structured(*copy, capabilities(true), library_, optimiser_);
      variants.push_back(build(*copy, kernel, needing(wanted), capabilities(true)));
    }
    optimise_structured(module, capabilities(false), library_, optimiser_);
    if (const std::unique_ptr<Module> copy = copy_for_lockstep(module, optimiser_)) {
      Capabilities lockstep = capabilities(false);
      lockstep.barriers_anywhere = false;
      variants.insert(variants.begin(), build(*copy, kernel, variant, lockstep))->architecture =
          image::opencl_lockstep_architecture;
    }
    std::uint64_t left = wanted;
    for (const std::uint64_t missing : {exact_division, exact_fma}) {
      if ((left & missing) == 0) continue;
      variants.push_back(build(*clone_kernel(module), kernel, needing(left), capabilities(false)));
      do_without(missing, module);
      left &= ~missing;
    }
    variants.push_back(build(module, kernel, std::move(variant), capabilities(false)));
    // A device that needs the lockstep variant must not take another for lack of a feature.
    if (variants.front().architecture == image::opencl_lockstep_architecture)
      for (image::Variant& other : drop_begin(variants))
        if ((variants.front().features & ~other.features) != 0)
          other.architecture = image::opencl_independent_architecture;
    return variants;
  }

 private:
  static Capabilities capabilities(bool half) {
    return {.addresses = false, .mathematics = true, .float_atomics = false, .half = half};
  }

  /// A driver's own software for `fma` may be wrong: rusticl's gives a zero the product's sign.
  void do_without(std::uint64_t missing, Module& module) {
    for (Function* function : definitions_of(module)) {
      if (missing == exact_division) round_divisions_exactly(*function, feature_bit(feature::exact_double_division));
      if (missing == exact_fma) emulate_multiply_adds(*function, 0);
    }
    library_.link_c_library(module, optimiser_, [](const MathFunction& /*left*/) { return true; });
  }

  image::Variant build(Module& module, const image::Kernel& kernel, image::Variant variant,
                       const Capabilities& capabilities) {
    image::OpenClProgram program;
    program.constants = resolve_memory(module, capabilities, optimiser_, variant);
    // No OpenCL device has this feature, so a launch names it, and there is nothing to print.
    if ((variant.features & feature_bit(feature::stored_pointers)) == 0) print(module, kernel, variant, program);
    variant.code = encode(program);
    return variant;
  }

  void print(Module& module, const image::Kernel& kernel, image::Variant& variant, image::OpenClProgram& program) {
    finish_structured(module, optimiser_, variant);
    const SmallVector<Function*> functions = definitions_of(module);
    for (Function* function : functions) avoid_opencl_faults(*function);
    const auto forms = map_to_vector(functions, [&](Function* function) { return structure(*function, optimiser_); });
    Interface interface(module, kernel);
    const OpenClDialect dialect(interface.arguments_in_buffer);

    std::string code = interface.types;
    for (const auto [number, function, form] : enumerate(functions, forms)) {
      const bool is_entry = function == &entry_of(module);
      code += "\n" + (is_entry ? ""
                               : helper_heading(*function, number, interface.names,
                                                interface.has_constants ? constants_parameter : ""));
      const std::string body =
          print_body(*function, form, dialect, interface.names, interface.has_constants ? "constants" : "");
      if (is_entry) code += kernel_heading(interface, variant, StringRef(body).contains("weft_subgroup_"));
      code += body + "}\n";
    }
    if (StringRef(code).contains("restrict") && loads_changing_buffer(module))
      code.insert(0, "#ifdef __NV_CL_C_VERSION\n#define restrict\n#endif\n");
    program.source = OpenClDialect::prelude(code, variant.features) + code;
    program.parameters = interface.parameters;
  }

  Library& library_;
  Optimiser optimiser_;
};

}  // namespace

Expected<std::unique_ptr<Target>> create_opencl_target(ArrayRef<StringRef> /*chips*/, const Triple& /*host*/,
                                                       Library& library) {
  return std::make_unique<OpenClTarget>(library);
}

}  // namespace weft::compiler
