clview_layer(scene PUBLIC clview_params PRIVATE TBB::tbb)
