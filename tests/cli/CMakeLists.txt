clview_tests(cli clview_io PkgConfig::openexr FAST CommandLine.* Settings.*)
add_dependencies(cli_tests clview)
