# What CMake must know of a web page as a system.

set(EMSCRIPTEN 1)
set(UNIX 1)
set(CMAKE_EXECUTABLE_SUFFIX .html)
set_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS FALSE)
# weft++ would read a C file as C++.
set(CMAKE_C_COMPILE_OBJECT "<CMAKE_C_COMPILER> -xc <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>")
