// Shading of the first path vertex in texture baking.
#ifndef CLVIEW_BAKE_SHADE_H
#define CLVIEW_BAKE_SHADE_H

#include "integrator/path.h"
#include "shading/material.h"

// Replaces the material with a white, non-emissive Lambertian one, except in full mode.
INLINE void override_bake_material(const SceneView* scene, Path* path, MaterialParameters* parameters,
                                   float3* radiance) {
    if (scene->bake->mode == BAKE_FULL) return;
    *radiance = 0;
    *parameters =
        (MaterialParameters){.base_color = (float3)(1), .roughness = 1, .eta = 1.5f, .specular_color = (float3)(1)};
    if (scene->bake->mode == BAKE_IRRADIANCE) path->throughput = M_PI_F;
}

// The only ray of an ambient occlusion path.
INLINE ShadowRay make_occlusion_ray(const SceneView* scene, const Path* path, const Surface* surface,
                                    const Basis* basis) {
    const float3 direction =
        to_unit_vector(to_world(basis, square_to_cosine_hemisphere(sample_path_dimensions(path, 1).xy)));
    return (ShadowRay){spawn_ray(surface, direction, false),
                       scene->bake->occlusion_distance,
                       (float3)(1),
                       path->guiding_sample,
                       0,
                       (float2)(-1)};
}

#endif
