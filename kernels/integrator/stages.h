// The stages of the path tracer, which shade_hits() runs in order: next-event estimation and BSDF sampling, combined by
// multiple importance sampling (MIS), with path guiding and Russian roulette.
//
// With PREVIEW, a path terminates at the first diffuse vertex after its direct lighting.
#ifndef CLVIEW_INTEGRATOR_STAGES_H
#define CLVIEW_INTEGRATOR_STAGES_H

#include "integrator/russian_roulette.h"
#include "lights/emitters.h"
#include "lights/environment.h"
#include "shading/material.h"

#if BAKE
#include "bake/shade.h"
#endif
#ifdef USER_SURFACE
#include "shading/user_point.h"
#endif

// The MIS weight by Veach's power heuristic.
INLINE float compute_mis_weight(float pdf, float other_pdf) {
    return native_recip(1 + squared(native_divide(other_pdf, pdf)));
}

// The MIS weight of a light hit by the path's BSDF ray, against next-event estimation of the same point.
INLINE float compute_bsdf_sample_mis_weight(const PathGuiding* guiding, const Path* path, u32 cluster,
                                            float pdf_in_cluster) {
    return compute_mis_weight(path->pdf,
                              pdf_in_cluster * get_bin_pmf(&guiding->cells[path->guiding_sample.slot].lights, cluster));
}

// Returns the contribution of a path whose ray escaped the scene. `uv` is the ray's get_environment_uv().
INLINE float3 shade_miss(const SceneView* scene, const PathGuiding* guiding, const Path* path, float2 uv) {
    if (scene->frame->environment.backdrop[0] >= 0 && path->bounces == 0)
        return load3(scene->frame->environment.backdrop);
    if (HAS_TRANSMISSION && path->sees_backdrop) return 0;  // the alpha pass composites it
    if (scene->frame->environment.strength == 0) return 0;
    float3 radiance = evaluate_environment(scene, uv);
    if (path->pdf > 0) {
        float pdf;
        const u32 cluster = find_environment_cluster(scene, uv, path->ray.direction.y, &pdf);
        radiance *= compute_bsdf_sample_mis_weight(guiding, path, cluster, pdf);
    }
    record_guiding_sample(guiding, path->guiding_sample, luminance(radiance), false);
    return path->throughput * radiance;
}

INLINE float3 evaluate_hit_emission(const SceneView* scene, const PathGuiding* guiding, const Path* path,
                                    const Surface* surface, Hit hit) {
    if (!emits_towards(surface->material, surface->front)) return 0;
    float3 radiance = evaluate_emission(scene, surface->material, &surface->attributes);
    if (max_component(radiance) <= 0) return 0;  // true for most texels of an emission map
    radiance *= compute_coat_transmittance(scene, surface, -path->ray.direction);
    if (surface->material->flags & MATERIAL_UNLIT) return radiance;
    const u32 index = scene->emitter_of_triangle[hit.triangle];
    if (path->pdf == 0 || index == NO_EMITTER) return radiance;
    global const Emitter* emitter = scene->emitters + index;
    const float projected_area = surface->area * fabs(dot(surface->face_normal, path->ray.direction));
    return radiance *
           compute_bsdf_sample_mis_weight(guiding, path, emitter->cluster,
                                          compute_triangle_pdf(emitter, hit.distance, most(projected_area, 1e-30f)));
}

// A surface vertex of a path, with the state that the stages pass to each other.
typedef struct PathVertex {
    Surface surface;
    Basis basis;
    Bsdf bsdf;
    u32 slot;  // of its guiding cell
    float3 emitted;
    SurvivalProbabilities survival;
    // Random numbers: xy for next-event estimation and zw for BSDF sampling. If x or z is 1 or more, Russian roulette
    // has terminated that ray.
    float4 u;
    float u_fresnel;
    u32 cluster;
    float cluster_pmf;  // includes the survival probability
    LightSample light;
    float3 wi;  // the light direction, later the sampled BSDF direction
    u32 bin;    // of wi
} PathVertex;

INLINE void sample_light_cluster(const PathGuiding* guiding, PathVertex* vertex) {
    float2 u = vertex->u.xy;
    vertex->cluster_pmf = vertex->survival.light;
    vertex->cluster = sample_bin(&guiding->cells[vertex->slot].lights, &u, &vertex->cluster_pmf);
    vertex->u.xy = u;
}

