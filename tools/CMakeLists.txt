add_subdirectory(weft)
add_subdirectory(weft++)
add_subdirectory(weft-opt)
