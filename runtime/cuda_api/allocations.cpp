#include "runtime/cuda_api/allocations.hpp"

#include "runtime/core/leaked.hpp"
#include "runtime/cuda_api/nvidia.hpp"

#include <weft/host/buffer.hpp>
#include <weft/host/host_memory.hpp>
#include <weft/interop.hpp>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

namespace weft::runtime::cuda_api {
namespace {

/// What NVIDIA's cards pad the rows of an image to, and need the memory of a texture to start at.
constexpr std::size_t pitch_alignment = 512;

struct Registry {
  struct Variable {
    std::uint64_t bytes;
    std::byte* managed;
  };

  std::mutex mutex;
  std::map<const std::byte*, Allocation> by_start;
  std::map<const void*, Variable> variables;
};

template <class Owner> std::byte* own(Allocation& allocation, Owner owner) {
  auto held = std::make_shared<Owner>(std::move(owner));
  allocation.owners.push_back(held);
  if constexpr (requires { held->data(); }) return held->data();
  return nullptr;
}

void* add(Allocation allocation) {
  auto& registry = leaked<Registry>();
  const std::lock_guard lock(registry.mutex);
  return registry.by_start.insert_or_assign(allocation.start, std::move(allocation)).first->second.start;
}

/// Forgets the allocation that starts at the address, which must satisfy `is_right_kind`.
void remove(const void* address, bool (*is_right_kind)(const Allocation&), bool waits,
            cudaError_t otherwise = cudaErrorInvalidValue) {
  const std::optional<Allocation> found = allocation_at(address);
  require(found && found->start == address && !found->is_variable && is_right_kind(*found), otherwise);
  if (found && waits) found->context->synchronise();
  if (!free_graph_memory(address)) forget_allocation(address);
}

bool is_for_devices(const Allocation& allocation) { return allocation.type != cudaMemoryTypeHost; }

/// Returns memory that has one address for the host and the device, if the device has such memory.
std::optional<Allocation> try_unified(Context& context, std::size_t bytes, cudaMemoryType type) {
  if (!context.device.has(feature::unified_memory)) return {};
  unified_buffer<std::byte> memory(context.default_stream().queue, bytes);
  if (memory.data() != memory.host().data()) return {};
  Allocation made{nullptr, bytes, type, &context, true};
  made.start = own(made, std::move(memory));
  return made;
}

Allocation allocate_managed(std::size_t bytes) {
  Context& context = current_context();
  if (std::optional<Allocation> made = try_unified(context, bytes, cudaMemoryTypeManaged)) return *made;
  throw error(errc::unsupported, "managed memory needs one address for the host and the device, which " +
                                     context.device.name() + " does not give");
}

/// Lets kernels use page-locked host memory, on the devices that can.
void map_if_possible(Allocation& allocation) {
  const target kind = allocation.context->device.target();
  if (kind != target::cuda && kind != target::rocm && kind != target::cpu) return;
  own(allocation,
      adopted_buffer<std::byte>(allocation.context->default_stream().queue, allocation.start, allocation.bytes));
  allocation.is_mapped = true;
}

Context& owner_of_managed(const void* address) {
  const std::optional<Allocation> found = allocation_at(address);
  if (!found || found->type != cudaMemoryTypeManaged) throw Refusal{cudaErrorInvalidValue};
  return *found->context;
}

/// Returns whether the driver takes hints for the managed memory at an address, which it does not if that stays on the
/// host.
bool takes_hints(const void* address) {
  if (!owner_of_managed(address).is_nvidia() || nvidia_driver().advise == nullptr) return false;
  unsigned is_managed = 0;
  nvidia_driver().pointer_attribute(&is_managed, cuda::PointerAttribute::is_managed,
                                    reinterpret_cast<std::uintptr_t>(address));
  return is_managed != 0;
}

cuda::MemoryLocation location_of(cudaMemLocation place) {
  if (place.type != cudaMemLocationTypeDevice || place.id == cudaCpuDeviceId) return {cuda::MemoryLocation::host, 0};
  return {cuda::MemoryLocation::device, card_of(context_at(place.id))};
}

}  // namespace

void* allocate_on_device(Stream& stream, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const std::size_t slack = stream.context.is_nvidia() ? pitch_alignment - detail::abi::buffer_alignment : 0;
  require(bytes <= SIZE_MAX - slack, cudaErrorMemoryAllocation);
  Allocation made{nullptr, bytes, cudaMemoryTypeDevice, &stream.context};
  made.start = own(made, buffer<std::byte>(stream.queue, bytes + slack));
  if (slack != 0) made.start += -reinterpret_cast<std::uintptr_t>(made.start) % pitch_alignment;
  return add(std::move(made));
}

void free_on_device(void* address, bool waits) { remove(address, is_for_devices, waits); }

void forget_allocation(const void* address) {
  auto& registry = leaked<Registry>();
  std::unique_lock lock(registry.mutex);
  const auto removed = registry.by_start.extract(static_cast<const std::byte*>(address));
  lock.unlock();
}

std::optional<Allocation> allocation_at(const void* address) {
  auto& registry = leaked<Registry>();
  const std::lock_guard lock(registry.mutex);
  const auto* const byte = static_cast<const std::byte*>(address);
  const auto after = registry.by_start.upper_bound(byte);
  if (after == registry.by_start.begin()) return {};
  const Allocation& found = std::prev(after)->second;
  if (!std::less()(byte, found.start + found.bytes)) return {};
  return Allocation{found.start,     found.bytes,         found.type,       found.context,
                    found.is_mapped, found.is_registered, found.is_variable};
}

void free_all_of(Context& context) {
  auto& registry = leaked<Registry>();
  const std::lock_guard lock(registry.mutex);
  std::erase_if(registry.by_start,
                [&](const auto& each) { return each.second.context == &context && !each.second.is_variable; });
}

bool has_managed_memory(Context& context) { return try_unified(context, 1, cudaMemoryTypeManaged).has_value(); }

std::span<std::byte> device_copy_of(const void* symbol) {
  auto& registry = leaked<Registry>();
  std::unique_lock lock(registry.mutex);
  const auto found = registry.variables.find(symbol);
  require(found != registry.variables.end(), cudaErrorInvalidSymbol);
  const auto [bytes, managed] = found->second;
  lock.unlock();
  void* address = managed;
  if (managed == nullptr)
    detail::check(detail::abi::variable_address(
        detail::abi::device_of(detail::handle_of(current_context().default_stream().queue)), symbol, bytes, &address));
  return {static_cast<std::byte*>(address), bytes};
}

void reset_variables() {
  auto& registry = leaked<Registry>();
  std::unique_lock lock(registry.mutex);
  const auto variables = registry.variables;
  lock.unlock();
  const queue& q = current_context().default_stream().queue;
  for (const auto& [symbol, variable] : variables)
    if (variable.managed == nullptr)
      q.copy(std::span(static_cast<const std::byte*>(symbol), variable.bytes), device_copy_of(symbol));
  q.wait();
}

}  // namespace weft::runtime::cuda_api

