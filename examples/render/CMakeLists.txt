cmake_minimum_required(VERSION 4.4)
project(render CXX)

find_package(clview 0.1 REQUIRED)
add_executable(render main.cpp)
target_link_libraries(render PRIVATE clview::clview)
