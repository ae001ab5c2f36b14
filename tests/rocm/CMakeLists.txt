# What can be checked of the ROCm back end without an AMD card. docs/reference/rocm.md says what each check shows.
set(places HINTS ENV ROCM_PATH /opt/rocm ENV WEFT_ROCM_TEST_TOOLS)
find_path(WEFT_HIP_INCLUDE_DIR hip/hip_runtime_api.h ${places} PATH_SUFFIXES include)
find_path(WEFT_COMGR_INCLUDE_DIR amd_comgr/amd_comgr.h ${places} PATH_SUFFIXES include)
find_library(WEFT_COMGR_LIBRARY amd_comgr ${places} PATH_SUFFIXES lib)
find_library(WEFT_HIP_LIBRARY NAMES libamdhip64.so.7 libamdhip64.so.6 ${places} PATH_SUFFIXES lib)

function(add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped LABELS rocm)
endfunction()

function(add_header_tests name prefix headers)
  add_executable(${name} header_test.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE weft_headers GTest::gtest_main)
  target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
  if(headers)
    target_include_directories(${name} SYSTEM PRIVATE ${headers})
  endif()
  gtest_discover_tests(${name} TEST_PREFIX ${prefix} DISCOVERY_TIMEOUT 60 PROPERTIES LABELS rocm)
endfunction()

add_header_tests(hip_header_tests rocm. "${WEFT_HIP_INCLUDE_DIR}")
if(IS_DIRECTORY "${WEFT_HIP_7_INCLUDE_DIR}")
  add_header_tests(hip_7_header_tests rocm.hip_7. ${WEFT_HIP_7_INCLUDE_DIR})
else()
  add_skipped_test(rocm.hip_7_headers "./dev test --full installs them")
endif()

# Either answer comes only after every symbol is bound and hipInit has run.
if(WEFT_HIP_LIBRARY)
  cmake_path(GET WEFT_HIP_LIBRARY PARENT_PATH hip_folder)
  add_test(NAME rocm.real_library_has_every_symbol COMMAND weft_tool devices)
  set_tests_properties(rocm.real_library_has_every_symbol PROPERTIES LABELS rocm
    ENVIRONMENT "LD_LIBRARY_PATH=${hip_folder};VK_DRIVER_FILES=none;VK_ICD_FILENAMES=none;OCL_ICD_VENDORS=none"
    PASS_REGULAR_EXPRESSION "rocm:0: ;rocm is absent: HIP finds no AMD GPU")
else()
  add_skipped_test(rocm.real_library_has_every_symbol "HIP 6 or 7 was not found")
endif()

if(NOT WEFT_COMGR_INCLUDE_DIR OR NOT WEFT_COMGR_LIBRARY)
  add_skipped_test(rocm.stand_in_and_code_objects "AMD's comgr library was not found")
  return()
endif()

