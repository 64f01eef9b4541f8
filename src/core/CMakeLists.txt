clview_layer(PUBLIC fmt::fmt glm::glm nlohmann_json::nlohmann_json PRIVATE PkgConfig::xxhash)
target_include_directories(clview_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/kernels>)
clview_embed(clview_core kernels shaders assets
             FONTS ${ROBOTO_DIRECTORY}/Roboto-Regular.ttf ${ROBOTO_DIRECTORY}/Roboto-Medium.ttf)
