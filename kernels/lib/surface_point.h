#ifndef CLVIEW_LIB_SURFACE_POINT_H
#define CLVIEW_LIB_SURFACE_POINT_H

// The surface point passed to user code. A `surface` function may modify base_color and the fields after it.
typedef struct SurfacePoint {
    float3 position;        // in model coordinates
    float3 model_position;  // normalized so that the model fits the unit sphere
    float3 normal;          // shading normal; both normals face the incident ray
    float3 face_normal;
    float2 uv;
    int material;  // index into the model's materials
    float3 emission;

    float3 base_color;
    float metallic, roughness, specular, transmission;
} SurfacePoint;

#endif
