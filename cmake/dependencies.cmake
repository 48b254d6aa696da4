# Everything comes from the system or a conda environment; nothing is downloaded while configuring.

find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

function(oncoloom_import name header)
  string(TOUPPER ${name} upper)
  find_path(${upper}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${upper}_LIBRARY ${name} REQUIRED)
  add_library(${name} UNKNOWN IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${upper}_LIBRARY}
                                           INTERFACE_INCLUDE_DIRECTORIES ${${upper}_INCLUDE_DIR})
endfunction()

# ISA-L has no package file.
oncoloom_import(isal isa-l/igzip_lib.h)

set(with_htslib OFF)
if(ONCOLOOM_HTSLIB)
  find_package(PkgConfig)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(htslib IMPORTED_TARGET htslib)
  endif()
  if(htslib_FOUND)
    set(with_htslib ON)
  elseif(ONCOLOOM_HTSLIB STREQUAL "AUTO")
    message(NOTICE "htslib was not found: oncoloom-loa will read neither BCF nor the index of a VCF")
  else()
    message(FATAL_ERROR "htslib was not found; install it, or configure with -DONCOLOOM_HTSLIB=OFF")
  endif()
endif()

if(ONCOLOOM_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
