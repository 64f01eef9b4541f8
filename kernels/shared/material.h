#ifndef CLVIEW_SHARED_MATERIAL_H
#define CLVIEW_SHARED_MATERIAL_H

#include "shared/layout.h"
#include "shared/material_maps.h"
#include "shared/user_values.h"

enum { WRAP_REPEAT, WRAP_CLAMP, WRAP_MIRROR };
enum { MAP_WRAP_U = 0x03, MAP_WRAP_V = 0x0c, MAP_NEAREST = 0x10, MAP_SECOND_UV = 0x20 };
#define MAP_WRAP_V_SHIFT 2

typedef struct ALIGNED TextureMap {
    u32 first_texel;
    i32 width;
    i32 height;
    u32 flags;
    float texel_from_uv[2][4];  // rows of an affine map into texels; the last column is unused
} TextureMap;
CHECK_SIZE(TextureMap, 48);

#define MAP_SLOT(slot, member) slot,
enum { MATERIAL_MAPS(MAP_SLOT) MAP_COUNT };
#undef MAP_SLOT

enum {
    MATERIAL_EMITS = 1,
    MATERIAL_DOUBLE_SIDED = 2,
    MATERIAL_SOLID = 4,
    MATERIAL_MASK = 8,
    MATERIAL_BLEND = 16,
    MATERIAL_THIN_GLASS = 32,  // rays may pass through; see get_thin_glass_transparency()
    MATERIAL_UNLIT = 64,       // emits its base color and is not sampled as a light
};

typedef struct ALIGNED PackedMaterial {
    float base_color[3];
    float alpha;
    u32 flags;
    u32 used_maps;  // a bit for each of `maps`
    float alpha_cutoff;
    float normal_scale;
    float metallic;
    float roughness;
    float specular;
    float ior;
    float emission[3];
    float transmission;
    float absorption[3];  // per unit of length
    float coat;
    float specular_color[3];
    float coat_roughness;
    float sheen_color[3];
    float sheen_roughness;
    float anisotropy;
    float anisotropy_axis[2];  // in tangent space
    float coat_normal_scale;
    float thin_film;
    float thin_film_ior;
    float thin_film_nanometres[2];
    TextureMap maps[MAP_COUNT];
} PackedMaterial;
CHECK_SIZE(PackedMaterial, 144 + 48 * MAP_COUNT);

#define ALBEDO_TABLE_SIZE 32
#define COARSE_TABLE_SIZE 12
#define COARSE_TABLE_CELLS (COARSE_TABLE_SIZE * COARSE_TABLE_SIZE * COARSE_TABLE_SIZE)
#define AZIMUTH_SLICES 5

// Lookup tables that fill_shading_tables computes once per program.
typedef struct ShadingTables {
    float linear_from_srgb[256];
    float ggx_albedo[ALBEDO_TABLE_SIZE][ALBEDO_TABLE_SIZE][2];  // [roughness][cosine]; see ggx_albedo()
    // Single-scattering albedos; see shading/albedo_tables.h.
    float glass_albedo[COARSE_TABLE_CELLS];
    float anisotropic_albedo[AZIMUTH_SLICES][COARSE_TABLE_CELLS];
    float sheen_albedo[ALBEDO_TABLE_SIZE * ALBEDO_TABLE_SIZE];
    UserValues user;  // written by the host
} ShadingTables;

#endif
