# clview_layer([OPTIMIZE LEVEL] <target_link_libraries arguments>) makes the library clview_DIRECTORY from the sources
# below the current directory, and links it to the previous layer. LEVEL is 2 for a layer that loops over pixels,
# vertices or bytes. The default is 1, which compiles in two thirds of the time.
function(clview_layer)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" OPTIMIZE "")
  if(NOT DEFINED arg_OPTIMIZE)
    set(arg_OPTIMIZE 1)
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(clview_${name} STATIC ${sources})
  target_link_libraries(clview_${name} PUBLIC ${previous_layer} ${arg_UNPARSED_ARGUMENTS})
  clview_warnings(clview_${name})
  clview_optimize(clview_${name} ${arg_OPTIMIZE})
endfunction()
