clview_tests(io clview_io PkgConfig::webp PkgConfig::openexr PkgConfig::lcms2
             PkgConfig::zlib PkgConfig::libarchive FAST *)
add_dependencies(io_tests clview)
