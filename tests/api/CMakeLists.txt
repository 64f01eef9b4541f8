clview_tests(api clview::clview FAST Devices.* Image.* Scene.* Settings.* SaveImage.*)
target_compile_definitions(api_tests PRIVATE CLVIEW_SCRATCH_DIR="${PROJECT_BINARY_DIR}/scratch/api")
