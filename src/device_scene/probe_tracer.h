// A simplified host-side ray tracer for probes: flat shading, Lambertian surfaces and non-refracting glass.
#pragma once

#include <random>
#include <set>

#include "accel/host_traversal.h"
#include "device_scene/packed_scene.h"

namespace clview::detail {

// Gives identical samples on every machine: it uses no standard library distribution and no transcendental function.
class ProbeSampler {
public:
    explicit ProbeSampler(u32 seed);

    double sample_unit() { return static_cast<double>(engine_() - 1) / std::minstd_rand::max(); }
    glm::dvec3 sample_sphere();
    glm::dvec3 sample_cosine_hemisphere(glm::dvec3 normal);

private:
    std::minstd_rand engine_;
};

enum class ProbeRay {
    camera,      // culls back faces, and passes glass
    transport,   // passes glass
    punctual,    // a shadow ray to a punctual light; passes only thin glass
    geometry,    // hits every surface
    back_faces,  // hits every back face, and nothing else
};

struct ProbePoint {
    glm::dvec3 position{0};  // offset towards the incident side
    glm::dvec3 normal{0};    // on the incident side
    double distance = 0;
    u32 triangle = 0;
    u32 tags = 0;  // BVH_ALPHA_TESTED and the other tags
    bool is_back_face = false;
    double albedo = 0;  // in luminance; 0 for an unlit material
    double unlit_luminance = 0;
    bool is_mirror = false;
};

class ProbeTracer {
public:
    // `packed` was made from `scene`. Positions are relative to its origin.
    ProbeTracer(const Scene& scene, const PackedScene& packed);

    // Makes `instances` visible to camera rays only.
    void set_camera_only(std::span<const u32> instances);

    // Partially opaque surfaces are hit stochastically.
    [[nodiscard]] std::optional<ProbePoint> trace(const HostRay& ray, ProbeRay kind, ProbeSampler& sampler) const;

    // Returns the surface point at the barycentrics of `hit`, on its front or back face.
    [[nodiscard]] ProbePoint make_point(const HostHit& hit) const;

    [[nodiscard]] const PackedScene& get_packed_scene() const { return packed_; }

private:
    [[nodiscard]] const Material& get_material(u32 triangle) const;
    [[nodiscard]] glm::vec4 read_map(const TextureRef& map, const HostHit& hit) const;
    [[nodiscard]] double compute_opacity(const HostHit& hit, ProbeRay kind) const;

    const Scene& scene_;
    const PackedScene& packed_;
    BvhInput mesh_;
    std::set<size_t> camera_only_instances_;
};

}  // namespace clview::detail
