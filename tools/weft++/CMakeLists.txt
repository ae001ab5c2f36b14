add_executable(weft_driver cache_key.cpp clang.cpp launcher.cpp link_command.cpp link_step.cpp main.cpp
  nvcc_command.cpp process.cpp stdpar.cpp web.cpp)
target_include_directories(weft_driver PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(weft_driver PROPERTIES OUTPUT_NAME weft++)
target_include_directories(weft_driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(weft_driver PRIVATE WEFT_CLANG="${WEFT_CLANG}")
# The static library starts in a millisecond; the shared one takes twenty.
target_link_libraries(weft_driver PRIVATE ${LLVM_LIBRARY_DIR}/libLLVMSupport.a ${LLVM_LIBRARY_DIR}/libLLVMDemangle.a)
add_dependencies(weft_driver weft_plugin weft weft_static weft_stdpar)
if(TARGET weft_static_libcxx)
  add_dependencies(weft_driver weft_static_libcxx)
endif()

# The build folder is laid out as an installation is: bin, lib and include.
foreach(file weft.cfg weft-macos.cfg weft-static.cfg weft-static-libcxx.cfg weft-compile.cfg weft-precompiled.cfg
    weft-stdpar.cfg weft-stdpar-macos.cfg)
  configure_file(${file} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${file} COPYONLY)
endforeach()
configure_file(clang++.cfg ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/clang++.cfg COPYONLY)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft-web)
foreach(folder contract runtime)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weft-web/${folder} SYMBOLIC)
endforeach()
