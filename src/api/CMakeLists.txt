clview_layer()

# libclview.so, for other programs. The clview executable links the same objects statically.
add_library(clview_shared SHARED $<TARGET_OBJECTS:clview_api>)
add_library(clview::clview ALIAS clview_shared)
add_dependencies(clview_shared clview_api clview-helper)
target_link_libraries(clview_shared PRIVATE ${previous_layer})
target_include_directories(clview_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(clview_shared INTERFACE cxx_std_20)
# nodelete: the thread pools of TBB and the OpenCL driver outlive dlclose().
target_link_options(clview_shared PRIVATE
                    LINKER:--as-needed,--no-undefined,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(clview_shared PROPERTIES
                      OUTPUT_NAME clview
                      EXPORT_NAME clview
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
