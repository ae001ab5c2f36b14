# CPack reads this for each generator, and again once the .deb's files are staged. They go to /opt/weft, where
# find_package looks, with links in /usr/bin.

if(CPACK_GENERATOR STREQUAL DEB AND NOT CPACK_PRE_BUILD_SCRIPTS)
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/weft)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_FILE})
elseif(CPACK_GENERATOR STREQUAL DEB)
  file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/usr/bin)
  foreach(tool weft weft++)
    file(CREATE_LINK ../../opt/weft/bin/${tool} ${CPACK_TEMPORARY_DIRECTORY}/usr/bin/${tool} SYMBOLIC)
  endforeach()
endif()
