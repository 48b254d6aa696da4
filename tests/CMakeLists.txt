include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS */*.cpp)
add_executable(oncoloom-tests ${test_sources})
add_dependencies(oncoloom-tests tools)
target_include_directories(oncoloom-tests PRIVATE .)
target_link_libraries(oncoloom-tests PRIVATE oncoloom hwy::hwy GTest::gmock GTest::gtest_main)
# The library does the heavy work; optimising the tests would only slow their build.
target_compile_options(oncoloom-tests PRIVATE -O0)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
  "ONCOLOOM_SOURCE=\"${PROJECT_SOURCE_DIR}\";ONCOLOOM_BIN=\"${PROJECT_BINARY_DIR}/bin\"")
gtest_discover_tests(oncoloom-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

foreach(name fetch recipes steps)
  add_test(NAME Reproduce.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/reproduce/${name}_test.sh ${PROJECT_BINARY_DIR}/bin)
  set_tests_properties(Reproduce.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
