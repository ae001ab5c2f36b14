// The part of OpenCL that Weft uses. The headers give only types: the loader is opened at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <memory>
#include <string>
#include <type_traits>

namespace weft::runtime::opencl {

/// The functions of OpenCL 1.2.
#define WEFT_OPENCL_FUNCTIONS(X)              \
  X(clGetPlatformIDs)                         \
  X(clGetPlatformInfo)                        \
  X(clGetDeviceIDs)                           \
  X(clGetDeviceInfo)                          \
  X(clCreateContext)                          \
  X(clReleaseContext)                         \
  X(clCreateCommandQueue)                     \
  X(clReleaseCommandQueue)                    \
  X(clFlush)                                  \
  X(clFinish)                                 \
  X(clCreateBuffer)                           \
  X(clCreateSubBuffer)                        \
  X(clReleaseMemObject)                       \
  X(clGetSupportedImageFormats)               \
  X(clCreateImage)                            \
  X(clCreateSampler)                          \
  X(clReleaseSampler)                         \
  X(clEnqueueCopyBufferToImage)               \
  X(clEnqueueCopyImageToBuffer)               \
  X(clEnqueueReadBuffer)                      \
  X(clEnqueueWriteBuffer)                     \
  X(clEnqueueCopyBuffer)                      \
  X(clEnqueueReadBufferRect)                  \
  X(clEnqueueWriteBufferRect)                 \
  X(clEnqueueCopyBufferRect)                  \
  X(clEnqueueFillBuffer)                      \
  X(clEnqueueMapBuffer)                       \
  X(clEnqueueUnmapMemObject)                  \
  X(clCreateProgramWithSource)                \
  X(clCreateProgramWithBinary)                \
  X(clBuildProgram)                           \
  X(clGetProgramInfo)                         \
  X(clGetProgramBuildInfo)                    \
  X(clReleaseProgram)                         \
  X(clCreateKernel)                           \
  X(clGetKernelWorkGroupInfo)                 \
  X(clGetKernelInfo)                          \
  X(clGetKernelArgInfo)                       \
  X(clGetExtensionFunctionAddressForPlatform) \
  X(clSetKernelArg)                           \
  X(clReleaseKernel)                          \
  X(clEnqueueNDRangeKernel)                   \
  X(clEnqueueMarkerWithWaitList)              \
  X(clEnqueueBarrierWithWaitList)             \
  X(clCreateUserEvent)                        \
  X(clSetUserEventStatus)                     \
  X(clWaitForEvents)                          \
  X(clGetEventInfo)                           \
  X(clGetEventProfilingInfo)                  \
  X(clReleaseEvent)

/// The functions of OpenCL 2.0 to 2.2, which are null if the loader is older.
#define WEFT_LATER_OPENCL_FUNCTIONS(X) \
  X(clSVMAlloc)                        \
  X(clSVMFree)                         \
  X(clSetKernelExecInfo)               \
  X(clCreateProgramWithIL)             \
  X(clSetProgramSpecializationConstant)

template <class Handle> struct Release {
  void operator()(Handle handle) const { function(handle); }

  cl_int (*function)(Handle) = nullptr;
};

/// One reference to an object of the driver's.
template <class Handle> using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Handle>>;

struct Api {
  /// Opens the OpenCL loader. Throws with the reason if it cannot.
  static Api open();

  Owned<cl_context> own(cl_context handle) const { return {handle, {clReleaseContext}}; }
  Owned<cl_command_queue> own(cl_command_queue handle) const { return {handle, {clReleaseCommandQueue}}; }
  Owned<cl_mem> own(cl_mem handle) const { return {handle, {clReleaseMemObject}}; }
  Owned<cl_sampler> own(cl_sampler handle) const { return {handle, {clReleaseSampler}}; }
  Owned<cl_program> own(cl_program handle) const { return {handle, {clReleaseProgram}}; }
  Owned<cl_kernel> own(cl_kernel handle) const { return {handle, {clReleaseKernel}}; }
  Owned<cl_event> own(cl_event handle) const { return {handle, {clReleaseEvent}}; }

#define WEFT_DECLARE(function) decltype(&::function) function = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WEFT_OPENCL_FUNCTIONS(WEFT_DECLARE)
  WEFT_LATER_OPENCL_FUNCTIONS(WEFT_DECLARE)
#undef WEFT_DECLARE
};

/// Returns the name of an error code.
std::string explain(cl_int result);

/// Returns whether a query succeeded. Throws if the driver ran out of memory.
bool query_succeeded(cl_int result);

/// Returns the string from one of the `clGet...Info` functions. Empty if the query fails.
template <class Function, class... Arguments> std::string query_text(Function get_info, Arguments... arguments) {
  std::size_t size = 0;
  if (!query_succeeded(get_info(arguments..., 0, nullptr, &size))) return {};
  std::string text(size, '\0');
  if (!query_succeeded(get_info(arguments..., size, text.data(), nullptr))) return {};
  text.erase(text.find_last_not_of(std::string_view("\0\n ", 3)) + 1);
  return text;
}

}  // namespace weft::runtime::opencl
