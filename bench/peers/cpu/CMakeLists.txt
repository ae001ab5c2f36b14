# The peers of the cpu device. Each is loaded at run time, built by `bench` alone, and left out if its tool is missing.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels.cl shared.inc)
file(READ kernels.cl source)
file(READ shared.inc shared)
string(REPLACE "#include \"shared.inc\"" "${shared}" source "${source}")
file(CONFIGURE OUTPUT kernels.cl.inc CONTENT "R\"cl(@source@)cl\"" @ONLY)

# Never built: it tells the linter how they compile.
add_library(bench_cpu_peer_sources OBJECT EXCLUDE_FROM_ALL ispc.cpp openblas.cpp openmp.cpp pocl.cpp tbb.cpp
  tbb_sorted.cpp)
target_include_directories(bench_cpu_peer_sources PRIVATE ${bench_includes} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bench_cpu_peer_sources PRIVATE weft_headers)

# GCC builds them, with its own OpenMP, for the machine that it runs on.
find_program(WEFT_GXX g++)
if(NOT WEFT_GXX OR APPLE)
  return()
endif()

function(add_cpu_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 peer "" "SOURCE" "OBJECTS;FLAGS")
  if(NOT peer_SOURCE)
    set(peer_SOURCE ${name}.cpp)
  endif()
  set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libbench_${name}_peer.so)
  list(TRANSFORM bench_includes PREPEND -I OUTPUT_VARIABLE include_flags)
  add_custom_command(OUTPUT ${library}
    COMMAND ${WEFT_GXX} -std=c++20 -O3 -march=native -fno-math-errno -fno-trapping-math -shared -fPIC -fvisibility=hidden
            ${WEFT_WARNINGS} ${include_flags} -I${PROJECT_SOURCE_DIR}/include -MD -MF ${name}.d
            ${CMAKE_CURRENT_SOURCE_DIR}/${peer_SOURCE} ${peer_OBJECTS} ${peer_FLAGS} -o ${library}
    DEPENDS ${peer_SOURCE} ${peer_OBJECTS}
    DEPFILE ${name}.d
    VERBATIM)
  add_custom_target(bench_${name}_peer DEPENDS ${library})
  add_dependencies(bench bench_${name}_peer)
endfunction()

add_cpu_peer(openmp FLAGS -fopenmp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_cpu_peer(openmp_avx512 SOURCE openmp.cpp FLAGS -fopenmp -march=x86-64-v4 -mtune=icelake-server -mprefer-vector-width=512)
endif()

find_library(WEFT_TBB tbb)
if(WEFT_TBB)
  add_cpu_peer(tbb FLAGS -fopenmp-simd ${WEFT_TBB})
  add_cpu_peer(tbb_sorted FLAGS -fopenmp-simd ${WEFT_TBB})
endif()

find_library(WEFT_OPENBLAS openblas)
if(WEFT_OPENBLAS)
  add_cpu_peer(openblas FLAGS ${WEFT_OPENBLAS})
endif()

find_program(WEFT_ISPC ispc)
if(WEFT_ISPC AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(stream_flags -DSTREAMS)
  foreach(target avx2-i32x8 avx2-i32x16 avx512skx-i32x8 avx512skx-i32x16 avx512skx-i16x32)
    foreach(manner run stream)
      string(MAKE_C_IDENTIFIER ${manner}_${target} entry)
      add_custom_command(OUTPUT ${entry}.o
        COMMAND ${WEFT_ISPC} -O3 --pic --wno-perf --target=${target} -DENTRY=${entry} ${${manner}_flags}
                ${CMAKE_CURRENT_SOURCE_DIR}/kernels.ispc -o ${entry}.o
        DEPENDS kernels.ispc shared.inc
        VERBATIM)
      list(APPEND ispc_objects ${entry}.o)
    endforeach()
  endforeach()
  add_cpu_peer(ispc OBJECTS ${ispc_objects} FLAGS -fopenmp)
endif()

find_library(WEFT_OPENCL_LOADER libOpenCL.so.1)
if(WEFT_OPENCL_LOADER)
  add_cpu_peer(pocl FLAGS -I${CMAKE_CURRENT_BINARY_DIR} ${WEFT_OPENCL_LOADER})
endif()
