clview_layer(OPTIMIZE 2 PRIVATE TBB::tbb)
