#include "test_scenes.h"

#include <glm/gtc/constants.hpp>

#include "support/device.h"

namespace clview::detail {

Mesh make_quad(glm::vec3 origin, glm::vec3 edge1, glm::vec3 edge2) {
    return {.positions = {origin, origin + edge1, origin + edge1 + edge2, origin + edge2},
            .triangles = {{0, 1, 2}, {0, 2, 3}}};
}

Mesh make_sphere(float radius, int rings) {
    Mesh mesh;
    const u32 segment_count = 2 * rings;
    for (int ring = 0; ring <= rings; ++ring) {
        const float polar = glm::pi<float>() * static_cast<float>(ring) / static_cast<float>(rings);
        const float width = ring == rings ? 0 : std::sin(polar);
        for (u32 step = 0; step < segment_count; ++step) {
            const float azimuth = glm::two_pi<float>() * static_cast<float>(step) / static_cast<float>(segment_count);
            mesh.positions.push_back(radius *
                                     glm::vec3{width * std::cos(azimuth), std::cos(polar), width * std::sin(azimuth)});
            if (ring == rings) continue;
            const u32 current = ring * segment_count + step, next = ring * segment_count + (step + 1) % segment_count;
            mesh.triangles.emplace_back(current, next, next + segment_count);
            mesh.triangles.emplace_back(current, next + segment_count, current + segment_count);
        }
    }
    return mesh;
}

Material make_lambert(float albedo, float emission) {
    Material material;
    material.base_color = glm::vec3{albedo};
    material.specular = 0;
    material.emission = glm::vec3{emission};
    return material;
}

Environment make_uniform_environment(float radiance) { return {FloatImage{Size{1, 1}, glm::vec4{radiance}}}; }

TraceJob make_job(const Scene& scene, const Environment& environment, const PackOptions& options) {
    return {.scene = upload_scene(get_test_context(), pack_scene(scene, options)),
            .environment = upload_environment(get_test_context(), pack_environment(environment)),
            .size = {30, 22}};
}

TraceJob make_job(const Scene& scene, const Environment& environment) {
    return make_job(scene, environment, {get_test_context().get_device().traits.bvh_layout});
}

KernelFeatures get_test_features() {
    KernelFeatures features;
    features.add(KernelFeature::alpha);
    features.add(KernelFeature::textures);
    return features;
}

PathTracer make_tracer(TracerKind kind, const KernelFeatures& features) {
    Context& context = get_test_context();
    return {context, kind, context.get_program(make_tracer_program_request(kind, context.get_device(), features))};
}

FloatImage render_image(PathTracer& tracer, const TraceJob& job, u32 samples, double step_seconds) {
    Context& context = get_test_context();
    Film film{context, job.size, {.filter = PixelFilter::box}};
    tracer.restart(job);
    while (tracer.get_sample_count() < samples) {
        tracer.trace_step(film, step_seconds, samples);
        context.finish();
    }
    const Buffer<glm::vec4> linear{context, "test", job.size.get_area()};
    film.resolve(linear);
    FloatImage image{job.size};
    linear.read(image.pixels);
    return image;
}

FloatImage render_image(const TraceJob& job, const RenderOptions& options) {
    PathTracer tracer = make_tracer(options.kind);
    return render_image(tracer, job, options.samples, options.step_seconds);
}

glm::dvec3 compute_mean_color(const FloatImage& image) {
    glm::dvec3 sum{0};
    for (const glm::vec4& pixel : image.pixels) sum += glm::dvec3{pixel};
    return sum / static_cast<double>(image.pixels.size());
}

double compute_mse(const FloatImage& a, const FloatImage& b) {
    double sum = 0;
    for (size_t i = 0; i < a.pixels.size(); ++i) sum += glm::dot(a.pixels[i] - b.pixels[i], a.pixels[i] - b.pixels[i]);
    return sum / static_cast<double>(3 * a.pixels.size());
}

Program build_probe_program(const std::string& text, BvhLayout layout) {
    return get_test_context().get_program(
        make_scene_program_request("probe", {"probe.cl", text}, {.bvh_layout = layout}, KernelFeatures::all()));
}

}  // namespace clview::detail
