clview_tests(core clview_params FAST *)
