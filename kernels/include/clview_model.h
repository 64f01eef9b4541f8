// Ray queries against the loaded scene for user kernels: #include "clview_model.h". See docs/kernels.md.
#ifndef CLVIEW_MODEL_H
#define CLVIEW_MODEL_H

#include "accel/traverse.h"
#include "clview.h"
#include "shading/user_point.h"

// Add MODEL to the kernel's arguments and `const Model model = OPEN_MODEL;` to its body.
typedef SceneView Model;
#define MODEL SCENE_BUFFERS(SCENE_PARAMETER) const TraceFrame scene_frame
#define OPEN_MODEL {SCENE_BUFFERS(SCENE_VALUE) & scene_frame}

// The radius of the scene's bounding sphere.
INLINE float model_radius(const Model* model) { return model->tables->user.radius; }

INLINE Ray to_device_space(const Model* model, Ray ray) {
    ray.origin -= load3(model->tables->user.origin);
    return ray;
}

// Returns the distance to the closest hit and fills `point`, or returns INFINITY on a miss.
INLINE float trace_ray(const Model* model, Ray ray, SurfacePoint* point) {
    const Hit hit = intersect_closest(model, to_device_space(model, ray));
    if (hit.triangle == NO_TRIANGLE) return INFINITY;
    const Surface surface = compute_surface(model, hit, ray.direction);
    const Basis frame = make_basis_around(surface.normal);
    const MaterialParameters parameters = evaluate_material(model, &surface, &frame, -ray.direction);
    *point = make_surface_point(model, &surface, &parameters);
    return hit.distance;
}

INLINE bool is_blocked(const Model* model, Ray ray, float t_max) {
    return is_occluded(model, to_device_space(model, ray), t_max);
}

// Spawns a ray from `point`, offset along the geometric normal to avoid self-intersection.
INLINE Ray ray_from(const Model* model, const SurfacePoint* point, float3 direction) {
    const float ray_offset = RAY_OFFSET_SCALE * (max_component(fabs(point->position)) + model_radius(model));
    const Ray ray = {point->position + copysign(ray_offset, dot(direction, point->face_normal)) * point->face_normal,
                     direction};
    return ray;
}

#endif
