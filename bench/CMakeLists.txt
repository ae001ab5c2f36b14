set(bench_includes ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)

weft_add_program(bench_kernels
  kernels/compute_workloads.cpp kernels/harness.cpp kernels/main.cpp kernels/memory_workloads.cpp
  kernels/output_check.cpp kernels/report.cpp kernels/side.cpp)
weft_add_program(bench_launch launch/main.cpp launch/raw_cuda.cpp)
weft_add_program(bench_accuracy accuracy/main.cpp)
set_target_properties(bench_launch bench_accuracy PROPERTIES EXCLUDE_FROM_ALL ON)
foreach(program bench_kernels bench_launch)
  target_include_directories(${program} PRIVATE ${bench_includes})
  target_compile_options(${program} PRIVATE -O3)  # As for the peers.
  target_link_libraries(${program} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

add_test(NAME bench.kernel_results COMMAND bench_kernels --quick)
add_test(NAME bench.kernel_results.check COMMAND bench_kernels --quick)
set_tests_properties(bench.kernel_results.check PROPERTIES ENVIRONMENT WEFT_DEVICE=check)
add_custom_target(bench DEPENDS bench_kernels bench_launch bench_accuracy)

add_subdirectory(peers/cpu)

weft_add_program(bench_check check/main.cpp check/oclgrind.cpp)
set_target_properties(bench_check PROPERTIES EXCLUDE_FROM_ALL ON)
target_include_directories(bench_check PRIVATE ${bench_includes} ${CMAKE_CURRENT_BINARY_DIR}/peers/cpu)
find_library(WEFT_OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
target_compile_definitions(bench_check PRIVATE OCLGRIND_DRIVER="${WEFT_OCLGRIND_DRIVER}")
if(WEFT_OCLGRIND_DRIVER AND WEFT_OPENCL_LOADER)
  target_link_libraries(bench_check PRIVATE ${WEFT_OPENCL_LOADER})
  add_dependencies(bench bench_check)
endif()

# The peer is loaded at run time and built by `bench` alone, so the default build never runs nvcc.
find_program(WEFT_NVCC nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATH_SUFFIXES bin PATHS /usr/local/cuda /opt/cuda)
if(WEFT_NVCC)
  find_program(WEFT_NVIDIA_SMI nvidia-smi)
  set(default_architecture sm_90)
  if(WEFT_NVIDIA_SMI)
    set(default_architecture native)
  endif()
  set(WEFT_BENCH_CUDA_ARCH ${default_architecture} CACHE STRING "nvcc's -arch for the benchmarks' CUDA peer")

  set(cuda_peer ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libbench_cuda_peer.so)
  list(TRANSFORM bench_includes PREPEND -I OUTPUT_VARIABLE include_flags)
  add_custom_command(
    OUTPUT ${cuda_peer}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
    COMMAND ${WEFT_NVCC} -O3 -std=c++20 -arch=${WEFT_BENCH_CUDA_ARCH} --expt-relaxed-constexpr ${include_flags}
            -shared -cudart=static -Werror=all-warnings -Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra
            -MD -MF cuda_peer.d ${CMAKE_CURRENT_SOURCE_DIR}/peers/cuda.cu -o ${cuda_peer}
    DEPENDS peers/cuda.cu
    DEPFILE cuda_peer.d
    COMMENT "Building the benchmarks' CUDA peer for ${WEFT_BENCH_CUDA_ARCH}"
    VERBATIM)
  add_custom_target(bench_cuda_peer DEPENDS ${cuda_peer})
  add_dependencies(bench bench_cuda_peer)
endif()
