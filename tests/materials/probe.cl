// Runs the material and BSDF code at a surface point with normal +Z and tangent +X.
#include "shading/material.h"
#include "shading/tables.cl"

// Evaluates (f * |cos|, pdf) for each entry of `directions`. An entry with w != 0 holds three random numbers instead,
// and is replaced by the sampled direction, or by zero if sampling fails.
kernel void probe(global const ShadingTables* tables, global const PackedMaterial* material,
                  global const Distribution* guiding, float4 view, float4 coat_normal, global float4* directions,
                  global float4* results, u32 count) {
    const u32 index = get_global_id(0);
    if (index >= count) return;
    const TraceFrame frame = {.clay = -1};
    const SceneView scene = {.tables = tables, .frame = &frame};
    const Surface surface = {
        .normal = (float3)(0, 0, 1), .front = view.w > 0, .material = material, .attributes.color = (float4)(1)};
    const Basis basis = make_basis_around(surface.normal);
    MaterialParameters parameters = evaluate_material(&scene, &surface, &basis, view.xyz);
    parameters.coat_normal = coat_normal.xyz;
    parameters.anisotropy = material->anisotropy;
    parameters.axis = vload2(0, material->anisotropy_axis);
    Bsdf bsdf = make_bsdf(tables, &parameters, view.xyz);
    bsdf.guiding = guiding;

    const float4 given = directions[index];
    float3 wi = given.xyz;
    u32 bin = get_direction_bin(wi);
    const bool valid = given.w == 0 || sample_bsdf(&bsdf, given.xy, given.z, &wi, &bin);
    const BsdfEvaluation evaluation = evaluate_bsdf(&bsdf, wi, bin);
    directions[index] = (float4)(valid ? wi : (float3)(0), 0);
    results[index] = valid ? (float4)(evaluation.value, evaluation.pdf) : (float4)(0);
}
