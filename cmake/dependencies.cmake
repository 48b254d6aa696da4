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

if(ONCOLOOM_HTSLIB)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(htslib REQUIRED IMPORTED_TARGET htslib)
endif()

if(ONCOLOOM_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
