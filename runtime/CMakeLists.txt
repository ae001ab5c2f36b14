find_package(Threads REQUIRED)

add_library(weft_runtime OBJECT
  abi.cpp
  device.cpp
  device_list.cpp
  disk_cache.cpp
  event.cpp
  kernel.cpp
  launch_checks.cpp
  memory_pool.cpp
  printed_output.cpp
  queue.cpp
  reports.cpp
  staging.cpp
  timeline.cpp
  backends/list.cpp
  backends/cpu/command_ring.cpp
  backends/cpu/context_switch.cpp
  backends/cpu/device.cpp
  backends/cpu/fibers.cpp
  backends/cpu/program.cpp
  backends/cpu/stream.cpp
  backends/cpu/system.cpp
  backends/cpu/worker_pool.cpp
  backends/cuda/context.cpp
  backends/cuda/device.cpp
  backends/cuda/driver.cpp
  backends/cuda/program.cpp
  backends/cuda/stream.cpp
  backends/opencl/api.cpp
  backends/opencl/build.cpp
  backends/opencl/context.cpp
  backends/opencl/device.cpp
  backends/opencl/exit_guard.cpp
  backends/opencl/memory.cpp
  backends/opencl/program.cpp
  backends/opencl/properties.cpp
  backends/opencl/stream.cpp
  backends/opencl/subgroups.cpp
  backends/opencl/write_ring.cpp)
include(backends/vulkan/backend.cmake)
target_link_libraries(weft_runtime PUBLIC weft_headers weft_image)

add_library(weft SHARED $<TARGET_OBJECTS:weft_runtime> $<TARGET_OBJECTS:weft_image>)
add_library(weft_static STATIC $<TARGET_OBJECTS:weft_runtime> $<TARGET_OBJECTS:weft_image>)
foreach(library weft weft_static)
  target_link_libraries(${library} PUBLIC weft_headers PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(weft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
# The library's threads outlive the plugin that loaded it, so dlclose must leave it mapped.
target_link_options(weft PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
