clview_tests(session clview_ui FAST *)