INLINE void sample_light(const SceneView* scene, PathVertex* vertex) {
    vertex->light = vertex->cluster < ENVIRONMENT_CLUSTERS
                        ? sample_environment(scene, vertex->cluster, vertex->u.xy)
                        : sample_emitter(scene, vertex->cluster, vertex->surface.position, vertex->u.xy);
}

// Sets vertex->wi to the light direction. Returns false if it is below an opaque surface.
INLINE bool set_light_direction(PathVertex* vertex) {
    vertex->wi = to_local(&vertex->basis, vertex->light.direction);
    return (vertex->wi.z > 0) | (HAS_TRANSMISSION && vertex->bsdf.glass != 0);
}

// Next-event estimation: stores the MIS-weighted, unoccluded contribution of vertex->light in `shadow`. Returns false
// if it is zero.
INLINE bool evaluate_direct_light(const Path* path, const PathVertex* vertex, ShadowRay* shadow) {
    const LightSample* light = &vertex->light;
    if (HAS_TRANSMISSION && path->sees_backdrop && vertex->wi.z < 0 && light->environment_uv.x >= 0) return false;
    const float pmf = vertex->cluster_pmf;
    const BsdfEvaluation evaluation = evaluate_bsdf(&vertex->bsdf, vertex->wi, vertex->bin);
    const float weight =
        light->punctual ? 1 : compute_mis_weight(pmf * light->pdf, vertex->survival.bounce * evaluation.pdf);
    const float3 incident = light->radiance * native_divide(weight, light->pdf);
    shadow->contribution = path->throughput * evaluation.value * incident * native_recip(pmf);
    shadow->guiding_sample = (GuidingSample){vertex->slot, vertex->cluster, native_recip(pmf)};
    shadow->guiding_radiance = luminance(incident) * fabs(vertex->wi.z) * M_1_PI_F;
    shadow->environment_uv = light->environment_uv;
    return max_component(shadow->contribution) > 0;
}

INLINE void make_shadow_ray(const PathVertex* vertex, ShadowRay* shadow) {
    const LightSample* light = &vertex->light;
    shadow->ray = spawn_ray(&vertex->surface, light->direction, vertex->wi.z < 0);
    shadow->t_max = light->distance;
    if (light->distance < RAY_T_MAX) {  // recompute from the offset origin, or the ray may hit the emitter
        const float3 segment = light->distance * light->direction - (shadow->ray.origin - vertex->surface.position);
        shadow->t_max = root(dot(segment, segment));
        shadow->ray.direction = segment * native_recip(shadow->t_max);
    }
}

// Multiplies in the environment's radiance. The lookup is slow enough to defer until the ray is known to be unoccluded.
INLINE void apply_environment_radiance(const SceneView* scene, ShadowRay* shadow) {
    if (shadow->environment_uv.x < 0) return;
    const float3 radiance = evaluate_environment(scene, shadow->environment_uv);
    shadow->contribution *= radiance;
    shadow->guiding_radiance *= luminance(radiance);
}

INLINE bool sample_bsdf_direction(PathVertex* vertex) {
    return sample_bsdf(&vertex->bsdf, vertex->u.zw, vertex->u_fresnel, &vertex->wi, &vertex->bin);
}

// Updates the medium of a path that is transmitted through `surface`.
INLINE void update_medium(Path* path, const Surface* surface, const Bsdf* bsdf) {
    if (bsdf->solid) path->medium = surface->front ? min(surface->indices.w, NO_MEDIUM) : NO_MEDIUM;
}

INLINE void apply_absorption(const SceneView* scene, Path* path, float distance) {
    if (HAS_TRANSMISSION && path->medium != NO_MEDIUM)
        path->throughput *= native_exp(-distance * load3(scene->materials[path->medium].absorption));
}

// Updates the path's ray, throughput and pdf for direction vertex->wi. Returns false if the pdf is zero.
INLINE bool continue_path(Path* path, const PathVertex* vertex) {
    const float3 wi = vertex->wi;
    const u32 bin = vertex->bin;
    const BsdfEvaluation evaluation = evaluate_bsdf(&vertex->bsdf, wi, bin);
    const float pdf = vertex->survival.bounce * evaluation.pdf;
    if (!(pdf > 0)) return false;
    const float3 weight = evaluation.value * native_recip(pdf);
    path->throughput *= weight;
    const bool transmitted = HAS_TRANSMISSION && wi.z < 0;
    path->ray = spawn_ray(&vertex->surface, to_unit_vector(to_world(&vertex->basis, wi)), transmitted);
    if (transmitted) update_medium(path, &vertex->surface, &vertex->bsdf);
    path->sees_backdrop = transmitted && path->sees_backdrop;
    // MIS needs only the ratio of the two pdfs, so this one includes both survival probabilities.
    path->pdf = vertex->survival.light > 0 ? native_divide(pdf, vertex->survival.light) : 0;
    if (vertex->bsdf.is_specular)
        path->guiding_sample.weight *= luminance(weight);
    else
        path->guiding_sample = (GuidingSample){vertex->slot, bin, native_divide(most(wi.z, 0.0f) * M_1_PI_F, pdf)};
    return true;
}

