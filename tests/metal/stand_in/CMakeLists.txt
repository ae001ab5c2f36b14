# Plays Metal.framework where there is none. Clang's Debian package brings GNU's Objective-C runtime.
set(objective_c device.mm encoders.mm foundation.mm library.mm queue.mm textures.mm)
add_library(metal_stand_in MODULE ${objective_c} clang.cpp execution.cpp fibers.cpp sampling.cpp shader.cpp
  ${PROJECT_SOURCE_DIR}/runtime/os/disk_cache.cpp)
set_source_files_properties(${objective_c} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xobjective-c++;-fobjc-runtime=gcc;-fno-exceptions")
set_target_properties(metal_stand_in PROPERTIES PREFIX "")
target_include_directories(metal_stand_in PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(metal_stand_in PRIVATE -O1 -U_FORTIFY_SOURCE)
target_compile_definitions(metal_stand_in PRIVATE STAND_IN_CLANG="${WEFT_CLANG}" STAND_IN_INCLUDE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/include")
target_link_libraries(metal_stand_in PRIVATE weft_headers ${WEFT_LIBOBJC} ${CMAKE_DL_LIBS})
# The tests count the allocations of Weft's code, which the stand-in's must not run as its own.
target_link_options(metal_stand_in PRIVATE LINKER:-Bsymbolic LINKER:-z,defs)
