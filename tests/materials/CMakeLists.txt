clview_tests(materials clview_bake clview_io)
add_dependencies(materials_tests clview)
