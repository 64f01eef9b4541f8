cmake_minimum_required(VERSION 4.4)
project(plugin CXX)

# The oldest standard that the public headers support.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(clview 0.1 REQUIRED)
add_library(plugin MODULE plugin.cpp)
target_include_directories(plugin PRIVATE ${LISTINGS_DIRECTORY})
target_link_libraries(plugin PRIVATE clview::clview)

add_executable(host host.cpp)
target_link_libraries(host PRIVATE ${CMAKE_DL_LIBS})
