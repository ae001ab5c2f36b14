# LLVM 22 and its Clang: what compiling kernels needs.

set(how_to_get "Run ./dev build, which installs it on Debian and says how to elsewhere.")

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "Wrong compiler version: Weft itself is built with Clang 22, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. ${how_to_get}")
endif()

find_package(LLVM 22.1 CONFIG QUIET HINTS /usr/lib/llvm-22 /usr/lib64/llvm22)
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "Weft needs LLVM 22 with its headers; -DLLVM_DIR says where it is. ${how_to_get}")
endif()

find_program(WEFT_CLANG clang++ PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
if(NOT WEFT_CLANG)
  message(FATAL_ERROR "Weft needs the clang++ of the LLVM in ${LLVM_TOOLS_BINARY_DIR}. ${how_to_get}")
endif()

find_path(WEFT_CLANG_HEADERS clang/Sema/Sema.h PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(NOT WEFT_CLANG_HEADERS)
  message(FATAL_ERROR "Weft needs the headers of Clang 22 in ${LLVM_INCLUDE_DIRS}, as from libclang-22-dev. ${how_to_get}")
endif()

find_path(WEFT_SPIRV_HEADERS_DIR spirv/unified1/spirv.hpp REQUIRED)

set(WEFT_PLUGIN_FILE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft-plugin${CMAKE_SHARED_MODULE_SUFFIX})
