clview_tests(integrator clview_bake clview_io FAST BvhBuild.* Sampling.*)
add_dependencies(integrator_tests clview)