using namespace weft;
using namespace weft::runtime;
using namespace weft::runtime::cuda_api;

void weft_cuda_register_variable(const void* symbol, std::uint64_t bytes) {
  auto& registry = leaked<Registry>();
  const std::lock_guard lock(registry.mutex);
  registry.variables[symbol] = {bytes, nullptr};
}

void* weft_cuda_manage_variable(const void* symbol, std::uint64_t bytes) {
  std::byte* address = nullptr;
  const cudaError_t status = answer([&] {
    Allocation made = allocate_managed(bytes);
    made.is_variable = true;
    address = static_cast<std::byte*>(std::memcpy(add(std::move(made)), symbol, bytes));
    auto& registry = leaked<Registry>();
    const std::lock_guard lock(registry.mutex);
    registry.variables[address] = {bytes, address};
  });
  // The program has not started, so there is nobody to return the error to.
  if (status != cudaSuccess) std::_Exit(EXIT_FAILURE);
  return address;
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return answer([&] { *address = device_copy_of(symbol).data(); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return answer([&] { *bytes = device_copy_of(symbol).size(); });
}

cudaError_t cudaMalloc(void** address, size_t bytes) {
  return answer([&] {
    require(address != nullptr);
    *address = allocate_on_device(stream_of(nullptr), bytes);
  });
}

cudaError_t cudaMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
  return answer([&] {
    require(address != nullptr && pitch != nullptr);
    *pitch = (width + pitch_alignment - 1) / pitch_alignment * pitch_alignment;
    require(*pitch >= width && (height == 0 || *pitch <= SIZE_MAX / height), cudaErrorMemoryAllocation);
    *address = allocate_on_device(stream_of(nullptr), *pitch * height);
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  return answer([&] {
    require(pitched != nullptr);
    require(extent.depth == 0 || extent.height <= SIZE_MAX / extent.depth, cudaErrorMemoryAllocation);
    *pitched = {nullptr, 0, extent.width, extent.height};
    return cudaMallocPitch(&pitched->ptr, &pitched->pitch, extent.width, extent.height * extent.depth);
  });
}

cudaError_t cudaMallocManaged(void** address, size_t bytes, unsigned /*flags*/) {
  return answer([&] {
    require(address != nullptr);
    *address = bytes != 0 ? add(allocate_managed(bytes)) : nullptr;
  });
}

cudaError_t cudaHostAlloc(void** address, size_t bytes, unsigned flags) {
  return answer([&] {
    require(address != nullptr);
    *address = nullptr;
    if (bytes == 0) return;
    Context& context = current_context();
    Allocation made{nullptr, bytes, cudaMemoryTypeHost, &context};
    made.start = own(made, pinned_buffer<std::byte>(context.default_stream().queue, bytes));
    map_if_possible(made);
    if (!made.is_mapped && (flags & cudaHostAllocMapped) != 0)
      made = try_unified(context, bytes, cudaMemoryTypeHost).value_or(made);
    *address = add(std::move(made));
  });
}

cudaError_t cudaMallocHost(void** address, size_t bytes) { return cudaHostAlloc(address, bytes, 0); }

cudaError_t cudaHostRegister(void* address, size_t bytes, unsigned /*flags*/) {
  return answer([&] {
    require(address != nullptr && bytes != 0);
    require(!allocation_at(address), cudaErrorHostMemoryAlreadyRegistered);
    Allocation made{static_cast<std::byte*>(address), bytes, cudaMemoryTypeHost, &current_context(), false, true};
    own(made, page_lock(made.context->default_stream().queue, std::span(made.start, bytes)));
    map_if_possible(made);
    add(std::move(made));
  });
}

cudaError_t cudaHostUnregister(void* address) {
  return answer([&] {
    remove(address, [](const Allocation& each) { return each.is_registered; }, true, cudaErrorHostMemoryNotRegistered);
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  return answer([&] {
    const std::optional<Allocation> found = allocation_at(on_host);
    require(on_device != nullptr && found && found->type == cudaMemoryTypeHost);
    if (found && !found->is_mapped)
      throw error(errc::unsupported, "kernels on " + found->context->device.name() + " cannot use this host memory");
    *on_device = on_host;
  });
}

cudaError_t cudaFree(void* address) {
  return answer([&] { address != nullptr ? free_on_device(address, true) : void(stream_of(nullptr)); });
}

cudaError_t cudaFreeHost(void* address) {
  return answer([&] {
    if (address != nullptr)
      remove(address, [](const Allocation& each) { return !is_for_devices(each) && !each.is_registered; }, true);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return answer([&] {
    require(attributes != nullptr);
    void* const same = const_cast<void*>(address);
    const std::optional<Allocation> found = allocation_at(address);
    if (!found) return void(*attributes = {cudaMemoryTypeUnregistered, -2, nullptr, same});
    *attributes = {found->type, found->context->ordinal, is_for_devices(*found) || found->is_mapped ? same : nullptr,
                   found->type != cudaMemoryTypeDevice ? same : nullptr};
  });
}

// Advice, prefetching and attaching change no result, so where memory does not migrate they are only checked.
cudaError_t cudaMemAdvise(const void* address, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation place) {
  return answer([&] {
    if (!takes_hints(address)) return;
    const cuda::MemoryLocation location = location_of(place);
    on_card(owner_of_managed(address).setup_queue(), [&](const cuda::Driver& driver, auto) {
      return driver.advise(reinterpret_cast<std::uintptr_t>(address), bytes, static_cast<cuda::MemoryAdvice>(advice),
                           location);
    });
  });
}

cudaError_t cudaMemPrefetchAsync(const void* address, size_t bytes, cudaMemLocation place, unsigned /*flags*/,
                                 cudaStream_t stream) {
  return answer([&] {
    if (!takes_hints(address)) return;
    submit(stream_of(stream), [=, location = location_of(place)](const queue& q) {
      on_card(q, [&](const cuda::Driver& driver, cuda::StreamHandle native) {
        return driver.prefetch(reinterpret_cast<std::uintptr_t>(address), bytes, location, 0, native);
      });
    });
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* address, size_t /*bytes*/, unsigned /*flags*/) {
  return answer([&] { owner_of_managed(address); });
}
