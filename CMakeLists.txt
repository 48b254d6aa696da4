cmake_minimum_required(VERSION 4.4)
project(oncoloom VERSION 0.3.0 DESCRIPTION "Interpretable models for cancer genomics" LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "oncoloom needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

set(ONCOLOOM_HTSLIB AUTO CACHE STRING "Read BCF and indexes through htslib: ON, OFF, or AUTO for where it is found")
option(ONCOLOOM_TESTS "Build the tests" ON)
option(ONCOLOOM_WERROR "Treat compiler warnings as errors" OFF)

set(ONCOLOOM_SANITIZE "" CACHE STRING "Clang's sanitizers: address,undefined (which adds the fuzzers), or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

include(cmake/dependencies.cmake)
include(GNUInstallDirs)

# No -march and no -ffast-math: one build serves a mixed cluster, and NaN checks must hold.
# Options structs are meant to be initialised in part.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fno-math-errno -fopenmp-simd)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${ONCOLOOM_WERROR})
# A tool starts faster when it loads only the libraries that it calls.
add_link_options(LINKER:--as-needed)
if(ONCOLOOM_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${ONCOLOOM_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
                      -Wno-deprecated-declarations)
  add_link_options(-fsanitize=${ONCOLOOM_SANITIZE})
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(oncoloom STATIC ${library_sources})
target_include_directories(oncoloom PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_compile_features(oncoloom PUBLIC cxx_std_23)
target_compile_definitions(oncoloom PRIVATE EIGEN_DONT_PARALLELIZE)
set_source_files_properties(src/io/safetensors.cpp PROPERTIES COMPILE_DEFINITIONS ONCOLOOM_VERSION="${PROJECT_VERSION}")
target_link_libraries(oncoloom
  PUBLIC fmt::fmt
  PRIVATE Boost::headers CLI11::CLI11 Eigen3::Eigen FastFloat::fast_float Threads::Threads ZLIB::ZLIB
          hwy::hwy isal nlohmann_json::nlohmann_json spdlog::spdlog)
if(with_htslib)
  target_link_libraries(oncoloom PRIVATE PkgConfig::htslib)
  target_compile_definitions(oncoloom PUBLIC ONCOLOOM_HTSLIB)
endif()

set(oncoloom_tools)
foreach(tool rinn vnn cevae cae loa prep stats)
  file(GLOB tool_sources CONFIGURE_DEPENDS tools/${tool}/*.cpp)
  add_executable(oncoloom-${tool} ${tool_sources})
  target_link_libraries(oncoloom-${tool} PRIVATE oncoloom)
  set_target_properties(oncoloom-${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  list(APPEND oncoloom_tools oncoloom-${tool})
endforeach()
add_custom_target(tools DEPENDS ${oncoloom_tools})
include(cmake/install.cmake)

if(ONCOLOOM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
