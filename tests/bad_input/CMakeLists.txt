clview_tests(bad_input clview_job FAST AssimpProcess.* Fuzzer.* Limits.*)
add_dependencies(bad_input_tests clview)
