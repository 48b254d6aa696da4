include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER test_sources EXCLUDE REGEX /fuzz/main.cpp$)
add_executable(oncoloom-tests ${test_sources})
add_dependencies(oncoloom-tests tools)
target_include_directories(oncoloom-tests PRIVATE .)
target_link_libraries(oncoloom-tests PRIVATE oncoloom hwy::hwy GTest::gmock GTest::gtest_main)
# The library does the heavy work; optimising the tests would only slow their build.
target_compile_options(oncoloom-tests PRIVATE -O0)
set_source_files_properties(support/files.cpp fuzz/models.cpp PROPERTIES COMPILE_DEFINITIONS
  "ONCOLOOM_SOURCE=\"${PROJECT_SOURCE_DIR}\";ONCOLOOM_BIN=\"${PROJECT_BINARY_DIR}/bin\"")
gtest_discover_tests(oncoloom-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

foreach(name fetch recipes steps)
  add_test(NAME Reproduce.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/reproduce/${name}_test.sh ${PROJECT_BINARY_DIR}/bin)
  set_tests_properties(Reproduce.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

if(ONCOLOOM_SANITIZE MATCHES address)
  # Only the code that reads is traced, so that the suite stays quick in the same build.
  file(GLOB traced ../src/io/*.cpp ../src/core/*.cpp ../src/*/model.cpp
       ../src/*/stored.cpp ../src/*/results.cpp)
  set_property(SOURCE ${traced} TARGET_DIRECTORY oncoloom APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  add_executable(oncoloom-fuzz fuzz/main.cpp fuzz/readers.cpp fuzz/models.cpp)
  target_include_directories(oncoloom-fuzz PRIVATE .)
  target_link_libraries(oncoloom-fuzz PRIVATE oncoloom -fsanitize=fuzzer)
endif()
