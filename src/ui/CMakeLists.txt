clview_layer(PRIVATE PkgConfig::imgui)
