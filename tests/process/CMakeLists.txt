clview_tests(process clview_process FAST *)
