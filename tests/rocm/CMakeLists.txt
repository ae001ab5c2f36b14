# What can be checked of the ROCm back end without an AMD card. docs/rocm.md says what each check shows.
set(places HINTS ENV ROCM_PATH /opt/rocm ENV WEFT_ROCM_TEST_TOOLS)
find_path(WEFT_HIP_INCLUDE_DIR hip/hip_runtime_api.h ${places} PATH_SUFFIXES include)
find_path(WEFT_COMGR_INCLUDE_DIR amd_comgr/amd_comgr.h ${places} PATH_SUFFIXES include)
find_library(WEFT_COMGR_LIBRARY amd_comgr ${places} PATH_SUFFIXES lib)
find_library(WEFT_HIP_LIBRARY NAMES libamdhip64.so.7 libamdhip64.so.6 ${places} PATH_SUFFIXES lib)

function(add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION skipped LABELS rocm)
endfunction()

add_executable(hip_header_tests header_test.cpp)
target_include_directories(hip_header_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(hip_header_tests PRIVATE weft_headers GTest::gtest_main)
target_compile_definitions(hip_header_tests PRIVATE __HIP_PLATFORM_AMD__)
if(WEFT_HIP_INCLUDE_DIR)
  target_include_directories(hip_header_tests SYSTEM PRIVATE ${WEFT_HIP_INCLUDE_DIR})
endif()
gtest_discover_tests(hip_header_tests TEST_PREFIX rocm. DISCOVERY_TIMEOUT 60 PROPERTIES LABELS rocm)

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
add_library(hip_stand_in MODULE stand_in/devices.cpp stand_in/modules.cpp stand_in/streams.cpp)
target_link_libraries(hip_stand_in PRIVATE rocm_metadata weft_static)
set_target_properties(hip_stand_in PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.7
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
cmake_path(GET WEFT_COMGR_LIBRARY PARENT_PATH comgr_folder)
set(with_stand_in ${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/stand_in:${comgr_folder}
  VK_DRIVER_FILES=none VK_ICD_FILENAMES=none OCL_ICD_VENDORS=none CUDA_VISIBLE_DEVICES=-1 --unset=WEFT_DEVICE)
set(on_stand_in ${with_stand_in} --unset=WEFT_FULL_TESTS)

set(WEFT_TARGETS_OF_OTHERS ${WEFT_TARGETS})
set(WEFT_TARGETS cpu,gfx90a,gfx9-4-generic,gfx10-3-generic,gfx11-generic,gfx12-generic)
weft_add_program(rocm_tests backend_test.cpp code_object_test.cpp stand_in_test.cpp)
target_link_libraries(rocm_tests PRIVATE rocm_metadata weft_static GTest::gtest_main)
target_compile_options(rocm_tests PRIVATE -O1)
target_compile_definitions(rocm_tests PRIVATE
  WEFT_DEVICE_TESTS="$<TARGET_FILE:device_tests>" WEFT_BENCH_KERNELS="$<TARGET_FILE:bench_kernels>")
add_dependencies(rocm_tests hip_stand_in)
set_target_properties(rocm_tests PROPERTIES CROSSCOMPILING_EMULATOR "${on_stand_in}")
gtest_discover_tests(rocm_tests TEST_PREFIX rocm. DISCOVERY_TIMEOUT 60 PROPERTIES LABELS rocm TIMEOUT 300)

# The stand-in runs each kernel's cpu variant, so it cannot pass tests of what a kernel sees of its target.
set(sees_its_target Collectives.* Graphs.HoldStandardKernels/* Exchanges.* Reflection.* Histogram.* LongRanges.* Reduce.* Scan.* Select.* Sort.*
  *Gemm.* Tiles.* Operators.* ReturnedThreads.*)
list(JOIN sees_its_target : excluded)
if(NOT WEFT_TARGETS_OF_OTHERS OR (WEFT_TARGETS_OF_OTHERS MATCHES "cpu" AND WEFT_TARGETS_OF_OTHERS MATCHES "rocm|gfx1100"))
  add_test(NAME rocm.device_suite_on_the_stand_in
    COMMAND ${on_stand_in} $<TARGET_FILE:device_tests> --gtest_brief=1 --gtest_filter=*/rocm_1:-${excluded})
  set_tests_properties(rocm.device_suite_on_the_stand_in PROPERTIES LABELS rocm TIMEOUT 900 COST 100
    FAIL_REGULAR_EXPRESSION " 0 tests from")
  add_test(NAME rocm.interop_on_the_stand_in
    COMMAND ${on_stand_in} $<TARGET_FILE:interop_tests> --gtest_brief=1 --gtest_filter=Native.*/rocm_1:DlPack.*/rocm_1)
  add_test(NAME rocm.faults_on_the_stand_in COMMAND ${with_stand_in} $<TARGET_FILE:fault_tests> --gtest_filter=*/rocm)
  add_test(NAME rocm.soak_on_the_stand_in COMMAND ${with_stand_in} $<TARGET_FILE:device_tests> --gtest_filter=Soak.*/rocm_1)
  set_tests_properties(rocm.interop_on_the_stand_in rocm.faults_on_the_stand_in rocm.soak_on_the_stand_in PROPERTIES LABELS rocm
    TIMEOUT 900 FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests")
else()
  add_skipped_test(rocm.device_suite_on_the_stand_in "WEFT_TARGETS leaves out cpu or gfx1100")
endif()
