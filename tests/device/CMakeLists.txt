# The public interface, on every device present. WEFT_FULL_TESTS=1 adds the slow and the greedy tests.
function(add_device_tests name)
  weft_add_program(${name} ${ARGN})
  weft_use_precompiled(${name})
  # Kernels are optimised at any level, and the host code builds much sooner at this one.
  target_compile_options(${name} PRIVATE -O1 -UNDEBUG)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${name} SYSTEM PRIVATE ${WEFT_EIGEN_HEADERS} ${WEFT_GLM_HEADERS})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  weft_precompile_headers(${name} PRIVATE <weft/testing/gtest.hpp>)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_device_tests(device_tests ${sources})

configure_file(suites.cmake.in suites.cmake.in @ONLY)
file(GENERATE OUTPUT suites.cmake INPUT ${CMAKE_CURRENT_BINARY_DIR}/suites.cmake.in)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/suites.cmake)

# A filter that matches nothing, as on a machine without such a device, shows as skipped.
function(add_filtered_test name filter environment)
  add_test(NAME device.${name} COMMAND device_tests --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(device.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS device TIMEOUT 600
    SKIP_REGULAR_EXPRESSION " 0 tests from 0 test suites ran")
endfunction()

# The code for devices with fewer features than those at hand.
function(test_without features)
  list(JOIN ARGN : filter)
  add_filtered_test(without.${features} ${filter} WEFT_DISABLE_FEATURES=${features})
  add_filtered_test(hiding.${features} Features.* WEFT_DISABLE_FEATURES=${features})
endfunction()

test_without(exact_fma,exact_division,exact_double_division *Math.*/vulkan_* Arithmetic.*/vulkan_* Demo.*/vulkan_*
  FloatMath.Arithmetic/opencl_* Arithmetic.*/opencl_*)
test_without(exact_division,exact_double_division *Math.*/vulkan_* Arithmetic.*/vulkan_* Demo.*/vulkan_*)
test_without(float_atomics,double_atomics,shared_int64_atomics Atomics.*/vulkan_* Scopes.*/vulkan_*)
test_without(narrow_storage,fp64,int64_atomics Failures.AnAssert*/vulkan_* FailureDelivery.*/vulkan_* Demo.*/vulkan_*
  Printing.Float*)
test_without(fp64 Doubles.*/vulkan_* Doubles.*/opencl_* LongDouble.Arithmetic*/vulkan_* DoubleMath.Rounding/opencl_*
  DoubleMath.Representation/vulkan_* Arithmetic.*Doubles*/vulkan_* SmallFloats.Doubles*/vulkan_* SmallFloats.Doubles*/opencl_*
  Collectives.SumDoubles/vulkan_* Fft.TakesDoubles/vulkan_* Printing.Doubles/vulkan_*)
test_without(stored_pointers,unified_memory Heap*/opencl_* *Pointers.*/opencl_* IndirectCalls.*/opencl_* HostMemory.*/opencl_*
  Unified.*/opencl_*)
test_without(texture_units Textures.*/vulkan_* TextureFormats.Srgb/vulkan_*)
# An old validation layer checks the range of push constants before it specialises the shader.
add_filtered_test(small_push_constants Launch*/vulkan_*:Pointers.*/vulkan_*
  "WEFT_VULKAN_SMALL_PUSH_CONSTANTS=1;WEFT_VULKAN_VALIDATION=0")
# As on a device whose addresses the host cannot have. The graph must come before any other use of unified memory.
add_filtered_test(translated_addresses Unified.*/vulkan_*:HostMemory.*/vulkan_*:*Pointers.*/vulkan_* WEFT_VULKAN_TRANSLATE_ADDRESSES=1)
add_filtered_test(translated_graph Unified.AGraph*/vulkan_* "WEFT_VULKAN_TRANSLATE_ADDRESSES=1;WEFT_VULKAN_VALIDATION=0")
test_without(half_tiles,bfloat16_tiles,tf32_tiles Tiles.*/metal_*)

# WebGPU as the poorest browser has it: few bindings, no subgroups, and barriers that prove their uniformity.
set(in_browsers Barriers Atomics Failures FailuresAmongThreads Lanes Locks Pointers StoredPointers Printing Textures)
list(JOIN in_browsers .*/webgpu_*: in_browsers)
add_filtered_test(webgpu_baseline ${in_browsers}.*/webgpu_* WEFT_WEBGPU_BASELINE=1)

# The validation layer may be older than cooperative matrices, so Weft does not use them under it.
add_filtered_test(cooperative_matrices *Tiles.*/vulkan_* WEFT_VULKAN_VALIDATION=0)

# Under the layer the soak is always the short one.
add_filtered_test(soak_without_validation Soak.*/vulkan_* WEFT_VULKAN_VALIDATION=0)

# The processor's older instruction sets. ctest runs the newest with the rest.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(instructions x86-64 x86-64-v3)
    add_test(NAME device.cpu.${instructions} COMMAND device_tests --gtest_filter=*/cpu --gtest_brief=1)
    set_tests_properties(device.cpu.${instructions} PROPERTIES ENVIRONMENT WEFT_CPU_ISA=${instructions}
      SKIP_REGULAR_EXPRESSION "this processor runs only" LABELS device TIMEOUT 900)
  endforeach()
endif()

# Nothing in the library depends on the subgroups' width or on the order of threads.
set(any_width Collectives.* Exchanges.* Scopes.* AtomicRefs.* Reduce.KeepsOrder Scan.KeepsOrder Select.Partition* Sort.Halves Tiles.*)
list(JOIN any_width /check*: any_width)
foreach(settings subgroup=4,order=reverse subgroup=64,order=random)
  add_test(NAME device.check.${settings} COMMAND device_tests --gtest_brief=1 --gtest_filter=${any_width}/check*)
  set_tests_properties(device.check.${settings} PROPERTIES ENVIRONMENT WEFT_DEVICE=check:${settings}
    FAIL_REGULAR_EXPRESSION "PASSED  . 0 tests" LABELS device TIMEOUT 600)
endforeach()
