cmake_minimum_required(VERSION 4.4)
project(clview VERSION 0.1.0 LANGUAGES C CXX ASM)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "clview needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name another in CXX, and delete ${PROJECT_BINARY_DIR}.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are none, and scanned files are left out of unity builds
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(CLVIEW_WERROR "Treat compiler warnings as errors" OFF)
option(CLVIEW_TESTS "Build the tests" ON)

include(cmake/compile_options.cmake)
include(cmake/layer.cmake)
include(cmake/embed.cmake)

find_package(PkgConfig REQUIRED)
file(GLOB dependencies CONFIGURE_DEPENDS third_party/*.cmake)
foreach(dependency ${dependencies})
  include(${dependency})
endforeach()

# Each directory of src/ includes only those before it; scripts/check-includes.sh reads this list.
set(layers
    core process params scene io compute accel device_scene film integrator denoise bake user_kernel settings
    render job api session display ui cli helper)
foreach(layer ${layers})
  add_subdirectory(src/${layer})
  set(previous_layer clview_${layer})
endforeach()

include(cmake/install.cmake)

if(CLVIEW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
