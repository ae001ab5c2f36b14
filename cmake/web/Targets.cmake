# The package under the toolchain for web pages, where weft++ already compiles and links everything.

foreach(runtime Weft::weft Weft::weft_static)
  add_library(${runtime} INTERFACE IMPORTED GLOBAL)
  set_target_properties(${runtime} PROPERTIES INTERFACE_COMPILE_FEATURES cxx_std_20)
endforeach()

function(weft_target_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  target_compile_features(${target} PRIVATE cxx_std_20)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    set(file SOURCE "${source}" TARGET_DIRECTORY ${target})
    if(source MATCHES "[.]cu$")
      set_property(${file} PROPERTY LANGUAGE CXX)
    endif()
    set_property(${file} APPEND PROPERTY OBJECT_DEPENDS "${Weft_DIR}/../../weft-plugin.so")
  endforeach()
endfunction()
