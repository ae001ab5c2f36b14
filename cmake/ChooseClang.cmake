# Weft's own sources need Clang. Unless told otherwise, this takes the one that will load the plugin.

if(CMAKE_CXX_COMPILER OR CMAKE_TOOLCHAIN_FILE)
  return()
endif()
set(folders /usr/lib/llvm-22/bin /usr/lib64/llvm22/bin /opt/homebrew/opt/llvm@22/bin /usr/local/opt/llvm@22/bin)
if(LLVM_DIR)
  list(PREPEND folders ${LLVM_DIR}/../../../bin)
endif()
find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++ NAMES_PER_DIR HINTS ${folders})
find_program(CMAKE_C_COMPILER NAMES clang-22 clang NAMES_PER_DIR HINTS ${folders})
if(NOT CMAKE_CXX_COMPILER OR NOT CMAKE_C_COMPILER)
  message(FATAL_ERROR "Weft needs Clang 22, and finds none. On Debian, ./dev build installs it; -DLLVM_DIR says where it is.")
endif()
