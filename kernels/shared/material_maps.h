// A material's texture slots, in order: X(slot in PackedMaterial::maps, member of the host's Material).
#ifndef CLVIEW_SHARED_MATERIAL_MAPS_H
#define CLVIEW_SHARED_MATERIAL_MAPS_H

#define MATERIAL_MAPS(X)                              \
    X(MAP_BASE_COLOR, base_color_map)                 \
    X(MAP_METALLIC_ROUGHNESS, metallic_roughness_map) \
    X(MAP_SPECULAR, specular_map)                     \
    X(MAP_SPECULAR_COLOR, specular_color_map)         \
    X(MAP_NORMAL, normal_map)                         \
    X(MAP_EMISSION, emission_map)                     \
    X(MAP_TRANSMISSION, transmission_map)             \
    X(MAP_COAT, clearcoat_map)                        \
    X(MAP_COAT_ROUGHNESS, clearcoat_roughness_map)    \
    X(MAP_COAT_NORMAL, clearcoat_normal_map)          \
    X(MAP_SHEEN_COLOR, sheen_color_map)               \
    X(MAP_SHEEN_ROUGHNESS, sheen_roughness_map)       \
    X(MAP_ANISOTROPY, anisotropy_map)                 \
    X(MAP_THIN_FILM, iridescence_map)                 \
    X(MAP_THIN_FILM_THICKNESS, iridescence_thickness_map)

#endif
