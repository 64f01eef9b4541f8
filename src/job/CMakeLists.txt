clview_layer(PRIVATE TBB::tbb)
