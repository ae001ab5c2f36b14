# The runtime is built with libstdc++, and libc++ defines some of the same names in other ways. So a program that uses
# libc++ gets an archive of its own, which holds a private libstdc++ and shows nothing but the runtime's interface.

set(compiler ${CMAKE_CXX_COMPILER})
if(CMAKE_CXX_COMPILER_TARGET)
  list(APPEND compiler --target=${CMAKE_CXX_COMPILER_TARGET})
endif()
execute_process(COMMAND ${compiler} -print-file-name=libstdc++.a OUTPUT_VARIABLE libstdcxx OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT IS_ABSOLUTE "${libstdcxx}")
  message(WARNING "--weft-static-runtime will not link with libc++: that needs libstdc++.a, as from libstdc++-static on Fedora.")
  return()
endif()

add_custom_command(OUTPUT isolated_runtime.o
  COMMAND ${compiler} -r -nostdlib -Wl,--force-group-allocation -o isolated_runtime.o
          -Wl,--whole-archive $<TARGET_FILE:weft_static> -Wl,--no-whole-archive ${libstdcxx}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=_ZN4weft6detail3abi* --keep-global-symbol=weft_* isolated_runtime.o
  DEPENDS weft_static VERBATIM)
add_library(weft_static_libcxx STATIC isolated_runtime.o)
set_target_properties(weft_static_libcxx PROPERTIES LINKER_LANGUAGE CXX)
install(TARGETS weft_static_libcxx ARCHIVE DESTINATION lib)