add_library(rocm_metadata OBJECT metadata.cpp)
target_include_directories(rocm_metadata PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(rocm_metadata SYSTEM PRIVATE ${WEFT_COMGR_INCLUDE_DIR})
target_link_libraries(rocm_metadata PUBLIC ${WEFT_COMGR_LIBRARY})
# comgr may need a later libstdc++, which lies beside it.
target_link_options(rocm_metadata PUBLIC LINKER:--allow-shlib-undefined)

# It has HIP's file name, so it is kept out of the folders in which programs look.
file(GLOB sources CONFIGURE_DEPENDS interpreter/*.cpp stand_in/*.cpp)
add_library(hip_stand_in MODULE ${sources})
target_include_directories(hip_stand_in SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(hip_stand_in PRIVATE rocm_metadata weft_static LLVM)
weft_precompile_headers(hip_stand_in PRIVATE interpreter/operations.hpp)
# Lanes run in the processor's vectors, and round as they are written.
target_compile_options(hip_stand_in PRIVATE -march=native -ffp-contract=off -fno-math-errno)
set_target_properties(hip_stand_in PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.7
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
add_library(rccl_stand_in MODULE rccl_stand_in.cpp)
target_include_directories(rccl_stand_in PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(rccl_stand_in PROPERTIES OUTPUT_NAME rccl SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
cmake_path(GET WEFT_COMGR_LIBRARY PARENT_PATH comgr_folder)
set(stand_in_environment LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/stand_in:${comgr_folder}
  VK_DRIVER_FILES=none VK_ICD_FILENAMES=none OCL_ICD_VENDORS=none CUDA_VISIBLE_DEVICES=-1 WEFT_METAL_FRAMEWORK=)
set(with_stand_in ${CMAKE_COMMAND} -E env ${stand_in_environment} --unset=WEFT_DEVICE)
set(on_stand_in ${with_stand_in} --unset=WEFT_FULL_TESTS)

set(WEFT_TARGETS_OF_OTHERS ${WEFT_TARGETS})
set(WEFT_TARGETS cpu,gfx90a,gfx9-4-generic,gfx10-3-generic,gfx11-generic,gfx12-generic)
weft_add_program(rocm_tests backend_test.cpp code_object_test.cpp exchange_test.cpp interpreter_test.cpp stand_in_test.cpp)
target_link_libraries(rocm_tests PRIVATE rocm_metadata weft_static GTest::gtest_main)
target_compile_options(rocm_tests PRIVATE -O1)
target_compile_definitions(rocm_tests PRIVATE
  WEFT_DEVICE_TESTS="$<TARGET_FILE:device_tests>" WEFT_BENCH_KERNELS="$<TARGET_FILE:bench_kernels>")
add_dependencies(rocm_tests hip_stand_in rccl_stand_in)
set_target_properties(rocm_tests PROPERTIES CROSSCOMPILING_EMULATOR "${on_stand_in}")
gtest_discover_tests(rocm_tests TEST_PREFIX rocm. DISCOVERY_TIMEOUT 60 PROPERTIES LABELS rocm TIMEOUT 300)

set(WEFT_TARGETS ${WEFT_TARGETS_OF_OTHERS})
if(WEFT_TARGETS AND NOT (WEFT_TARGETS MATCHES "cpu" AND WEFT_TARGETS MATCHES "rocm"))
  add_skipped_test(rocm.device_suite "WEFT_TARGETS leaves out cpu or rocm")
  return()
endif()

function(add_stand_in_test name)
  add_test(NAME rocm.${name} COMMAND ${ARGN})
  set_tests_properties(rocm.${name} PROPERTIES LABELS rocm TIMEOUT 3600 COST 100 FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")
endfunction()

# In parts, so that the cores share them. The second device is for the tests that need two.
function(add_device_suite name chip program)
  foreach(part RANGE 1)
    add_stand_in_test(${name}.${part} ${on_stand_in} WEFT_STAND_IN_CHIPS=${chip},${chip} GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${part}
      $<TARGET_FILE:${program}> --gtest_brief=1 --gtest_filter=*/rocm_1)
  endforeach()
endfunction()

add_device_suite(device_suite.gfx942 gfx942 device_tests)
add_device_suite(device_suite.gfx1100 gfx1100 device_tests)
add_stand_in_test(interop ${on_stand_in} $<TARGET_FILE:interop_tests> --gtest_brief=1 --gtest_filter=Native.*/rocm_1:DlPack.*/rocm_1)
add_stand_in_test(faults ${with_stand_in} $<TARGET_FILE:fault_tests> --gtest_filter=*/rocm)
add_stand_in_test(soak ${with_stand_in} $<TARGET_FILE:device_tests> --gtest_filter=Soak.*/rocm_1)

# Random kernels, on a chip of each wave size.
set(differential ${PROJECT_SOURCE_DIR}/tests/differential)
set(compiler --weft++ ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/weft++)
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
function(add_random_kernels name chips)
  add_test(NAME rocm.random_kernels.${name} COMMAND Python3::Interpreter -B ${ARGN} ${compiler} --targets ${chips})
  set_tests_properties(rocm.random_kernels.${name} PROPERTIES LABELS rocm TIMEOUT 7200 COST 300 SKIP_RETURN_CODE 77
    ENVIRONMENT "${stand_in_environment};WEFT_STAND_IN_CHIPS=${chips}" ENVIRONMENT_MODIFICATION WEFT_DEVICE=unset:)
endfunction()

add_random_kernels(quick gfx942,gfx1100 ${differential}/run.py --seed 4 --kernels 25)
# These two found faults that compiler/targets/rocm/workarounds.cpp works around.
add_random_kernels(sub_word_select gfx942 ${differential}/run.py --seed 5 --first 359 --kernels 1)
add_random_kernels(shared_bit_test gfx1100 ${differential}/run.py --seed 5 --first 537 --kernels 1)
add_random_kernels(long gfx942,gfx1100 ${differential}/run.py --seed 5 --kernels 2000 --only-if WEFT_FULL_TESTS)
add_random_kernels(other_chips gfx90a,gfx1030,gfx1200 ${differential}/run.py --seed 6 --kernels 200 --only-if WEFT_FULL_TESTS)

# The code that a default build has, which the other programs leave out to build sooner.
if(NOT WEFT_TEST_EVERY_CHIP)
  add_skipped_test(rocm.default_code "./dev test --full builds it")
  return()
endif()
get_target_property(sources device_tests SOURCES)
set(WEFT_TARGETS cpu:optional,rocm:optional)
set(WEFT_ROCM_CHIPS gfx90a,gfx9-4-generic,gfx10-3-generic,gfx11-generic,gfx12-generic)
add_device_tests(device_tests_for_every_chip ${sources})
foreach(chip gfx90a gfx950 gfx1030 gfx1151 gfx1200)
  add_device_suite(default_code.${chip} ${chip} device_tests_for_every_chip)
endforeach()
