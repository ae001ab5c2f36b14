find_library(WEFT_LIBOBJC libobjc.so.4)
if(NOT APPLE AND WEFT_LIBOBJC)
  add_subdirectory(stand_in)
endif()
