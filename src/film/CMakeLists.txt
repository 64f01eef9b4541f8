clview_layer(OPTIMIZE 2)
