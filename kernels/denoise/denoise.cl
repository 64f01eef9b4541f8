// The denoiser's filter kernels, in launch order. docs/denoiser.md describes the method and how its constants were
// fitted.
#include "denoise/atrous.cl"
#include "denoise/demodulate.cl"
#include "denoise/reconstruct.cl"
// clang-format on
