file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(clview-helper ${sources})
target_link_libraries(clview-helper PRIVATE clview_compute FastFloat::fast_float cereal::cereal PkgConfig::zlib
                                            ${CMAKE_DL_LIBS})
target_compile_definitions(clview-helper PRIVATE CLVIEW_ASSIMP_SONAME="${assimp_soname}"
                                                 CLVIEW_LIBARCHIVE_SONAME="libarchive.so.${libarchive_soversion}")
# Of src/io it needs only the readers of bytes and text, so --as-needed drops the image and model libraries.
# libstdc++ is linked as in clview.
target_link_options(clview-helper PRIVATE LINKER:--as-needed -static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
clview_warnings(clview-helper)
clview_optimize(clview-helper 1)
add_dependencies(clview clview-helper)
install(TARGETS clview-helper DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clview COMPONENT app)
