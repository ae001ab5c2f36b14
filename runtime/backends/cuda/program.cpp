#include "runtime/backends/cuda/program.hpp"

#include "runtime/backends/common/cuda_style/functions.hpp"
#include "runtime/core/background_work.hpp"
#include "runtime/core/message.hpp"

#include <algorithm>
#include <cstdlib>

namespace weft::runtime::cuda {
namespace {

/// The shared memory that a kernel may use without opting in to more.
constexpr std::uint32_t default_shared_bytes = 48 << 10;

/// Returns the machine code for some PTX without loading it, or nothing if the driver fails.
std::string assemble(const Context& context, std::string ptx) {
  LinkHandle link = nullptr;
  if (context.try_call(&Driver::create_link, 0U, nullptr, nullptr, &link) != Result::success) return {};
  void* start = nullptr;
  std::size_t bytes = 0;
  std::string code;
  if (context.try_call(&Driver::add_to_link, link, JitInput::ptx, ptx.data(), ptx.size() + 1, nullptr, 0U, nullptr,
                       nullptr) == Result::success &&
      context.try_call(&Driver::complete_link, link, &start, &bytes) == Result::success)
    code.assign(static_cast<const char*>(start), bytes);
  context.try_call(&Driver::destroy_link, link);
  return code;
}

}  // namespace

Program::Program(const Context& context, const image::Kernel& kernel, const image::Variant& variant,
                 const backend::Description& device)
    : context_(context),
      kernel_(kernel),
      variant_(variant),
      max_shared_bytes_(device.limits.max_shared_bytes),
      module_(compile(), {&context}) {
  const Result found =
      context_.try_call(&Driver::module_function, &function_, module_.get(), cuda_style::entry_of(variant));
  if (found != Result::success) context_.raise(found, concat("load kernel ", kernel_.name));
  max_group_threads_ = attribute(FunctionAttribute::max_threads_per_block);
  static_shared_bytes_ = attribute(FunctionAttribute::shared_size_bytes);
  if (!variant.foreign_entry.empty() && context.driver().parameter_info != nullptr) check_parameters();
  if (!variant.foldables.empty()) prepare_to_specialise(device);
}

void Program::prepare_to_specialise(const backend::Description& device) {
  const char* const variable = std::getenv("WEFT_SPECIALISE");
  const std::string_view setting = variable != nullptr ? variable : "";
  if (setting == "now") specialising_now_.emplace();
  if (setting == "0" || (!specialising_now_ && !DiskCache().enabled())) return;
  specialiser_.emplace(variant_, concat(device.model, " ", device.architecture, " ", device.driver),
                       [&context = context_](std::string ptx) { return assemble(context, std::move(ptx)); });
  if (!specialising_now_)
    for (const Specialisation& code : specialiser_->stored()) specialised_.push_back(load(code));
}

Program::Specialised Program::load(const Specialisation& code) const {
  Specialised loaded{code.folding, {nullptr, {&context_}}};
  ModuleHandle module = nullptr;
  if (code.machine_code.empty() || context_.try_call(&Driver::load_module, &module, code.machine_code.data(), 0U,
                                                     nullptr, nullptr) != Result::success)
    return loaded;
  loaded.module.reset(module);
  FunctionHandle function = nullptr;
  context_.call("load a kernel", &Driver::module_function, &function, module, image::entry_symbol);
  // Knowing more, the driver may unroll until it runs out of registers.
  if (attribute(FunctionAttribute::max_threads_per_block, function) < max_group_threads_ ||
      attribute(FunctionAttribute::local_size_bytes, function) > attribute(FunctionAttribute::local_size_bytes))
    return loaded;
  loaded.function = function;
  return loaded;
}

FunctionHandle Program::function_for(const backend::Launch& launch) {
  std::unique_lock<std::mutex> lock;
  if (specialising_now_) lock = std::unique_lock(*specialising_now_);
  auto found = std::ranges::find_if(specialised_,
                                    [&](const Specialised& each) { return each.folding.holds_in(variant_, launch); });
  if (found == specialised_.end()) {
    if (!specialising_now_) {
      if (std::optional<Folding> steady = specialiser_->observe(launch))
        run_in_background([this, folding = std::move(*steady)] { specialiser_->compile_and_store(folding); });
      return function_;
    }
    if (specialised_.size() == Specialiser::max_specialisations) return function_;
    found = specialised_.insert(found, load(specialiser_->compile(Folding::of(variant_, launch))));
  }
  return found->function != nullptr ? found->function : function_;
}

void Program::check_parameters() const {
  const std::vector<image::Parameter>& given = kernel_.parameters;
  std::vector<std::size_t> sizes;
  for (std::size_t offset = 0, bytes = 0;; sizes.push_back(bytes)) {
    const Result result = context_.try_call(&Driver::parameter_info, function_, sizes.size(), &offset, &bytes);
    if (result == Result::invalid_value) break;
    context_.check(result, "query a kernel");
  }
  if (sizes.size() != given.size()) refuse_foreign(kernel_, "it has ", sizes.size(), " parameters, not ", given.size());
  for (std::size_t i = 0; i < sizes.size(); ++i)
    if (const std::size_t bytes = is_value(given[i]) ? given[i].bytes : sizeof(Address); bytes != sizes[i])
      refuse_foreign(kernel_, "parameter ", i + 1, " has ", sizes[i], " bytes, not ", bytes);
}

void Program::query_occupancy(std::uint32_t dynamic_shared_bytes, occupancy& found) {
  cuda_style::query_occupancy(context_, function_, allow_shared_memory(dynamic_shared_bytes), found);
}

backend::IfSupported<std::uint32_t> Program::concurrent_groups(std::uint32_t group_threads,
                                                               std::uint32_t dynamic_shared_bytes,
                                                               std::uint32_t compute_units) {
  return compute_units *
         cuda_style::resident_groups(context_, function_, group_threads, allow_shared_memory(dynamic_shared_bytes));
}

void Program::launch(const backend::Launch& launch, StreamHandle stream) {
  const std::uint32_t shared_bytes = allow_shared_memory(launch.context.dynamic_shared_bytes);
  const bool may_specialise = specialiser_ && static_shared_bytes_ + shared_bytes <= default_shared_bytes;
  // The driver reads only as many parameters as the entry point declares.
  void* parameters[] = {const_cast<void*>(launch.arguments), const_cast<image::LaunchContext*>(&launch.context)};
  std::vector<void*> foreign;
  if (launch.is_foreign) foreign = cuda_style::foreign_arguments(kernel_, launch);
  const auto &groups = launch.groups, &size = launch.group_size;
  const Result result =
      launch.is_cooperative
          ? context_.try_call(&Driver::launch_cooperative, function_, groups[0], groups[1], groups[2], size[0], size[1],
                              size[2], shared_bytes, stream, parameters)
          : context_.try_call(&Driver::launch, may_specialise ? function_for(launch) : function_, groups[0], groups[1],
                              groups[2], size[0], size[1], size[2], shared_bytes, stream,
                              launch.is_foreign ? foreign.data() : parameters, nullptr);
  if (result != Result::success) context_.raise(result, concat("launch ", kernel_.name));
}

ModuleHandle Program::compile() const {
  cuda_style::check_not_truncated(kernel_, variant_.code);
  std::array<char, 4096> log = {};
  JitOption options[] = {JitOption::error_log_buffer, JitOption::error_log_buffer_size_bytes};
  void* values[] = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
  ModuleHandle module = nullptr;
  // The driver refuses machine code for another kind of chip, or from a toolkit that is newer than itself.
  if (!variant_.machine_code.empty() && context_.try_call(&Driver::load_module, &module, variant_.machine_code.data(),
                                                          0U, nullptr, nullptr) == Result::success)
    return module;
  const Result result = context_.try_call(&Driver::load_module, &module, variant_.code.c_str(), 2U, options, values);
  if (result == Result::success) return module;
  context_.raise(result, concat("load kernel ", kernel_.name),
                 concat(result == Result::unsupported_ptx_version ? "; update NVIDIA's driver" : "",
                        log[0] != '\0' ? "\n" : "", log.data()));
}

std::uint32_t Program::attribute(FunctionAttribute which, FunctionHandle function) const {
  int value = 0;
  context_.call("query a kernel", &Driver::function_attribute, &value, which,
                function != nullptr ? function : function_);
  return static_cast<std::uint32_t>(value);
}

std::uint32_t Program::allow_shared_memory(std::uint32_t dynamic_bytes) {
  const std::uint32_t bytes = variant_.launch_shared_bytes + dynamic_bytes;
  if (static_shared_bytes_ + bytes <= default_shared_bytes ||
      large_shared_memory_allowed_.load(std::memory_order_acquire))
    return bytes;
  context_.call("raise a kernel's limit of shared memory", &Driver::set_function_attribute, function_,
                FunctionAttribute::max_dynamic_shared_size_bytes,
                static_cast<int>(max_shared_bytes_ - static_shared_bytes_));
  large_shared_memory_allowed_.store(true, std::memory_order_release);
  return bytes;
}

}  // namespace weft::runtime::cuda
