# find_package(clview) defines the target clview::clview.
include(${CMAKE_CURRENT_LIST_DIR}/clview-targets.cmake)
