clview_tests(render clview_settings PkgConfig::openexr
             FAST SettingFlags.* FrameRangeParsing.*)
add_dependencies(render_tests clview)
