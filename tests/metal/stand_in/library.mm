// Libraries, functions and pipelines.
#include "objects.h"

#include <fstream>

namespace stand_in {
namespace {

unsigned newest_version() { return system_version() >= 15 ? 320 : system_version() == 14 ? 310 : 300; }

struct Options : State {
  bool fast_math = true;
  unsigned version = newest_version();
};

struct Library : State {
  const Model* model = nullptr;
  Kernels kernels;
};

struct Constants : State {
  std::map<std::size_t, std::uint32_t> values;
};

/// A function has all that its pipeline has, but for the limit of threads.
struct Function : Pipeline {};

struct Descriptor : State {
  Strong function;
  std::size_t max_threads = 0;
};

/// So that a back end cannot count on a kernel's taking the largest groups. This is the M1's least.
constexpr std::size_t threads_unless_asked = 384;

id library_of(const Model& model, const std::vector<std::string>& sources, const Options& options, id* error) {
  auto library = std::make_unique<Library>();
  library->model = &model;
  for (std::string source : sources) {
    std::erase(source, '\r');
    // What is new in 3.2 is for Apple's own GPUs.
    const unsigned version = model.apple_family != 0 ? options.version : std::min(options.version, 310U);
    std::string log;
    std::optional<Kernels> kernels = compile(source, version, options.fast_math, log);
    if (!kernels) return set_error(error, log);
    library->kernels.merge(*kernels);
  }
  return create("MTLLibrary", library.release());
}

id function_of(id owner, id name, const std::map<std::size_t, std::uint32_t>& constants) {
  const Library& library = as<Library>(owner);
  const auto found = library.kernels.find(text_of(name));
  if (found == library.kernels.end()) return nullptr;
  auto* const function = new Function;
  function->model = library.model;
  function->kernel = std::make_shared<Kernel>(found->second);
  function->function_constants = constants;
  return create("MTLFunction", function);
}

}  // namespace

id new_library(const Model& model, const std::string& source, id options, id* error) {
  return options != nullptr ? library_of(model, {source}, as<Options>(options), error)
                            : library_of(model, {source}, {}, error);
}

// Only Apple's tools can make a real one. Here it is "MTLB" and then sources, each after a NUL.
id load_library(const Model& model, const std::string& path, id* error) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return set_error(error, "library not found");
  std::string part;
  if (!std::getline(file, part, '\0') || part != "MTLB") return set_error(error, "Invalid library file");
  std::vector<std::string> sources;
  while (std::getline(file, part, '\0')) sources.push_back(part);
  Options options;
  options.fast_math = false;
  return library_of(model, sources, options, error);
}

id new_pipeline(const Model& model, id descriptor, id* error) {
  const Descriptor& wanted = as<Descriptor>(descriptor);
  const Function& function = as<Function>(wanted.function.get());
  const Kernel& kernel = *function.kernel;
  require(function.model == &model, "a function is of another device");
  for (const std::size_t index : kernel.function_constants)
    require(function.function_constants.contains(index), "function constant ", index, " has no value");
  if (kernel.static_group_bytes > model.group_memory_bytes)
    return set_error(error, "Threadgroup memory size exceeds the maximum threadgroup memory allowed");
  const std::size_t asked = std::max(wanted.max_threads, kernel.declared_threads);
  if (asked > max_group_threads ||
      (wanted.max_threads != 0 && kernel.declared_threads != 0 && wanted.max_threads != kernel.declared_threads))
    return set_error(error, "maxTotalThreadsPerThreadgroup is too large, or is not that of the kernel");

  auto* const pipeline = new Pipeline;
  pipeline->model = &model;
  pipeline->kernel = function.kernel;
  pipeline->function_constants = function.function_constants;
  pipeline->max_threads = asked != 0 ? asked : threads_unless_asked;
  return create("MTLComputePipelineState", pipeline);
}

}  // namespace stand_in

using namespace stand_in;

@interface MTLCompileOptions : NSObject
@end

@implementation MTLCompileOptions
- (id)init {
  delete std::exchange(state, new Options);
  return self;
}
- (void)setFastMathEnabled:(BOOL)enabled {
  as<Options>(self).fast_math = enabled;
}
- (void)setLanguageVersion:(NSUInteger)version {
  const auto number = static_cast<unsigned>((version >> 16) * 100 + (version & 0xffff) * 10);
  require(number >= 300 && number <= newest_version(), "this macOS has no language version ", number);
  as<Options>(self).version = number;
}
@end

@interface MTLLibrary : NSObject
@end

@implementation MTLLibrary
- (id)newFunctionWithName:(id)name {
  return function_of(self, name, {});
}
- (id)newFunctionWithName:(id)name constantValues:(id)values error:(id*)error {
  id function = function_of(self, name, as<Constants>(values).values);
  return function != nullptr ? function
                             : set_error(error, "Function " + text_of(name) + " was not found in the library");
}
@end

@interface MTLFunction : NSObject
@end

@implementation MTLFunction
@end

@interface MTLFunctionConstantValues : NSObject
@end

@implementation MTLFunctionConstantValues
- (id)init {
  delete std::exchange(state, new Constants);
  return self;
}
- (void)setConstantValue:(const void*)value type:(NSUInteger)type atIndex:(NSUInteger)index {
  require(type == 33, "a function constant is not of the type uint");
  as<Constants>(self).values[index] = *static_cast<const std::uint32_t*>(value);
}
@end

@interface MTLComputePipelineDescriptor : NSObject
@end

@implementation MTLComputePipelineDescriptor
- (id)init {
  delete std::exchange(state, new Descriptor);
  return self;
}
- (void)setComputeFunction:(id)function {
  as<Descriptor>(self).function = Strong(function);
}
- (void)setMaxTotalThreadsPerThreadgroup:(NSUInteger)threads {
  as<Descriptor>(self).max_threads = threads;
}
@end

@interface MTLComputePipelineState : NSObject
@end

@implementation MTLComputePipelineState
- (NSUInteger)maxTotalThreadsPerThreadgroup {
  return as<Pipeline>(self).max_threads;
}
- (NSUInteger)threadExecutionWidth {
  return as<Pipeline>(self).model->simd_width;
}
- (NSUInteger)staticThreadgroupMemoryLength {
  return as<Pipeline>(self).kernel->static_group_bytes;
}
@end
