// The API's allocations in a stream's order. They all come from Weft's own pool, so a CUDA pool holds only settings.
#include "runtime/core/leaked.hpp"
#include "runtime/cuda_api/allocations.hpp"

#include <atomic>
#include <map>

using namespace weft;
using namespace weft::runtime;
using namespace weft::runtime::cuda_api;

struct CUmemPoolHandle_st {
  Context& context;
  std::atomic<std::uint64_t> release_threshold = 0;
};

namespace weft::runtime::cuda_api {

/// Memory that a graph allocates. It has the same address at each launch.
struct GraphMemory {
  GraphMemory(Stream& stream, std::size_t size)
      : start(allocate_on_device(stream, size)), bytes(size), context(stream.context) {}
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  void* const start;
  const std::size_t bytes;
  Context& context;
  std::atomic<bool> is_allocated = false;  ///< a launch has allocated it, and nothing has freed it since
};

namespace {

struct Pools {
  std::mutex mutex;
  std::map<Context*, CUmemPoolHandle_st> defaults;
  std::map<const void*, std::pair<std::weak_ptr<GraphMemory>, const GraphMemory*>> of_graphs;
};

std::shared_ptr<GraphMemory> graph_memory_at(const void* address) {
  auto& pools = leaked<Pools>();
  const std::lock_guard lock(pools.mutex);
  const auto found = pools.of_graphs.find(address);
  return found != pools.of_graphs.end() ? found->second.first.lock() : nullptr;
}

void allocate_in_order(void** address, std::size_t bytes, Stream& stream, Context& owner) {
  require(address != nullptr);
  require(&owner == &stream.context, cudaErrorNotSupported);
  if (stream.is_capturing() && bytes != 0) return stream.capture->add(allocation_command(bytes, address));
  *address = allocate_on_device(stream, bytes);
}

CUmemPoolHandle_st& checked(cudaMemPool_t pool) {
  require(pool != nullptr);
  return *pool;
}

}  // namespace

GraphMemory::~GraphMemory() {
  auto& pools = leaked<Pools>();
  std::unique_lock lock(pools.mutex);
  const auto found = pools.of_graphs.find(start);
  // After a reset, the address may belong to something else.
  if (found == pools.of_graphs.end() || found->second.second != this) return;
  pools.of_graphs.erase(found);
  lock.unlock();
  if (!is_allocated) forget_allocation(start);
}

Command allocation_command(std::size_t bytes, void** address) {
  require(bytes != 0);
  const auto memory = std::make_shared<GraphMemory>(stream_of(nullptr), bytes);
  auto& pools = leaked<Pools>();
  const std::lock_guard lock(pools.mutex);
  pools.of_graphs[*address = memory->start] = {memory, memory.get()};
  return {[memory](const queue&) { memory->is_allocated = true; }, false};
}

Command free_command(void* address) {
  const std::shared_ptr<GraphMemory> memory = graph_memory_at(address);
  require(memory != nullptr);
  return {[memory](const queue&) { memory->is_allocated = false; }, false};
}

bool free_graph_memory(const void* address) {
  const std::shared_ptr<GraphMemory> memory = graph_memory_at(address);
  if (memory != nullptr) require(memory->is_allocated.exchange(false));
  return memory != nullptr;
}

void forget_graph_memory_of(Context& context) {
  auto& pools = leaked<Pools>();
  const std::lock_guard lock(pools.mutex);
  std::erase_if(pools.of_graphs, [&](const auto& each) { return &each.second.second->context == &context; });
}

}  // namespace weft::runtime::cuda_api

cudaError_t cudaMallocAsync(void** address, size_t bytes, cudaStream_t stream) {
  return answer([&] { allocate_in_order(address, bytes, stream_of(stream), stream_of(stream).context); });
}

cudaError_t cudaMallocFromPoolAsync(void** address, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return answer([&] { allocate_in_order(address, bytes, stream_of(stream), checked(pool).context); });
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return answer([&] {
    Stream& freeing = stream_of(stream);
    if (address == nullptr) return;
    freeing.is_capturing() ? freeing.capture->add(free_command(address)) : free_on_device(address, false);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return answer([&] {
    require(pool != nullptr);
    Context& context = context_at(device);
    auto& pools = leaked<Pools>();
    const std::lock_guard lock(pools.mutex);
    *pool = &pools.defaults.try_emplace(&context, context).first->second;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return answer([&] {
    require(pool != nullptr && properties != nullptr);
    require(properties->handleTypes == cudaMemHandleTypeNone && properties->location.type == cudaMemLocationTypeDevice,
            cudaErrorNotSupported);
    *pool = new CUmemPoolHandle_st{context_at(properties->location.id)};
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return answer([&] {
    cudaMemPool_t default_pool = nullptr;
    cudaDeviceGetDefaultMemPool(&default_pool, checked(pool).context.ordinal);
    require(pool != default_pool);
    delete pool;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return answer([&] {
    require(attribute == cudaMemPoolAttrReleaseThreshold && value != nullptr);
    checked(pool).release_threshold = *static_cast<const std::uint64_t*>(value);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return answer([&] {
    require(attribute == cudaMemPoolAttrReleaseThreshold && value != nullptr);
    *static_cast<std::uint64_t*>(value) = checked(pool).release_threshold;
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* accesses, size_t count) {
  return answer([&] {
    for (const cudaMemAccessDesc& access : std::span(accesses, count))
      require(access.location.id == checked(pool).context.ordinal, cudaErrorPeerAccessUnsupported);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*kept_bytes*/) {
  return answer([&] { checked(pool).context.device.trim(); });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return answer([&] { context_at(device).device.trim(); });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return answer([&] {
    require(value != nullptr &&
            (attribute == cudaGraphMemAttrUsedMemCurrent || attribute == cudaGraphMemAttrReservedMemCurrent));
    const Context& context = context_at(device);
    auto& pools = leaked<Pools>();
    const std::lock_guard lock(pools.mutex);
    std::uint64_t bytes = 0;
    for (const auto& [address, memory] : pools.of_graphs)
      if (&memory.second->context == &context) bytes += memory.second->bytes;
    *static_cast<std::uint64_t*>(value) = bytes;
  });
}
