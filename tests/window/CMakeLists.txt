find_package(X11 REQUIRED)
clview_tests(window clview_ui X11::X11)
add_dependencies(window_tests clview fault_layer)
