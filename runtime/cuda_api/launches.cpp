// The API's launches, and its questions about kernels.
#include "runtime/core/leaked.hpp"
#include "runtime/cuda_api/context.hpp"

#include <algorithm>
#include <map>

namespace weft::runtime::cuda_api {
namespace {

using detail::abi::cuda_kernel, detail::abi::launch_shape;

struct Configuration {
  dim3 blocks, threads;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

/// A launch's arguments may launch other kernels, so the configurations form a stack.
thread_local std::vector<Configuration> configurations;

struct Kernels {
  std::mutex mutex;
  std::map<const void*, cuda_kernel> by_symbol;
  event latest_cooperative;
};

cuda_kernel kernel_of(const void* symbol) {
  auto& kernels = leaked<Kernels>();
  const std::lock_guard lock(kernels.mutex);
  const auto found = kernels.by_symbol.find(symbol);
  require(found != kernels.by_symbol.end(), cudaErrorInvalidDeviceFunction);
  return found->second;
}

launch_shape shape_of(dim3 blocks, dim3 threads, std::size_t shared_bytes) {
  return {{blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, shared_bytes, 0};
}

/// Refuses what no NVIDIA card takes, so that a program behaves alike on every device.
void check_configuration(const Configuration& given, const cuda_kernel& kernel) {
  const dim3 blocks = given.blocks, threads = given.threads;
  const std::uint64_t count = std::uint64_t{threads.x} * threads.y * threads.z;
  require(count != 0 && std::max(threads.x, threads.y) <= 1024 && threads.z <= 64 && count <= 1024 &&
              std::min({blocks.x, blocks.y, blocks.z}) != 0 && blocks.x <= INT32_MAX &&
              std::max(blocks.y, blocks.z) <= 65535,
          cudaErrorInvalidConfiguration);
  require(kernel.max_threads == 0 || count <= kernel.max_threads);
}

std::uint32_t max_cooperative_blocks(const queue& q, const cuda_kernel& kernel, dim3 threads,
                                     std::size_t shared_bytes) {
  const launch_shape shape = shape_of(1, threads, shared_bytes);
  std::uint32_t blocks = 0;
  detail::check(detail::abi::max_cooperative_groups(detail::handle_of(q), kernel.code, &shape, &blocks));
  return blocks;
}

/// All cooperative launches share one barrier, so they run one after another.
void launch_cooperatively(const queue& q, const cuda_kernel& kernel, const launch_shape& shape, const void* block) {
  auto& kernels = leaked<Kernels>();
  const std::lock_guard lock(kernels.mutex);
  q.wait(kernels.latest_cooperative);
  detail::check(detail::abi::launch_cooperative(detail::handle_of(q), kernel.code, &shape, block));
  kernels.latest_cooperative = q.record();
}

/// Returns what submits the launch to a queue, with a copy of its arguments.
auto prepare(const cuda_kernel& kernel, const Configuration& given, void* const* arguments, bool is_cooperative) {
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  check_configuration(given, kernel);
  std::vector<Line> block(kernel.block_bytes / sizeof(Line) + 1);
  kernel.pack(arguments, block.data());
  return [kernel, is_cooperative, shape = shape_of(given.blocks, given.threads, given.shared_bytes),
          block = std::move(block)](const queue& q) {
    if (is_cooperative) return launch_cooperatively(q, kernel, shape, block.data());
    detail::check(detail::abi::launch(detail::handle_of(q), kernel.code, &shape, block.data()));
  };
}

void launch(const cuda_kernel& kernel, const Configuration& given, void* const* arguments, bool is_cooperative) {
  auto command = prepare(kernel, given, arguments, is_cooperative);
  Stream& stream = stream_of(given.stream);
  require(!is_cooperative || std::uint64_t{given.blocks.x} * given.blocks.y * given.blocks.z <=
                                 max_cooperative_blocks(stream.queue, kernel, given.threads, given.shared_bytes),
          cudaErrorCooperativeLaunchTooLarge);
  submit(stream, std::move(command), !is_cooperative);
}

occupancy occupancy_for(const cuda_kernel& kernel, unsigned threads, std::size_t shared_bytes) {
  const launch_shape shape = shape_of(1, threads, shared_bytes);
  occupancy found{};
  detail::check(detail::abi::occupancy_of(detail::handle_of(stream_of(nullptr).queue), kernel.code, &shape, &found));
  if (kernel.max_threads != 0) found.max_group_threads = std::min(found.max_group_threads, kernel.max_threads);
  return found;
}

}  // namespace

Command launch_command(const cudaKernelNodeParams& launch) {
  require(launch.extra == nullptr, cudaErrorNotSupported);
  return {prepare(kernel_of(launch.func), {launch.gridDim, launch.blockDim, launch.sharedMemBytes, nullptr},
                  launch.kernelParams, false)};
}

}  // namespace weft::runtime::cuda_api

using namespace weft;
using namespace weft::runtime;
using namespace weft::runtime::cuda_api;

void weft_cuda_register_kernel(const void* symbol, const cuda_kernel* kernel) {
  auto& kernels = leaked<Kernels>();
  const std::lock_guard lock(kernels.mutex);
  kernels.by_symbol[symbol] = *kernel;
}

cudaError_t cudaConfigureCall(dim3 blocks, dim3 threads, size_t shared_bytes, cudaStream_t stream) {
  configurations.push_back({blocks, threads, shared_bytes, stream});
  return cudaSuccess;
}

void weft_cuda_launch_configured(const cuda_kernel* kernel, void* const* arguments) {
  std::optional<Configuration> given;
  if (!configurations.empty()) {
    given = configurations.back();
    configurations.pop_back();
  }
  answer([&] { given ? launch(*kernel, *given, arguments, false) : throw Refusal{cudaErrorMissingConfiguration}; });
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return answer([&] { launch(kernel_of(kernel), {blocks, threads, shared_bytes, stream}, arguments, false); });
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 blocks, dim3 threads, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return answer([&] { launch(kernel_of(kernel), {blocks, threads, shared_bytes, stream}, arguments, true); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* given, const void* kernel, void** arguments) {
  return answer([&] {
    require(given != nullptr);
    const bool is_cooperative = std::ranges::any_of(std::span(given->attrs, given->numAttrs), [](const auto& each) {
      return each.id == cudaLaunchAttributeCooperative && each.val.cooperative != 0;
    });
    launch(kernel_of(kernel), {given->gridDim, given->blockDim, given->dynamicSmemBytes, given->stream}, arguments,
           is_cooperative);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return answer([&] {
    require(attributes != nullptr);
    const occupancy found = occupancy_for(kernel_of(kernel), 1, 0);
    const Context& context = current_context();
    int major = 0, minor = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, context.ordinal);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, context.ordinal);
    *attributes = {
        .sharedSizeBytes = found.shared_bytes,
        .localSizeBytes = static_cast<std::size_t>(std::max(found.private_bytes, 0)),
        .maxThreadsPerBlock = static_cast<int>(found.max_group_threads),
        .numRegs = std::max(found.registers, 0),
        .ptxVersion = major * 10 + minor,
        .binaryVersion = major * 10 + minor,
        .maxDynamicSharedSizeBytes = static_cast<int>(context.device.limits().max_shared_bytes - found.shared_bytes)};
  });
}

// A launch may always have all the device's shared memory, and the split between it and the cache is only a hint.
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return answer([&] {
    const cuda_kernel described = kernel_of(kernel);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return;
    require(value >= 0);
    occupancy_for(described, 1, value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache /*preference*/) {
  return answer([&] { kernel_of(kernel); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          size_t shared_bytes) {
  return answer([&] {
    require(blocks != nullptr && threads > 0);
    const cuda_kernel described = kernel_of(kernel);
    const occupancy smallest = occupancy_for(described, 1, 0);
    const bool fits = std::cmp_less_equal(threads, smallest.max_group_threads) &&
                      shared_bytes <= current_context().device.limits().max_shared_bytes - smallest.shared_bytes;
    // A device that does not say still runs one block on each unit.
    *blocks = fits ? std::max(occupancy_for(described, threads, shared_bytes).resident_groups, 1) : 0;
  });
}