// Adds the emission of vertex->surface to *radiance and builds the vertex's BSDF. Returns false at the bounce limit.
INLINE bool shade_surface(const SceneView* scene, const PathGuiding* guiding, Path* path, Hit hit, PathVertex* vertex,
                          float3* radiance) {
    apply_absorption(scene, path, hit.distance);
    vertex->emitted = evaluate_hit_emission(scene, guiding, path, &vertex->surface, hit);
    *radiance += path->throughput * vertex->emitted;
    if (path->bounces >= scene->frame->bounces) {
        record_guiding_sample(guiding, path->guiding_sample, luminance(vertex->emitted), false);
        return false;
    }
    vertex->basis = make_guiding_basis(compute_shading_normal(scene, &vertex->surface, -path->ray.direction));
    MaterialParameters parameters = evaluate_material(scene, &vertex->surface, &vertex->basis, -path->ray.direction);
#if BAKE
    if (path->bounces == 0) override_bake_material(scene, path, &parameters, radiance);
#endif
    vertex->bsdf = make_bsdf(scene->tables, &parameters, to_local(&vertex->basis, -path->ray.direction));
    return true;
}

INLINE void find_guiding_cell(const TraceFrame* frame, const PathGuiding* guiding, PathVertex* vertex) {
    vertex->slot =
        PREVIEW || vertex->bsdf.is_specular
            ? frame->guiding.slot_count
            : lookup_guiding_cell(guiding, vertex->surface.position, vertex->surface.normal, load3(frame->camera.eye));
    vertex->bsdf.guiding = &guiding->cells[vertex->slot].directions;
}

// Trains the previous vertex's cell with this cell's cached radiance, which has far lower variance than the rest of the
// path (Dahm and Keller 2017, "Learning Light Transport the Reinforced Way").
INLINE void record_previous_vertex(const PathGuiding* guiding, const Path* path, const PathVertex* vertex) {
    const float cached_radiance = most(guiding->cells[vertex->slot].mean, 0.0f) * guiding->view->radiance_scale;
    record_guiding_sample(guiding, path->guiding_sample,
                          luminance(vertex->emitted + vertex->bsdf.albedo * cached_radiance), false);
}

// Russian roulette reuses u.x and u.z; survivors are divided by the survival probability to remap them to [0, 1).
INLINE void apply_russian_roulette(const TraceFrame* frame, const PathGuiding* guiding, Path* path,
                                   PathVertex* vertex) {
    vertex->survival = compute_survival_probabilities(path, &vertex->bsdf, guiding->cells + vertex->slot,
                                                      guiding->view->roulette_threshold);
    if (!frame->has_lights) vertex->survival.light = 0;
    const bool is_diffuse = !vertex->bsdf.is_specular && vertex->bsdf.diffuse_probability > 0.5f;
    const bool is_last_bounce = is_diffuse && path->bounces >= frame->diffuse_bounces;
    if (is_last_bounce || (PREVIEW && is_diffuse)) path->bounces = frame->bounces;
    // The last BSDF ray only gathers emission. Glossy highlights need it; otherwise it only reduces the fireflies of
    // next-event estimation through MIS.
    if (is_last_bounce && vertex->survival.light > 0)
        vertex->survival.bounce *= least(0.25f + 4 * (1 - vertex->bsdf.diffuse_probability), 1.0f);
    const float4 u = vertex->u;
    const float2 remapped = native_divide(u.xz, (float2)(vertex->survival.light, vertex->survival.bounce));
    vertex->u = (float4)(remapped.x, u.y, remapped.y, u.w);
    vertex->u_fresnel = to_unit_float(hash_pair(as_uint(u.x) + path->seed, as_uint(u.z)));
}

// Records the guiding sample of an unoccluded shadow ray, and returns its contribution.
INLINE float3 commit_direct_light(const PathGuiding* guiding, const ShadowRay* shadow) {
    record_guiding_sample(guiding, shadow->guiding_sample, shadow->guiding_radiance, true);
    return shadow->contribution;
}

#endif
