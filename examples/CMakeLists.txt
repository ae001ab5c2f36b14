weft_add_program(saxpy saxpy.cpp)
add_test(NAME examples.saxpy COMMAND saxpy)

find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb)
if(NOT STB_INCLUDE_DIR)
  message(WARNING "The path tracer is left out: it needs stb_image_write.h (libstb-dev on Debian and Ubuntu).")
  return()
endif()

weft_add_program(path_tracer
  path_tracer/host_check.cpp path_tracer/main.cpp path_tracer/options.cpp path_tracer/png.cpp)
target_include_directories(path_tracer SYSTEM PRIVATE ${STB_INCLUDE_DIR})
add_test(NAME examples.path_tracer COMMAND path_tracer --size=96x54 --samples=8 --output=small.png)
