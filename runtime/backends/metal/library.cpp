#include "runtime/backends/metal/library.hpp"

#include "runtime/core/message.hpp"

namespace weft::runtime::metal {

Library Library::compile(const Gpu& gpu, const std::string& source, UInt language_version, const std::string& subject) {
  const Owned options = Owned::instance_of("MTLCompileOptions");
  // This selects both the safe math mode and the precise functions, on every version of macOS.
  api().set_fast_math(options.get(), false);
  api().set_language_version(options.get(), language_version);
  Id problem = nullptr;
  Owned library(api().new_library_from_source(gpu.device.get(), to_ns_string(source), options.get(), &problem));
  if (!library) fail(errc::unsupported, "Metal cannot compile ", subject, ":\n", explain(problem));
  return Library(std::move(library));
}

Library Library::load(const Gpu& gpu, const std::string& path) {
  Id problem = nullptr;
  Id url = api().file_url(api().objc_getClass("NSURL"), to_ns_string(path));
  Owned library(api().new_library_from_file(gpu.device.get(), url, &problem));
  if (!library) fail(errc::invalid_argument, "cannot load the Metal library ", path, ": ", explain(problem));
  return Library(std::move(library));
}

Owned Library::function(const std::string& name) const {
  return Owned(api().new_function(object_.get(), to_ns_string(name)));
}

Owned Library::specialised_function(const std::string& name, UInt index, std::uint32_t value) const {
  const Owned values = Owned::instance_of("MTLFunctionConstantValues");
  api().set_constant(values.get(), &value, MTLDataTypeUInt, index);
  Id problem = nullptr;
  Owned function(api().new_specialised_function(object_.get(), to_ns_string(name), values.get(), &problem));
  if (!function) fail(errc::unsupported, "Metal cannot specialise ", name, ": ", explain(problem));
  return function;
}

Pipeline::Pipeline(const Gpu& gpu, const Owned& function, UInt group_threads, const std::string& subject) {
  if (!function) fail(errc::unsupported, "Metal has compiled ", subject, ", but its function is missing");
  const Owned descriptor = Owned::instance_of("MTLComputePipelineDescriptor");
  api().set_function(descriptor.get(), function.get());
  if (group_threads != 0) api().set_max_threads(descriptor.get(), group_threads);
  Id problem = nullptr;
  state = Owned(api().new_pipeline(gpu.device.get(), descriptor.get(), MTLPipelineOptionNone, nullptr, &problem));
  if (!state) fail(errc::unsupported, "Metal cannot make a pipeline of ", subject, ": ", explain(problem));
  max_group_threads = api().max_threads(state.get());
}

}  // namespace weft::runtime::metal
