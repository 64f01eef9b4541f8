// The path guiding and adaptive sampling kernels that run between launches. They are independent of the scene and the
// schedule, so they form a separate program that is compiled once.
#include "guiding/update.cl"
#include "integrator/adaptive_sampling.cl"
