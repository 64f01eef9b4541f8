// The AOV pass: diagnostic views, render passes and picking, all from camera rays without lighting. The program also
// contains the coverage and shadow catcher kernels.
#include "accel/traverse.h"
#include "aov/coverage.cl"
#include "integrator/path.h"
#include "lights/environment.h"
#include "shading/material.h"
#include "shading/tables.cl"
#include "shared/aov.h"

// For a single ray through the pixel center, whose hit must be deterministic.
#define CENTER_RAY_FLAGS (RAY_CAMERA | RAY_HITS_THIN_GLASS | RAY_FIXED_ALPHA)

INLINE Hit intersect_counting_steps(const SceneView* scene, Ray ray, u32 flags, int* steps) {
    StackEntry stack[BVH_STACK_SIZE];
    RayQuery query = begin_query(ray, RAY_T_MAX, flags);
    for (*steps = 0; query.next != QUERY_DONE; ++*steps) {
        if (is_at_node(&query))
            step_if_at_node(scene, &query, stack, false);
        else
            step_if_at_leaf(scene, &query, stack, false);
    }
    return query.hit;
}

// The distance from a point to its triangle's nearest edge.
INLINE float compute_edge_distance(const SceneView* scene, const Surface* surface) {
    const float3 a = load_vertex(scene, surface->indices.x).xyz, b = load_vertex(scene, surface->indices.y).xyz,
                 c = load_vertex(scene, surface->indices.z).xyz;
    const float2 w = surface->barycentrics;
    return 2 * surface->area *
           least((1 - w.x - w.y) / distance(b, c), least(w.x / distance(c, a), w.y / distance(a, b)));
}

// A heat map from black through red and yellow to white at 100 steps.
INLINE float3 compute_heat_color(int steps) {
    const float3 ramp = least(most(0.03f * steps - (float3)(0, 1, 2), (float3)(0)), (float3)(1));
    return ramp * ramp;
}

// Display values are squared, which approximately inverts the display gamma.
INLINE float3 compute_view_color(const SceneView* scene, u32 view, const Surface* surface, float3 normal,
                                 float3 direction, float depth, float scene_radius) {
    const CameraView* camera = &scene->frame->camera;
    if (view == AOV_NORMAL) return (0.5f + 0.5f * normal) * (0.5f + 0.5f * normal);
    if (view == AOV_DEPTH) {  // mid-gray at the focus distance; black is reserved for the background
        const float octaves = log2(most(depth / least(camera->focus_distance, 4 * scene_radius), 1e-6f));
        return squared(0.5f - 0.5f * octaves / (fabs(octaves) + 1.5f));
    }
    if (view == AOV_UV) {
        const uint4 indices = surface->indices;
        const float2 uv = scene->uvs ? INTERPOLATE(scene->uvs[indices.x], scene->uvs[indices.y], scene->uvs[indices.z],
                                                   surface->barycentrics)
                                     : (float2)(0);
        return (float3)(squared(wrap_turns(uv.x)), squared(wrap_turns(uv.y)), 0);
    }
    const float pixel = 2 * camera->half_height / scene->frame->image_size[1] *
                        (camera->orthographic_distance > 0 ? camera->orthographic_distance : depth);
    const float facing = -dot(surface->face_normal, direction);
    return compute_edge_distance(scene, surface) < 0.5f * pixel ? 0.01f : 0.15f + 0.55f * facing;
}

// Writes three AOVs at the path tracer's sample positions: the color of `view`, the normal, and (depth, coverage). The
// depth view samples pixel centers instead.
kernel void trace_aovs(SCENE_PARAMETERS, global const SampleRun* runs, global CameraSample* colors,
                       global CameraSample* normals, global CameraSample* depths, u32 view, float scene_radius) {
    const SceneView scene = SCENE_VIEW;
    const bool centered = view == AOV_DEPTH;
    Path path;
    u32 position;
    if (get_global_id(0) >= frame.path_count || !begin_path(&frame, runs, get_global_id(0), centered, &path, &position))
        return;
    const float3 direction = path.ray.direction;
    int steps;
    const Hit hit = intersect_counting_steps(&scene, path.ray, centered ? CENTER_RAY_FLAGS : RAY_CAMERA, &steps);
    const bool covered = hit.triangle != NO_TRIANGLE;
    const float depth = covered ? compute_view_depth(&frame.camera, direction, hit.distance) : 0;
    float3 color = 0, normal = 0;
    if (view == AOV_COST) {
        color = compute_heat_color(steps);
    } else if (covered) {
        const Surface surface = compute_surface(&scene, hit, direction);
        normal = compute_shading_normal(&scene, &surface, -direction);
        const Basis basis = make_basis_around(normal);
        color = view == AOV_ALBEDO ? evaluate_material(&scene, &surface, &basis, -direction).base_color
                                   : compute_view_color(&scene, view, &surface, normal, direction, depth, scene_radius);
    }
    store_sample(colors, &path, color, position);
    store_sample(normals, &path, normal, position);
    store_sample(depths, &path, (float3)(depth, covered ? 1 : 0, 0), position);
}

kernel void pick_triangle(SCENE_PARAMETERS, float2 image_point, global PickedPoint* picked) {
    if (get_global_id(0) != 0) return;
    const SceneView scene = SCENE_VIEW;
    const Ray ray = generate_camera_ray(&frame.camera, image_point, (float2)(0));
    const Hit hit = intersect(&scene, ray, RAY_T_MAX, CENTER_RAY_FLAGS, false);
    vstore3(ray.origin + hit.distance * ray.direction, 0, picked->position);
    picked->triangle = hit.triangle;
}
