clview_layer(PRIVATE cereal::cereal)
