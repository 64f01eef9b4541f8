clview_layer(PUBLIC OpenCL::OpenCL)
