// The watertight ray-triangle test of Woop, Benthin and Wald 2013, for one triangle or a vector of them. The including
// file defines SimdFloat (float or floatN) and SimdMask.
#ifndef CLVIEW_ACCEL_TRIANGLE_H
#define CLVIEW_ACCEL_TRIANGLE_H

#include "accel/ray_query.h"
#include "lib/random.h"
#include "shading/opacity.h"

typedef struct SimdPoint {
    SimdFloat x, y, z;
} SimdPoint;

// Explicit fma makes the rounding of a vertex identical in all triangles that share it.
INLINE SimdFloat project_on_axis(SimdPoint p, float3 axis) {
    return fma(p.x, (SimdFloat)(axis.x), fma(p.y, (SimdFloat)(axis.y), p.z * axis.z));
}

INLINE SimdPoint to_ray_space(const RayQuery* query, SimdPoint p) {
    const SimdPoint offset = {p.x - query->origin.x, p.y - query->origin.y, p.z - query->origin.z};
    const SimdPoint projected = {project_on_axis(offset, query->axes.x), project_on_axis(offset, query->axes.y),
                                 project_on_axis(offset, query->axes.z)};
    return projected;
}

// Twice the area spanned by the ray and edge pq, by Kahan's difference of products. The naive difference suffers so
// much cancellation on long, thin triangles that spawned rays would self-intersect.
INLINE SimdFloat compute_edge_function(SimdPoint p, SimdPoint q) {
    const SimdFloat product = p.y * q.x;
    return fabs(fma(p.x, q.y, -product) - fma(p.y, q.x, -product));
}

typedef struct TriangleIntersection {
    SimdMask found, back;
    SimdFloat distance, barycentric_b, barycentric_c;
} TriangleIntersection;

INLINE TriangleIntersection intersect_triangle(const RayQuery* query, SimdPoint a, SimdPoint b, SimdPoint c) {
    a = to_ray_space(query, a);
    b = to_ray_space(query, b);
    c = to_ray_space(query, c);
    // The sign of each edge function comes from comparing two products. A compiler may contract their difference into
    // an fma, but not their comparison, so the two triangles that share an edge cannot both reject the ray.
    const SimdFloat a1 = b.x * c.y, a2 = b.y * c.x, b1 = c.x * a.y, b2 = c.y * a.x, c1 = a.x * b.y, c2 = a.y * b.x;
    const SimdMask back = (a1 >= a2) & (b1 >= b2) & (c1 >= c2), front = (a1 <= a2) & (b1 <= b2) & (c1 <= c2);
    const SimdFloat area_a = compute_edge_function(b, c), area_b = compute_edge_function(c, a),
                    area_c = compute_edge_function(a, b);
    const SimdFloat scale = native_recip(area_a + area_b + area_c);
    TriangleIntersection intersection;
    intersection.barycentric_b = area_b * scale;
    intersection.barycentric_c = area_c * scale;
    intersection.distance = (area_a * a.z + area_b * b.z + area_c * c.z) * scale;
    intersection.back = back;
    intersection.found = (front | back) & (intersection.distance > 0) & (intersection.distance <= query->hit.distance);
    return intersection;
}

// The threshold of the stochastic alpha test. It is a hash of the ray and the triangle, because spatial splits can put
// a triangle in several leaves.
INLINE float get_opacity_threshold(const RayQuery* query, u32 triangle) {
    if (query->flags & RAY_FIXED_ALPHA) return 0.5f;
    const uint3 bits = as_uint3(query->origin) ^ as_uint3(query->axes.z) * 0x85ebca6bu;
    return to_unit_float(hash_pair(hash_pair(bits.x + 0x27d4eb2fu * bits.y, bits.z), triangle));
}

// Stores an intersection in query->hit unless it is culled or fails the alpha test. Ties go to the lower triangle
// index, so the result does not depend on the BVH.
INLINE void try_commit_hit(const SceneView* scene, RayQuery* query, u32 tagged_triangle, float distance,
                           float2 barycentrics, bool back) {
    const u32 triangle = tagged_triangle & BVH_TRIANGLE_MASK;
    const u32 skipped_tags = query->flags & RAY_CAMERA ? (back ? BVH_SINGLE_SIDED : 0) : BVH_CAMERA_ONLY;
    distance *= back ? BACK_FACE_BIAS : 1;
    if ((tagged_triangle & skipped_tags) != 0 || distance > query->hit.distance ||
        (distance == query->hit.distance && triangle >= query->hit.triangle))
        return;
    if (HAS_ALPHA && (tagged_triangle & BVH_ALPHA_TESTED) != 0 &&
        compute_hit_probability(scene, triangle, barycentrics, query->axes.z, query->flags) <=
            get_opacity_threshold(query, triangle))
        return;
    const Hit hit = {distance, barycentrics, triangle};
    query->hit = hit;
}

#endif
