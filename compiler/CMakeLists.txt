file(GLOB_RECURSE devicelib_sources CONFIGURE_DEPENDS devicelib/*.cpp)
list(FILTER devicelib_sources EXCLUDE REGEX /bitcode.cpp$)
file(GLOB_RECURSE devicelib_headers CONFIGURE_DEPENDS devicelib/*.hpp)
set(parts "")
foreach(source IN LISTS devicelib_sources)
  cmake_path(GET source STEM name)
  # Scalar code, which means the same on every target. Without builtins, strlen stays a loop. Helpers are inlined
  # here, so that no pair of numbers is passed as the host would pass it.
  add_custom_command(OUTPUT ${name}.bc
    COMMAND ${WEFT_CLANG} -std=c++20 -O1 -fno-exceptions -fno-builtin -fno-math-errno -fno-strict-aliasing -ffp-contract=off
            -mllvm -inline-threshold=10000 ${WEFT_WARNINGS} -I${PROJECT_SOURCE_DIR} -emit-llvm -c ${source} -o ${name}.bc
    DEPENDS ${source} ${devicelib_headers} ${PROJECT_SOURCE_DIR}/contract/report.hpp
            ${PROJECT_SOURCE_DIR}/contract/heap.hpp
            ${PROJECT_SOURCE_DIR}/contract/formatted_detail.hpp ir/thread_state.hpp VERBATIM)
  list(APPEND parts ${name}.bc)
endforeach()
add_custom_command(OUTPUT devicelib.bc COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${parts} -o devicelib.bc DEPENDS ${parts} VERBATIM)

add_library(weft_bitcode OBJECT devicelib/bitcode.cpp)
target_include_directories(weft_bitcode PRIVATE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(devicelib/bitcode.cpp PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/devicelib.bc)

# What all code that calls LLVM is compiled with.
add_library(weft_llvm INTERFACE)
target_include_directories(weft_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${WEFT_SPIRV_HEADERS_DIR})
target_compile_definitions(weft_llvm INTERFACE NDEBUG WEFT_VERSION="${PROJECT_VERSION}")
# The compiler spends its time inside LLVM, so a quick build matters more than its own speed.
target_compile_options(weft_llvm INTERFACE -O1 $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
target_link_libraries(weft_llvm INTERFACE weft_bitcode weft_contract weft_headers)

# All but the plugin's own folder and what needs Clang's syntax tree, so that weft-opt can link it too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /compiler/devicelib/)
file(GLOB_RECURSE plugin_sources CONFIGURE_DEPENDS plugin/*.cpp frontend/ast/*.cpp)
list(REMOVE_ITEM sources ${plugin_sources})
add_library(weft_compiler OBJECT ${sources})
target_link_libraries(weft_compiler PUBLIC weft_llvm)
weft_precompile_headers(weft_compiler PRIVATE llvm.hpp)

# LLVM's and Clang's symbols come from the Clang that loads the plugin.
add_library(weft_plugin MODULE ${plugin_sources})
target_link_options(weft_plugin PRIVATE $<$<PLATFORM_ID:Darwin>:LINKER:-undefined,dynamic_lookup>)
set_target_properties(weft_plugin PROPERTIES PREFIX "" OUTPUT_NAME weft-plugin DEFINE_SYMBOL "")
target_link_libraries(weft_plugin PRIVATE weft_compiler weft_bitcode weft_contract)
weft_precompile_headers(weft_plugin REUSE_FROM weft_compiler)
