file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER support_sources EXCLUDE REGEX /bitcode.cpp$)
file(GLOB_RECURSE support_headers CONFIGURE_DEPENDS support/*.hpp)
set(parts "")
foreach(source IN LISTS support_sources)
  cmake_path(GET source STEM name)
  # Scalar code, which means the same on every target. Without builtins, strlen stays a loop. Helpers are inlined
  # here, so that no pair of numbers is passed as the host would pass it.
  add_custom_command(OUTPUT ${name}.bc
    COMMAND ${WEFT_CLANG} -std=c++20 -O1 -fno-exceptions -fno-builtin -fno-math-errno -fno-strict-aliasing -ffp-contract=off
            -mllvm -inline-threshold=10000 ${WEFT_WARNINGS} -I${PROJECT_SOURCE_DIR} -emit-llvm -c ${source} -o ${name}.bc
    DEPENDS ${source} ${support_headers} ${PROJECT_SOURCE_DIR}/image/report.hpp VERBATIM)
  list(APPEND parts ${name}.bc)
endforeach()
add_custom_command(OUTPUT support.bc COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o support.bc DEPENDS ${parts} VERBATIM)

add_library(weft_bitcode OBJECT support/bitcode.cpp)
target_include_directories(weft_bitcode PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(support/bitcode.cpp PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/support.bc)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS c_family/*.cpp convergence/*.cpp frontend/*.cpp
  passes/*.cpp plugin/*.cpp structure/*.cpp targets/*.cpp)
# LLVM's and Clang's symbols come from the Clang that loads the plugin.
add_library(weft_plugin MODULE ${sources})
target_link_options(weft_plugin PRIVATE $<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>)
set_target_properties(weft_plugin PROPERTIES PREFIX "" OUTPUT_NAME weft-plugin)
target_include_directories(weft_plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${WEFT_SPIRV_HEADERS_DIR})
target_compile_definitions(weft_plugin PRIVATE NDEBUG WEFT_VERSION="${PROJECT_VERSION}")
# The plugin spends its time inside LLVM, so a quick build matters more than its own speed.
target_compile_options(weft_plugin PRIVATE -O1 $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
# A precompiled header holds its checkout's paths, so a shared cache would seldom hit.
set_target_properties(weft_plugin PROPERTIES CXX_COMPILER_LAUNCHER "")
target_precompile_headers(weft_plugin PRIVATE llvm.hpp)
target_link_libraries(weft_plugin PRIVATE weft_bitcode weft_image weft_headers)
