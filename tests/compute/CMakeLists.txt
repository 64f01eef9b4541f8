clview_tests(compute clview_compute
             FAST Buffer.* Devices.* DeviceTraits.* Diagnostics.* HelperExecutable.* Kernel.*)
add_dependencies(compute_tests clview)
