clview_tests(user_kernel clview_user_kernel FAST ArrayFiles.*)
add_dependencies(user_kernel_tests clview)
