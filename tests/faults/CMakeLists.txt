add_library(fault_layer MODULE layer/faults.cpp layer/gl_sharing.cpp layer/memory_cap.cpp)
target_link_libraries(fault_layer PRIVATE OpenGL::GL)
set_target_properties(fault_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(fault_layer PRIVATE CL_TARGET_OPENCL_VERSION=120)
clview_warnings(fault_layer)

clview_tests(faults clview_io)
add_dependencies(faults_tests clview fault_layer)
