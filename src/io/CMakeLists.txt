clview_layer(OPTIMIZE 2 PRIVATE TBB::tbb FastFloat::fast_float PkgConfig::openexr PkgConfig::spng PkgConfig::turbojpeg PkgConfig::webp
                     PkgConfig::stb PkgConfig::draco meshoptimizer::meshoptimizer cereal::cereal
                     PkgConfig::lcms2 PkgConfig::zlib)
# Adds the JSON pointer of the offending field to nlohmann-json's exceptions.
target_compile_definitions(clview_io PRIVATE JSON_DIAGNOSTICS=1)
# clview-helper links these, and must not get the rest of the layer and its libraries with them.
set_source_files_properties(byte_reader.cpp scanner.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
