include(GoogleTest)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC clview_compute GTest::gmock)
target_compile_definitions(test_support PUBLIC CLVIEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               CLVIEW_BUILD_DIR="${PROJECT_BINARY_DIR}")
clview_warnings(test_support)
clview_optimize(test_support g <gmock/gmock.h> <nlohmann/json.hpp> <regex>)
add_dependencies(test_support clview-helper)

set(test_timeout_seconds 600) # a test may have to compile several programs on a busy CPU

# clview_tests(NAME LIBRARY... [FAST PATTERN...]) makes the program NAME_tests from the sources in the current
# directory. Each of its tests is the CTest entry NAME.SUITE.TEST. Those that match one of the
# GoogleTest patterns after FAST have the label `fast`, and the others `slow`.
function(clview_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FAST)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support ${arg_UNPARSED_ARGUMENTS})
  clview_warnings(${name}_tests)
  clview_optimize(${name}_tests g)

  set(discovery TEST_PREFIX ${name}. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  set(properties PROPERTIES TIMEOUT ${test_timeout_seconds} LABELS)
  list(JOIN arg_FAST : fast_filter)
  gtest_discover_tests(${name}_tests ${discovery} TEST_FILTER "*-${fast_filter}" ${properties} slow)
  if(fast_filter)
    gtest_discover_tests(${name}_tests ${discovery} TEST_FILTER ${fast_filter} ${properties} fast)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
