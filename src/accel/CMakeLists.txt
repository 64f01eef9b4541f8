clview_layer(OPTIMIZE 2 PRIVATE embree TBB::tbb)
