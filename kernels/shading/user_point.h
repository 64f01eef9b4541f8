// Converts a hit to the SurfacePoint that user code receives.
#ifndef CLVIEW_SHADING_USER_POINT_H
#define CLVIEW_SHADING_USER_POINT_H

#include "lib/surface_point.h"
#include "shading/material.h"

INLINE SurfacePoint make_surface_point(const SceneView* scene, const Surface* surface,
                                       const MaterialParameters* parameters) {
    global const UserValues* user = &scene->tables->user;
    SurfacePoint point;
    point.position = surface->position + load3(user->origin);
    point.model_position = (surface->position - load3(user->center)) / user->radius;
    point.normal = surface->normal;
    point.face_normal = surface->face_normal;
    const uint4 indices = surface->indices;
    point.uv = scene->uvs ? INTERPOLATE(scene->uvs[indices.x], scene->uvs[indices.y], scene->uvs[indices.z],
                                        surface->barycentrics)
                          : (float2)0;
    point.material = indices.w;
    point.emission = emits_towards(surface->material, surface->front)
                         ? evaluate_emission(scene, surface->material, &surface->attributes)
                         : (float3)0;
    point.base_color = parameters->base_color;
    point.metallic = parameters->metallic;
    point.roughness = parameters->roughness;
    point.specular = parameters->specular;
    point.transmission = parameters->transmission;
    return point;
}

#ifdef USER_SURFACE
// Calls the user's `surface` function. It is defined at the end of the program, so user macros cannot affect the
// integrator.
void clview_surface(SurfacePoint* point, global const float* values);

// Clamps the values from the user's function, NaN included, so that the material conserves energy.
INLINE MaterialParameters evaluate_user_material(const SceneView* scene, const Surface* surface, const Basis* frame,
                                                 float3 to_viewer) {
    MaterialParameters parameters = evaluate_material(scene, surface, frame, to_viewer);
    if (scene->frame->clay >= 0) return parameters;
    SurfacePoint point = make_surface_point(scene, surface, &parameters);
    clview_surface(&point, scene->tables->user.values);
    const float4 factors =
        fmin(fmax((float4)(point.metallic, point.roughness, point.specular, point.transmission), 0), 1);
    parameters.base_color = fmin(fmax(point.base_color, 0), 1);
    parameters.metallic = factors.x;
    parameters.roughness = factors.y;
    parameters.specular = factors.z;
    parameters.transmission = factors.w;
    return parameters;
}
#define evaluate_material evaluate_user_material
#endif

#endif
