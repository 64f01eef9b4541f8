#include "shading/albedo_tables.h"
#include "shading/microfacet.h"

// scripts/oclgrind.sh lowers this limit, since Oclgrind's interpreter would take hours at the full sample counts.
#ifndef MAX_LATTICE_POINTS
#define MAX_LATTICE_POINTS 1000
#endif
#define LATTICE_POINTS(count) ((count) < MAX_LATTICE_POINTS ? (count) : MAX_LATTICE_POINTS)

// Point i of a Fibonacci lattice; `count` and `step` are consecutive Fibonacci numbers.
INLINE float2 get_lattice_point(int i, int count, int step) {
    return (float2)(i + 0.5f, i * step % count + 0.5f) / count;
}

INLINE float3 axis_to_view_direction(float axis) {
    const float cosine = most(axis * axis, 1e-4f);
    return (float3)(safe_root(1 - cosine * cosine), 0, cosine);
}

// Returns single-scattering albedos: reflection, split by Schlick's weight, in x and y; dielectric reflection plus
// refraction in z.
INLINE float3 integrate_microfacet_albedo(float3 wo, float2 alpha, float eta, int count, int step) {
    const float lambda = ggx_lambda(wo, alpha);
    float3 sum = 0;
    for (int i = 0; i < count; ++i) {
        const float3 half_vector = sample_visible_normal(wo, alpha, get_lattice_point(i, count, step));
        const float cosine = dot(wo, half_vector), grazing = schlick_weight(cosine),
                    fresnel = fresnel_dielectric(cosine, eta);
        const float3 reflected = reflect_about(wo, half_vector),
                     refracted = refract_direction(wo, half_vector, cosine, eta);
        if (reflected.z > 0)
            sum += smith_g2_over_g1(lambda, ggx_lambda(reflected, alpha)) * (float3)(1 - grazing, grazing, fresnel);
        if (refracted.z < 0) sum.z += smith_g2_over_g1(lambda, ggx_lambda(refracted, alpha)) * (1 - fresnel);
    }
    return sum / count;
}

// The lobe is symmetric in y and peaks at the horizon, so samples cover half of the azimuths and are denser at grazing
// angles.
INLINE float integrate_sheen(float3 wo, float roughness) {
    const int count = LATTICE_POINTS(144), step = 89;
    float sum = 0;
    for (int i = 0; i < count; ++i) {
        const float2 u = get_lattice_point(i, count, step);
        const float height = u.x * u.x;
        const float3 wi = (float3)(root(1 - height * height) * unit_circle(0.5f * u.y), height);
        sum += evaluate_sheen(wo, wi, roughness) * height * 4 * M_PI_F * u.x;
    }
    return sum / count;
}

// One work item per cell of a 3-D table, the largest kind. Only the tables that the program's features read are filled.
kernel void fill_shading_tables(global ShadingTables* tables) {
    const int index = get_global_id(0), side = COARSE_TABLE_SIZE;
    if (index >= COARSE_TABLE_CELLS) return;
    const float3 cell = (float3)(index % side, index / side % side, index / side / side) / (side - 1);
    const float2 alpha = (float2)(alpha_from_roughness(cell.y), alpha_from_roughness(cell.z));
    const float3 view = axis_to_view_direction(cell.x);
    if (HAS_TRANSMISSION)
        tables->glass_albedo[index] =
            integrate_microfacet_albedo(view, alpha.xx, eta_from_axis(cell.z), LATTICE_POINTS(144), 89).z;
    for (int azimuth_index = 0; HAS_ANISOTROPY && azimuth_index < AZIMUTH_SLICES; ++azimuth_index) {
        const float cosine = squared(azimuth_index / (AZIMUTH_SLICES - 1.0f));
        const float3 rotated_view = (float3)(view.x * cosine, view.x * safe_root(1 - cosine * cosine), view.z);
        const float2 reflected = integrate_microfacet_albedo(rotated_view, alpha, 1, LATTICE_POINTS(144), 89).xy;
        tables->anisotropic_albedo[azimuth_index][index] = reflected.x + reflected.y;
    }

    if (index >= ALBEDO_TABLE_SIZE * ALBEDO_TABLE_SIZE) return;
    const int column = index % ALBEDO_TABLE_SIZE, row = index / ALBEDO_TABLE_SIZE;
    const float3 wo = axis_to_view_direction(column / (ALBEDO_TABLE_SIZE - 1.0f));
    const float roughness = row / (ALBEDO_TABLE_SIZE - 1.0f);
    if (HAS_SPECULAR)
        vstore2(integrate_microfacet_albedo(wo, alpha_from_roughness(roughness), 1, LATTICE_POINTS(377), 233).xy, 0,
                tables->ggx_albedo[row][column]);
    if (HAS_SHEEN) tables->sheen_albedo[index] = integrate_sheen(wo, most(roughness, 0.5f * MIN_SHEEN_ROUGHNESS));

    if (index >= 256) return;
    const float encoded = index / 255.0f;
    tables->linear_from_srgb[index] = encoded <= 0.04045f ? encoded / 12.92f : powr((encoded + 0.055f) / 1.055f, 2.4f);
}
