file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(clview ${sources})
target_link_libraries(clview PRIVATE clview_ui CLI11::CLI11)
target_compile_definitions(clview PRIVATE CLVIEW_VERSION="${PROJECT_VERSION}")
target_link_options(clview PRIVATE -Wl,--as-needed)
# The compiler's C++ library may be newer than that of the system where the program runs. Its symbols stay hidden, so
# that drivers and other libraries keep to the system's.
target_link_options(clview PRIVATE -static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
clview_warnings(clview)
clview_optimize(clview 1)
