clview_layer()
