// Runs kernels.cl on PoCL, which reads Weft's buffers in place as shared virtual memory.
#include "peers/cpu/host.hpp"

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <path_tracer/tracer.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {
namespace {

/// 'p' for a pointer, 's' for the scene, and else a size in bytes.
constexpr std::string_view parameters[std::size(kernel_names)] = {"pp4",  "p8p4", "ppp4",   "pp8p4",    "ppp4", "pp44",
                                                                  "pp44", "pp4",  "p44444", "ppppp444", "ppp4", "ps4"};

/// Each way is a set of build options.
constexpr const char* ways[] = {"-cl-mad-enable", "-cl-mad-enable -DSTREAMS", "-cl-std=CL1.2"};

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(std::string(call) + " gave " + std::to_string(status));
}

cl_device_id find_device() {
  cl_uint count = 0;
  clGetPlatformIDs(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    char version[1024] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, nullptr);
    cl_device_id device = nullptr;
    if (std::string_view(version).find("PoCL") == std::string_view::npos ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) != CL_SUCCESS)
      continue;
    std::fprintf(stderr, "pocl is %s\n", version);
    return device;
  }
  throw std::runtime_error("no PoCL device is installed");
}

/// Lives as long as the process.
struct Session {
  Session() {
    cl_device_id device = find_device();
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
    check(status, "clCreateCommandQueue");
    const char* source =
#include "kernels.cl.inc"
        ;
    for (const char* const options : ways) {
      cl_program program = programs.emplace_back(clCreateProgramWithSource(context, 1, &source, nullptr, &status));
      check(status, "clCreateProgramWithSource");
      check(clBuildProgram(program, 1, &device, options, nullptr, nullptr), "clBuildProgram");
    }
  }

  cl_command_queue queue = nullptr;
  std::vector<cl_program> programs;
};

double time_kernel(int number, const PeerLaunch& launch) {
  static const Session session;
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(session.programs[launch.way], launch.kernel, &status);
  check(status, "clCreateKernel");
  cl_uint index = 0;
  for (const char kind : parameters[number]) {
    const void* const argument = launch.arguments[index];
    check(kind == 'p' ? clSetKernelArgSVMPointer(kernel, index, *static_cast<void* const*>(argument))
                      : clSetKernelArg(kernel, index, kind == 's' ? sizeof(tracer::Scene) : kind - '0', argument),
          "clSetKernelArg");
    ++index;
  }
  std::size_t local[3], global[3];
  for (const int axis : {0, 1, 2}) {
    local[axis] = launch.group_size[axis];
    global[axis] = local[axis] * launch.groups[axis];
  }
  const double seconds = time_second_run([&] {
    check(clEnqueueNDRangeKernel(session.queue, kernel, 3, nullptr, global, local, 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
    check(clFinish(session.queue), "clFinish");
  });
  clReleaseKernel(kernel);
  return seconds;
}

}  // namespace

const char* bench_peer_way(int way) { return way < std::ssize(ways) ? ways[way] : nullptr; }

const char* bench_peer_time(const PeerLaunch* launch, double* seconds) try {
  const int kernel = number_of(*launch);
  if (kernel < 0) return "the PoCL peer has no kernel of this name";
  *seconds = time_kernel(kernel, *launch);
  return nullptr;
} catch (const std::exception& failure) {
  static std::string message;
  message = failure.what();
  return message.c_str();
}

}  // namespace bench
