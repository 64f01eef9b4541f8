clview_layer(PUBLIC glfw GLEW::GLEW OpenGL::GL)
