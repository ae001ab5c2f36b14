# Describes weft++ to CMake as a CUDA compiler. It takes nvcc's options, so it has nvcc's name for projects to test.
get_filename_component(WEFT_CUDA_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../../.." ABSOLUTE)
set(CMAKE_CUDA_COMPILER "${WEFT_CUDA_PREFIX}/bin/weft++")
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
set(CMAKE_CUDA_COMPILER_VERSION 13.0.0)
set(CMAKE_CUDA_COMPILER_TOOLKIT_VERSION 13.0.0)
set(CMAKE_CUDA_COMPILER_ENV_VAR CUDACXX)
set(CMAKE_CUDA_SIMULATE_ID GNU)
foreach(fact LOADED ID_RUN FORCED WORKS)
  set(CMAKE_CUDA_COMPILER_${fact} TRUE)
endforeach()

set(CMAKE_CUDA_SOURCE_FILE_EXTENSIONS cu)
set(CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES "${WEFT_CUDA_PREFIX}/include/weft/cuda")
set(CMAKE_CUDA_STANDARD_COMPUTED_DEFAULT 17)
set(CMAKE_CUDA_EXTENSIONS_COMPUTED_DEFAULT OFF)
set(CMAKE_CUDA_COMPILE_FEATURES)
foreach(year 03 11 14 17 20)
  set(CMAKE_CUDA${year}_COMPILE_FEATURES cuda_std_${year})
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_${year})
endforeach()
set(CMAKE_CUDA_SIZEOF_DATA_PTR 8)
set(CMAKE_SIZEOF_VOID_P 8)

# The architecture only sets __CUDA_ARCH__, since one program has code for every device.
foreach(choice ALL ALL_MAJOR NATIVE)
  set(CMAKE_CUDA_ARCHITECTURES_${choice} 75)
endforeach()
set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "The oldest architecture that CUDA source may assume")

# weft++ joins the device code of all files as it links, so it links whatever holds CUDA code, in preference to C++.
set(CMAKE_CUDA_LINKER_PREFERENCE 35)
set(CMAKE_CUDA_LINKER_PREFERENCE_PROPAGATES TRUE)
set(CMAKE_CUDA_RUNTIME_LIBRARY_DEFAULT None)
set(CMAKE_CUDA_LINK_EXECUTABLE "<CMAKE_CUDA_COMPILER> --weft-cuda <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_CUDA_CREATE_SHARED_LIBRARY
  "<CMAKE_CUDA_COMPILER> --weft-cuda -shared <LINK_FLAGS> <SONAME_FLAG><TARGET_SONAME> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
