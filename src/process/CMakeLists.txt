clview_layer(PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})

# The helper's directory is relative to the program's or the library's, so that an installation can be moved.
include(GNUInstallDirs)
foreach(origin BINDIR LIBDIR)
  file(RELATIVE_PATH helper_directory ${CMAKE_INSTALL_FULL_${origin}} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/clview)
  target_compile_definitions(clview_process PRIVATE CLVIEW_HELPER_FROM_${origin}="${helper_directory}")
endforeach()
