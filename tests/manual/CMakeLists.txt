find_package(X11 REQUIRED)
clview_tests(manual clview_io X11::X11 FAST Manual.*)
target_sources(manual_tests PRIVATE ../window/virtual_display.cpp)
add_dependencies(manual_tests clview fault_layer)
