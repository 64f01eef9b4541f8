clview_tests(film clview_film FAST *)
