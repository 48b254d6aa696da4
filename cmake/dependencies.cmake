# Everything comes from the system or a conda environment; nothing is downloaded while configuring.

find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(spdlog CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# oneDNN's own package file asks for OpenCL's headers on Debian, which we do not need.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.h REQUIRED)
find_library(DNNL_LIBRARY dnnl REQUIRED)
add_library(dnnl UNKNOWN IMPORTED)
set_target_properties(dnnl PROPERTIES IMPORTED_LOCATION ${DNNL_LIBRARY}
                                      INTERFACE_INCLUDE_DIRECTORIES ${DNNL_INCLUDE_DIR})

# libsvm has no package file.
find_path(SVM_INCLUDE_DIR svm.h PATH_SUFFIXES libsvm REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)

set(with_htslib OFF)
if(ONCOLOOM_HTSLIB)
  find_package(PkgConfig)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(htslib IMPORTED_TARGET htslib)
  endif()
  if(htslib_FOUND)
    set(with_htslib ON)
  elseif(ONCOLOOM_HTSLIB STREQUAL "AUTO")
    message(NOTICE "htslib was not found: oncoloom-loa will read PLINK files, but not VCF or BCF")
  else()
    message(FATAL_ERROR "htslib was not found; install it, or configure with -DONCOLOOM_HTSLIB=OFF")
  endif()
endif()

if(ONCOLOOM_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
