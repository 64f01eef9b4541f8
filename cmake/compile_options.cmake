function(clview_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${CLVIEW_WERROR}>:-Werror>)
endfunction()

# clview_optimize(TARGET LEVEL [HEADER...]) compiles a release build of TARGET with -OLEVEL and a precompiled header.
# GCC needs one precompiled header for each level. The first target with a level builds it, and can add HEADERs.
function(clview_optimize target level)
  # Some dependencies add -pthread, and executables get -fPIE; a precompiled header requires the same for all its users.
  set(options -pthread -fPIC -fno-semantic-interposition)
  # These shorten compilation by about 15%: fewer garbage collections in GCC, and below -O2 no points-to analysis and no
  # tracking of object lifetimes.
  set(release_options -O${level} -pipe --param=ggc-min-heapsize=524288)
  if(NOT level EQUAL 2)
    list(APPEND release_options -fno-tree-pta -fno-lifetime-dse -fstack-reuse=none)
  endif()
  list(APPEND options "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:${release_options}>")
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
  get_property(owner GLOBAL PROPERTY precompiled_header_owner_${level})
  if(NOT owner)
    set_property(GLOBAL PROPERTY precompiled_header_owner_${level} ${target})
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/cmake/precompiled.h>"
                                                ${ARGN})
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()
