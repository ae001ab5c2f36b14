#include "check/oclgrind.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("Oclgrind gave error " + std::to_string(status));
}

/// Lives as long as the process.
struct Session {
  Session() {
    setenv("OCL_ICD_VENDORS", OCLGRIND_DRIVER, 1);
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    cl_int status = CL_SUCCESS;
    cl_device_id device = nullptr;
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);
    const char* source =
#include "kernels.cl.inc"
        ;
    program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
    check(status);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  }

  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_program program = nullptr;
};

}  // namespace

double run_on_oclgrind(const char* kernel, const weft::grid& grid, std::span<std::byte> output,
                       const std::vector<std::span<const std::byte>>& inputs, const std::vector<std::uint32_t>& sizes,
                       unsigned threads) {
  static const Session session;
  setenv("OCLGRIND_NUM_THREADS", std::to_string(threads).c_str(), 1);
  cl_int status = CL_SUCCESS;
  cl_kernel code = clCreateKernel(session.program, kernel, &status);
  check(status);
  std::vector<cl_mem> buffers;
  const auto pass_buffer = [&](std::span<const std::byte> bytes) {
    buffers.push_back(clCreateBuffer(session.context, CL_MEM_COPY_HOST_PTR, bytes.size(),
                                     const_cast<std::byte*>(bytes.data()), &status));
    check(status);
    check(clSetKernelArg(code, buffers.size() - 1, sizeof(cl_mem), static_cast<const void*>(&buffers.back())));
  };
  pass_buffer(output);
  for (const std::span<const std::byte> input : inputs) pass_buffer(input);
  for (std::size_t i = 0; i < sizes.size(); ++i)
    check(clSetKernelArg(code, buffers.size() + i, sizeof sizes[i], &sizes[i]));

  const std::size_t local[] = {grid.group_size.x, grid.group_size.y};
  const std::size_t global[] = {local[0] * grid.groups.x, local[1] * grid.groups.y};
  const auto start = std::chrono::steady_clock::now();
  check(clEnqueueNDRangeKernel(session.queue, code, 2, nullptr, global, local, 0, nullptr, nullptr));
  check(clFinish(session.queue));
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

  check(clEnqueueReadBuffer(session.queue, buffers[0], CL_TRUE, 0, output.size(), output.data(), 0, nullptr, nullptr));
  for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
  clReleaseKernel(code);
  return took.count();
}

}  // namespace bench
