# A toolchain file for checking that the runtime builds for macOS, with what scripts/macos_sdk.sh installs.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 23)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_OSX_SYSROOT $ENV{WEFT_MACOS_SDK} CACHE PATH "")
set(CMAKE_INCLUDE_PATH ${CMAKE_OSX_SYSROOT}/usr/local/include)
set(CMAKE_C_FLAGS_INIT "\"--config=${CMAKE_OSX_SYSROOT}/clang.cfg\"")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
