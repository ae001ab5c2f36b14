# The runtime's parts on their own. None of these needs the compiler or a GPU.
add_executable(runtime_tests
  cpu_stream_test.cpp
  cuda_driver_test.cpp
  cuda_unified_test.cpp
  nccl_header_test.cpp
  disk_cache_test.cpp
  image_test.cpp
  memory_pool_test.cpp
  module_file_test.cpp
  opencl_device_test.cpp
  opencl_stream_test.cpp
  printed_output_test.cpp
  quota_test.cpp
  specialiser_test.cpp
  stored_format_test.cpp
  unified_pool_test.cpp
  vulkan_device_test.cpp
  vulkan_modes_test.cpp
  vulkan_stream_test.cpp
  watchdog_test.cpp
  webgpu_header_test.cpp
  webgpu_launch_test.cpp
  webgpu_plan_test.cpp
  webgpu_stream_test.cpp
  worker_pool_test.cpp)
target_include_directories(runtime_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(runtime_tests PRIVATE weft_static GTest::gmock GTest::gtest_main)
target_compile_options(runtime_tests PRIVATE -O1)
weft_precompile_headers(runtime_tests PRIVATE <gmock/gmock.h> ${PROJECT_SOURCE_DIR}/runtime/backends/backend.hpp)

find_path(WEFT_CUDA_INCLUDE_DIR cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(WEFT_CUDA_INCLUDE_DIR)
  target_include_directories(runtime_tests SYSTEM PRIVATE ${WEFT_CUDA_INCLUDE_DIR})
endif()

# The wgpu wheel has its headers beside its library.
get_filename_component(wgpu_folder "$ENV{WEFT_WEBGPU_LIBRARY}" DIRECTORY)
find_path(WEFT_WGPU_INCLUDE_DIR wgpu.h HINTS ${wgpu_folder})
if(WEFT_WGPU_INCLUDE_DIR)
  target_include_directories(runtime_tests SYSTEM PRIVATE ${WEFT_WGPU_INCLUDE_DIR})
endif()

gtest_discover_tests(runtime_tests TEST_PREFIX runtime. DISCOVERY_TIMEOUT 60 PROPERTIES LABELS runtime TIMEOUT 120)
