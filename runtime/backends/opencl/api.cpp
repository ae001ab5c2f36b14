#include "runtime/backends/opencl/api.hpp"

#include "runtime/core/message.hpp"
#include "runtime/os/driver_library.hpp"

namespace weft::runtime::opencl {
namespace {

#ifdef __APPLE__
constexpr const char* loader_name = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
#else
constexpr const char* loader_name = "libOpenCL.so.1";
#endif

}  // namespace

Api Api::open() {
  const DriverLibrary library("the OpenCL loader", loader_name);
  Api api;
#define WEFT_BIND(function) library.bind(api.function, #function);
  WEFT_OPENCL_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
#define WEFT_BIND(function) library.bind_if_present(api.function, #function);
  WEFT_LATER_OPENCL_FUNCTIONS(WEFT_BIND)
#undef WEFT_BIND
  return api;
}

bool query_succeeded(cl_int result) {
  if (result == CL_OUT_OF_HOST_MEMORY || result == CL_OUT_OF_RESOURCES)
    fail(errc::out_of_memory, "cannot query OpenCL's driver: ", explain(result));
  return result == CL_SUCCESS;
}

std::string explain(cl_int result) {
#define WEFT_NAME(error) \
  case error: return #error
  switch (result) {
    WEFT_NAME(CL_DEVICE_NOT_AVAILABLE);
    WEFT_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    WEFT_NAME(CL_OUT_OF_RESOURCES);
    WEFT_NAME(CL_OUT_OF_HOST_MEMORY);
    WEFT_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
    WEFT_NAME(CL_BUILD_PROGRAM_FAILURE);
    WEFT_NAME(CL_MAP_FAILURE);
    WEFT_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    WEFT_NAME(CL_INVALID_VALUE);
    WEFT_NAME(CL_INVALID_CONTEXT);
    WEFT_NAME(CL_INVALID_COMMAND_QUEUE);
    WEFT_NAME(CL_INVALID_MEM_OBJECT);
    WEFT_NAME(CL_INVALID_BINARY);
    WEFT_NAME(CL_INVALID_BUILD_OPTIONS);
    WEFT_NAME(CL_INVALID_KERNEL_NAME);
    WEFT_NAME(CL_INVALID_ARG_INDEX);
    WEFT_NAME(CL_INVALID_ARG_VALUE);
    WEFT_NAME(CL_INVALID_ARG_SIZE);
    WEFT_NAME(CL_INVALID_KERNEL_ARGS);
    WEFT_NAME(CL_INVALID_WORK_GROUP_SIZE);
    WEFT_NAME(CL_INVALID_WORK_ITEM_SIZE);
    WEFT_NAME(CL_INVALID_EVENT);
    WEFT_NAME(CL_INVALID_OPERATION);
    WEFT_NAME(CL_INVALID_BUFFER_SIZE);
    WEFT_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    default: return concat("OpenCL error ", result);
  }
#undef WEFT_NAME
}

}  // namespace weft::runtime::opencl
