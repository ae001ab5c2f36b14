set(bench_includes ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/examples)

weft_add_program(bench_kernels
  kernels/compute_workloads.cpp kernels/harness.cpp kernels/main.cpp kernels/memory_workloads.cpp
  kernels/output_check.cpp kernels/report.cpp kernels/side.cpp kernels/wgsl_peer.cpp)
weft_add_program(bench_launch launch/main.cpp launch/raw_cuda.cpp)
weft_add_program(bench_accuracy accuracy/main.cpp)
weft_add_program(bench_standard
  standard/main.cpp standard/peer_side.cpp standard/report.cpp standard/weft_side.cpp standard/workload.cpp)
weft_add_program(bench_sorted sorted/main.cpp sorted/weft_side.cpp standard/report.cpp)
weft_add_program(bench_gemm gemm/main.cpp gemm/measure.cpp gemm/weft_side.cpp)
weft_add_program(bench_scheduling scheduling/main.cpp)
weft_add_program(bench_search search/main.cpp)
weft_add_program(bench_exits exits/main.cpp)
weft_add_program(bench_language language/main.cpp)
weft_add_program(bench_textures textures/main.cpp)
set_target_properties(bench_launch bench_accuracy bench_standard bench_gemm bench_scheduling bench_search bench_exits
  bench_language bench_textures bench_sorted
  PROPERTIES EXCLUDE_FROM_ALL ON)
foreach(program bench_kernels bench_launch bench_standard bench_gemm bench_scheduling bench_search bench_exits
  bench_language bench_textures bench_sorted)
  target_include_directories(${program} PRIVATE ${bench_includes})
  target_compile_options(${program} PRIVATE -O3)  # As for the peers.
  target_link_libraries(${program} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

add_test(NAME bench.kernel_results COMMAND bench_kernels --quick)
add_test(NAME bench.kernel_results.check COMMAND bench_kernels --quick)
set_tests_properties(bench.kernel_results.check PROPERTIES ENVIRONMENT WEFT_DEVICE=check)
add_custom_target(bench DEPENDS bench_kernels bench_launch bench_accuracy bench_standard bench_gemm bench_scheduling bench_search bench_exits
  bench_language bench_textures bench_sorted)

weft_use_precompiled(bench_gemm)

# Weft's side of each script in numerics/.
foreach(area attention convolution fft normalisation quantised sparse)
  add_library(bench_${area} MODULE EXCLUDE_FROM_ALL numerics/${area}.cpp)
  weft_use_kernels(bench_${area})
  weft_use_precompiled(bench_${area})
  set_target_properties(bench_${area} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_dependencies(bench bench_${area})
endforeach()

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

# The peers are loaded at run time and built by `bench` alone, so the default build never runs nvcc.
find_program(WEFT_NVCC nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATH_SUFFIXES bin PATHS /usr/local/cuda /opt/cuda)
if(WEFT_NVCC)
  find_program(WEFT_NVIDIA_SMI nvidia-smi)
  set(default_architecture sm_90)
  if(WEFT_NVIDIA_SMI)
    set(default_architecture native)
  endif()
  set(WEFT_BENCH_CUDA_ARCH ${default_architecture} CACHE STRING "nvcc's -arch for the benchmarks' CUDA peer")

  list(TRANSFORM bench_includes PREPEND -I OUTPUT_VARIABLE include_flags)
  function(add_cuda_peer name source)
    set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libbench_${name}_peer.so)
    add_custom_command(
      OUTPUT ${library}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
      COMMAND ${WEFT_NVCC} -O3 -std=c++20 -arch=${WEFT_BENCH_CUDA_ARCH} --expt-relaxed-constexpr ${include_flags}
              -shared -cudart=static -Werror=all-warnings -Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra
              -MD -MF ${name}_peer.d ${CMAKE_CURRENT_SOURCE_DIR}/peers/${source} ${ARGN} -o ${library}
      DEPENDS peers/${source}
      DEPFILE ${name}_peer.d
      COMMENT "Building the benchmarks' ${name} peer for ${WEFT_BENCH_CUDA_ARCH}"
      VERBATIM)
    add_custom_target(bench_${name}_peer DEPENDS ${library})
    add_dependencies(bench bench_${name}_peer)
  endfunction()

  # Each compiler builds the whole of these programs.
  foreach(name kernels functions)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/cliffs/${name}.cu)
    set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench_cliff_${name})
    add_custom_command(
      OUTPUT ${program} ${program}_peer
      COMMAND ${WEFT_NVCC} -O3 -arch=${WEFT_BENCH_CUDA_ARCH} --extended-lambda -w ${source} -o ${program}_peer
      COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft++ -O3 --weft-targets=cuda,vulkan ${source} -o ${program}
      DEPENDS ${source} cliffs/harness.cuh weft_plugin weft_driver weft
      VERBATIM)
    add_custom_target(bench_cliffs_${name} DEPENDS ${program})
    add_dependencies(bench bench_cliffs_${name})
  endforeach()

  add_cuda_peer(cub cub.cu)
  add_cuda_peer(cub_sorted cub_sorted.cu)
  add_cuda_peer(cublas cublas.cu -lcublas -lcublasLt)
  add_cuda_peer(memcpy memcpy.cu)
  add_cuda_peer(language language.cu)
  add_cuda_peer(textures textures.cu)
  # The kernels are built with several sets of options, none of which changes a result. kernels/side.cpp lists them too.
  add_cuda_peer(cuda cuda.cu -DWAY=plain)
  add_cuda_peer(cuda_restrict cuda.cu -DWAY=restrict -restrict --extra-device-vectorization)
  add_cuda_peer(cuda_registers cuda.cu -DWAY=registers -Xptxas=--register-usage-level=10)
  add_cuda_peer(cuda_unbounded cuda.cu -DWAY=unbounded -DBENCH_UNBOUNDED)
endif()
