// Builds and renders test scenes, and makes them available to probe kernels.
#pragma once

#include "integrator/path_tracer.h"

namespace clview::detail {

Mesh make_quad(glm::vec3 origin, glm::vec3 edge1, glm::vec3 edge2);

// A closed sphere at the origin, with shared vertices and outward-facing triangles.
Mesh make_sphere(float radius, int rings);

Material make_lambert(float albedo, float emission = 0);
Environment make_uniform_environment(float radiance);

TraceJob make_job(const Scene& scene, const Environment& environment, const PackOptions& options);
TraceJob make_job(const Scene& scene, const Environment& environment);

// All these tests share one program.
KernelFeatures get_test_features();

struct RenderOptions {
    TracerKind kind = TracerKind::megakernel;
    u32 samples = 64;
    double step_seconds = 0.05;
};

PathTracer make_tracer(TracerKind kind, const KernelFeatures& features = get_test_features());
FloatImage render_image(PathTracer& tracer, const TraceJob& job, u32 samples, double step_seconds = 0.05);
FloatImage render_image(const TraceJob& job, const RenderOptions& options = {});

glm::dvec3 compute_mean_color(const FloatImage& image);
double compute_mse(const FloatImage& a, const FloatImage& b);

// Builds `text`, which may include the integrator's headers, with every feature enabled.
Program build_probe_program(const std::string& text, BvhLayout layout);

}  // namespace clview::detail
