// Numeric helpers, including faster replacements for built-ins that are slow on CPU runtimes.
#ifndef CLVIEW_LIB_MATH_H
#define CLVIEW_LIB_MATH_H

#include "shared/layout.h"

#define INLINE static inline __attribute__((always_inline))
// PoCL emits three copies of a kernel's body, but only one of a non-inlined function. It crashes on a printf in such a
// function, which user code may contain.
#if defined(__x86_64__) && !defined(USER_SURFACE)
#define OUTLINED_ON_CPU static __attribute__((noinline))
#else
#define OUTLINED_ON_CPU INLINE
#endif

// Prevents the x86 compiler from combining four loads into a slower gather instruction.
#ifdef __x86_64__
#define NO_GATHER volatile
#else
#define NO_GATHER
#endif
#define ONE_MINUS_EPSILON 0x1.fffffep-1f

// OpenCL leaves the accuracy of native_* implementation-defined. NVIDIA's and PoCL's are accurate to the last bits, but
// with the 12 bits of Intel's CPU runtime, rays miss boxes and shadow rays hit their own emitter.
#if !defined(__NV_CL_C_VERSION) && !defined(__x86_64__)
#undef native_recip
#undef native_divide
#undef native_sqrt
#define native_recip(x) (1.0f / (x))
#define native_divide(x, y) ((x) / (y))
#define native_sqrt sqrt
#endif

// Minimum and maximum of scalars or vectors, for arguments that are not NaN.
#ifdef __x86_64__
#define least(a, b)                 \
    ({                              \
        const __auto_type a_ = (a); \
        const __auto_type b_ = (b); \
        a_ < b_ ? a_ : b_;          \
    })
#define most(a, b)                  \
    ({                              \
        const __auto_type c_ = (a); \
        const __auto_type d_ = (b); \
        c_ > d_ ? c_ : d_;          \
    })
#define round_down __builtin_floorf
#define root __builtin_sqrtf
#else
#define CLVIEW_MIN_MAX(Type, min_function, max_function)                                                   \
    INLINE __attribute__((overloadable, unused)) Type least(Type a, Type b) { return min_function(a, b); } \
    INLINE __attribute__((overloadable, unused)) Type most(Type a, Type b) { return max_function(a, b); }
CLVIEW_MIN_MAX(float, fmin, fmax)
CLVIEW_MIN_MAX(float2, fmin, fmax)
CLVIEW_MIN_MAX(float3, fmin, fmax)
CLVIEW_MIN_MAX(float4, fmin, fmax)
CLVIEW_MIN_MAX(float8, fmin, fmax)
CLVIEW_MIN_MAX(float16, fmin, fmax)
CLVIEW_MIN_MAX(int8, min, max)
#define round_down floor
#define root native_sqrt
#endif

INLINE float squared(float x) { return x * x; }
INLINE float bounded(float x, float low, float high) { return least(most(x, low), high); }
INLINE float saturated(float x) { return bounded(x, 0.0f, 1.0f); }
INLINE float safe_root(float x) { return root(most(x, 0.0f)); }
INLINE float max_component(float3 v) { return most(most(v.x, v.y), v.z); }
INLINE float luminance(float3 c) { return 0.2126f * c.x + 0.7152f * c.y + 0.0722f * c.z; }
INLINE float3 to_unit_vector(float3 v) { return v * native_recip(root(dot(v, v))); }
INLINE float3 reflect_about(float3 v, float3 normal) { return 2 * dot(v, normal) * normal - v; }

// Clears the lowest set bit and returns its position.
INLINE int pop_lowest_bit(u32* bits) {
#ifdef __x86_64__
    const int lane = __builtin_ctz(*bits);
#else
    const int lane = 31 - clz(*bits & -*bits);
#endif
    *bits &= *bits - 1;
    return lane;
}

// Prefetches a cache line of global memory on a CPU. Any address is safe, but an unmapped one can cost a page table
// walk each time.
#ifdef __x86_64__
#define prefetch_line(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define prefetch_line(address) ((void)0)
#endif

// Loads a float[3] field of a shared struct.
#define load3(field) ((float3)((field)[0], (field)[1], (field)[2]))

// Returns (cos, sin) of an angle from 0 to 1 turns.
INLINE float2 unit_circle(float turns) {
#ifdef __x86_64__
    const float a = (turns - 0.5f) * M_PI_F, a2 = a * a;  // half of (angle - pi)
    const float s = a * (1 + a2 * (-1.6666657e-1f + a2 * (8.3330173e-3f + a2 * (-1.9806615e-4f + a2 * 2.6000548e-6f))));
    const float c =
        1 + a2 * (-0.5f + a2 * (4.1666642e-2f + a2 * (-1.3888397e-3f + a2 * (2.4760949e-5f - a2 * 2.6051e-7f))));
    return (float2)(s * s - c * c, -2 * s * c);
#else
    const float angle = (turns - 0.5f) * 2 * M_PI_F;
    return -(float2)(native_cos(angle), native_sin(angle));
#endif
}

// atan2(y, x) in turns, from -0.5 to 0.5, within 1e-6 (Abramowitz and Stegun 4.4.49).
INLINE float polar_angle_turns(float x, float y) {
    const float ax = fabs(x), ay = fabs(y);
    const float r = native_divide(least(ax, ay), most(most(ax, ay), 1e-30f)), r2 = r * r, r4 = r2 * r2;
    const float low = (1 - 0.3333314528f * r2) + r4 * (0.1999355085f - 0.1420889944f * r2);
    const float high =
        (0.1065626393f - 0.0752896400f * r2) + r4 * (0.0429096138f - 0.0161657367f * r2 + 0.0028662257f * r4);
    float turns = r * (low + r4 * r4 * high) * (0.5f * M_1_PI_F);
    turns = ay > ax ? 0.25f - turns : turns;
    turns = x < 0 ? 0.5f - turns : turns;
    return y < 0 ? -turns : turns;
}

typedef struct Basis {
    float3 x, y, z;
} Basis;

// Duff et al. 2017, "Building an Orthonormal Basis, Revisited".
INLINE Basis make_basis_around(float3 z) {
    const float side = z.z < 0 ? -1.0f : 1.0f;
    const float a = -native_recip(side + z.z), b = z.x * z.y * a;
    const Basis basis = {(float3)(1 + side * z.x * z.x * a, side * b, -side * z.x),
                         (float3)(b, side + z.y * z.y * a, -z.y), z};
    return basis;
}

INLINE float3 to_local(const Basis* basis, float3 v) {
    return (float3)(dot(v, basis->x), dot(v, basis->y), dot(v, basis->z));
}
INLINE float3 to_world(const Basis* basis, float3 v) { return v.x * basis->x + v.y * basis->y + v.z * basis->z; }

// Maps the unit square to the hemisphere around +Z with pdf cos / pi.
INLINE float3 square_to_cosine_hemisphere(float2 u) { return (float3)(root(u.x) * unit_circle(u.y), root(1 - u.x)); }

#endif
