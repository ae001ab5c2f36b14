# Precompiled headers that work under ccache.

# Takes a target, and then what target_precompile_headers takes.
function(weft_precompile_headers target)
  target_precompile_headers(${target} ${ARGN})
  target_compile_options(${target} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  get_target_property(options ${target} COMPILE_OPTIONS)
  if(options MATCHES "-fpass-plugin=")
    # Clang loads the plugin for the header too, and Ninja would not wait for it to be linked.
    set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/cmake_pch.hxx.cxx
      APPEND PROPERTY OBJECT_DEPENDS ${WEFT_PLUGIN_FILE})
  endif()
  get_target_property(launcher ${target} CXX_COMPILER_LAUNCHER)
  if(launcher MATCHES "/ccache$")
    # A precompiled header holds its checkout's paths, so other checkouts must not share it.
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR= CCACHE_SLOPPINESS=pch_defines,time_macros ${launcher})
  endif()
endfunction()
