# What is installed and packaged. The component `tools` needs nothing of the component `library`.

include(CMakePackageConfigHelpers)

set(share ${PROJECT_BINARY_DIR}/share)
file(GLOB manual_writers cmake/manuals/*)
set(tool_files ${oncoloom_tools})
list(TRANSFORM tool_files PREPEND ${PROJECT_BINARY_DIR}/bin/)
add_custom_command(OUTPUT ${share}.stamp
  COMMAND ${PROJECT_SOURCE_DIR}/cmake/manuals/generate.sh ${share} ${tool_files}
  COMMAND ${CMAKE_COMMAND} -E touch ${share}.stamp
  DEPENDS ${oncoloom_tools} ${manual_writers}
  COMMENT "Writing man pages and completions" VERBATIM)
add_custom_target(manuals ALL DEPENDS ${share}.stamp)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME tools)
install(TARGETS ${oncoloom_tools})
install(PROGRAMS tools/cluster/oncoloom-sbatch TYPE BIN)
install(FILES tools/cluster/Snakefile tools/cluster/config.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/oncoloom)
install(DIRECTORY ${share}/man/ TYPE MAN)
install(DIRECTORY ${share}/bash-completion ${share}/zsh TYPE DATA)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# An environment inside the checkout goes when the checkout does, so its libraries are installed too.
set(ONCOLOOM_BUNDLE "$ENV{ONCOLOOM_BUNDLE}" CACHE PATH "A conda environment whose libraries to install with the tools")
if(ONCOLOOM_BUNDLE)
  install(CODE "
    execute_process(COMMAND [[${PROJECT_SOURCE_DIR}/cmake/bundle.sh]] [[${ONCOLOOM_BUNDLE}]]
                            \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\" ${oncoloom_tools}
                    COMMAND_ERROR_IS_FATAL ANY)")
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/oncoloom)
install(TARGETS oncoloom EXPORT oncoloom-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/oncoloom TYPE INCLUDE)
install(EXPORT oncoloom-targets NAMESPACE oncoloom:: DESTINATION ${package_dir})
configure_file(cmake/oncoloom-config.cmake.in oncoloom-config.cmake @ONLY)
write_basic_package_version_file(oncoloom-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/oncoloom-config.cmake ${PROJECT_BINARY_DIR}/oncoloom-config-version.cmake
              cmake/dependencies.cmake
        DESTINATION ${package_dir})

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The oncoloom developers" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_FILE_NAME oncoloom-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
if(ONCOLOOM_BUNDLE)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} oncoloom tools /)
else()
  set(CPACK_GENERATOR DEB)
  set(CPACK_ONCOLOOM_COMPILER ${CMAKE_CXX_COMPILER})
  set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian.cmake)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client, snakemake")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Command-line tools for five methods, and the C++ library behind them.")
include(CPack)
