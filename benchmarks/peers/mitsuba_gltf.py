"""glTF's metal, plastic, sheen and clear coat as a Mitsuba plug-in, since its own "principled" is another material.

Dr.Jit compiles it into the same kernel as the built-in materials. The formulas are those of docs/materials.md.
"""

from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

F0 = 0.04
TABLE_SIDE = 32
MIN_ALPHA = 2e-4


def schlick_weight(cosine: Any) -> Any:
    return dr.clip(1 - cosine, 0, 1) ** 5


def make_ggx(roughness: Any) -> Any:
    return mi.MicrofacetDistribution(mi.MicrofacetType.GGX, dr.maximum(roughness**2, MIN_ALPHA))


def smith_g2_over_g1(ggx: Any, view: Any, light: Any, half_vector: Any) -> Any:
    """G2(view, light) / G1(view) for the height-correlated Smith model."""
    view_g1, light_g1 = ggx.smith_g1(view, half_vector), ggx.smith_g1(light, half_vector)
    return dr.select(view_g1 * light_g1 > 0, light_g1 / (view_g1 + light_g1 - view_g1 * light_g1), 0)


def evaluate_sheen(view: Any, light: Any, roughness: float) -> Any:
    exponent, sine_squared = roughness**-2, dr.maximum(1 - dr.normalize(view + light).z ** 2, 1e-10)
    visibility = dr.maximum(view.z + light.z - view.z * light.z, 0.15)
    return (2 + exponent) * sine_squared ** (exponent / 2) / (8 * dr.pi * visibility)


def compute_albedo_table(sheen_roughness: float) -> Any:
    """Directional albedo by sqrt(cos(theta)) and roughness: of GGX per unit F0, of GGX per unit F90, and of sheen."""
    axis, strata = (np.arange(TABLE_SIDE) + 0.5) / TABLE_SIDE, (np.arange(24) + 0.5) / 24
    roughness, root, u, v = (mi.Float(grid.ravel()) for grid in np.meshgrid(axis, axis, strata, strata, indexing="ij"))
    view, ggx = mi.Vector3f(dr.sqrt(1 - root**4), 0, root**2), make_ggx(roughness)
    half_vector, _ = ggx.sample(view, mi.Point2f(u, v))
    reflected, grazing = (
        smith_g2_over_g1(ggx, view, mi.reflect(view, half_vector), half_vector),
        schlick_weight(view @ half_vector),
    )
    light = mi.Vector3f(dr.sqrt(1 - u * u) * dr.cos(dr.pi * v), dr.sqrt(1 - u * u) * dr.sin(dr.pi * v), u)
    terms = [
        reflected * (1 - grazing),
        reflected * grazing,
        2 * dr.pi * u * evaluate_sheen(view, light, sheen_roughness),
    ]
    means = np.stack([np.array(term).reshape(TABLE_SIDE, TABLE_SIDE, -1).mean(2) for term in terms], 2)
    return mi.Texture2f(mi.TensorXf(means))


class Lobes:
    """A material at one point, seen from one direction. A back face's whole frame is reversed."""

    def __init__(self, material: Any, hit: Any, active: Any) -> None:
        self.material, self.side = material, dr.select(hit.wi.z < 0, -1.0, 1.0)
        self.outer_view = hit.wi * self.side
        bump = 2 * material.normal_map.eval_3(hit, active) - 1
        bump.y *= -dr.sign(hit.dp_dv @ hit.sh_frame.t)  # green points to a smaller v
        normal = dr.normalize(mi.Vector3f(bump))
        self.frame = mi.Frame3f(dr.normalize(normal + dr.maximum(1e-3 - normal @ self.outer_view, 0) * self.outer_view))
        self.view = self.frame.to_local(self.outer_view)

        color, roughness = material.color.eval(hit, active), material.roughness.eval_1(hit, active)
        metallic = material.metallic.eval_1(hit, active)
        per_f0, per_f90, sheen = material.albedos.eval(mi.Point2f(dr.sqrt(self.view.z), roughness), active)
        self.ggx = make_ggx(roughness)
        self.coat = material.coat.eval_1(hit, active) * (F0 + (1 - F0) * schlick_weight(self.outer_view.z))
        self.sheen = mi.Color3f(material.sheen_color) * (1 - self.coat) / dr.maximum(sheen, 1)
        transmittance, multiscatter_gain = 1 - self.coat - dr.max(self.sheen * sheen), 1 / (per_f0 + per_f90) - 1
        metal, plastic = (
            transmittance * metallic * (1 + color * multiscatter_gain),
            transmittance * (1 - metallic) * (1 + F0 * multiscatter_gain),
        )
        self.f0, self.f90 = metal * color + plastic * F0, metal + plastic
        self.diffuse = color * (transmittance * (1 - metallic) - plastic * (F0 * per_f0 + per_f90))

        diffuse_weight = mi.luminance(self.diffuse + self.sheen * sheen)
        glossy = mi.luminance(self.f0 * per_f0 + self.f90 * per_f90)
        total = diffuse_weight + glossy + self.coat
        self.diffuse_probability, self.glossy_probability, self.coat_probability = (
            diffuse_weight / total,
            glossy / total,
            self.coat / total,
        )

    def evaluate_with_pdf(self, light: Any) -> tuple[Any, Any]:
        half_vector = dr.normalize(self.view + light)
        visible = self.ggx.eval(half_vector) * self.ggx.smith_g1(self.view, half_vector) / (4 * self.view.z)
        fresnel = dr.lerp(self.f0, self.f90, schlick_weight(self.view @ half_vector))
        value = (
            fresnel * visible * smith_g2_over_g1(self.ggx, self.view, light, half_vector)
            + self.diffuse * light.z / dr.pi
        )
        if max(self.material.sheen_color) > 0:
            value += self.sheen * evaluate_sheen(self.view, light, self.material.sheen_roughness) * light.z
        pdf = self.diffuse_probability * light.z / dr.pi + self.glossy_probability * visible
        return dr.select(light.z > 0, value, 0), dr.select(light.z > 0, pdf, 0)

    def sample(self, choice: Any, point: Any) -> tuple[Any, Any]:
        glossy = mi.reflect(self.view, self.ggx.sample(self.view, point)[0])
        light = dr.select(choice < self.diffuse_probability, mi.warp.square_to_cosine_hemisphere(point), glossy)
        value, pdf = self.evaluate_with_pdf(light)
        coated = 1 - choice < self.coat_probability
        sample = dr.zeros(mi.BSDFSample3f)
        sample.wo = self.side * dr.select(coated, mi.reflect(self.outer_view), self.frame.to_world(light))
        sample.pdf, sample.eta = dr.select(coated, self.coat_probability, pdf), 1
        sample.sampled_type = dr.select(coated, +mi.BSDFFlags.DeltaReflection, +mi.BSDFFlags.GlossyReflection)
        return sample, dr.select(sample.pdf > 0, dr.select(coated, mi.Color3f(self.coat), value) / sample.pdf, 0)


def register_gltf_material() -> None:
    """Call it after choosing a variant. The plug-in's type is "gltf"."""

    class GltfMaterial(mi.BSDF):
        def __init__(self, properties: Any) -> None:
            super().__init__(properties)
            for name in ("color", "normal_map", "roughness", "metallic", "coat"):
                setattr(self, name, properties.get_texture(name))
            self.sheen_color, self.sheen_roughness = list(properties["sheen_color"]), properties["sheen_roughness"]
            self.albedos = compute_albedo_table(self.sheen_roughness)
            kinds = mi.BSDFFlags.GlossyReflection | mi.BSDFFlags.DeltaReflection | mi.BSDFFlags.Anisotropic
            self.m_flags = kinds | mi.BSDFFlags.FrontSide | mi.BSDFFlags.BackSide
            self.m_components = [self.m_flags]

        def sample(self, _: Any, hit: Any, choice: Any, point: Any, active: Any) -> tuple[Any, Any]:
            return Lobes(self, hit, active).sample(choice, point)

        def eval_pdf(self, _: Any, hit: Any, light: Any, active: Any) -> tuple[Any, Any]:
            lobes = Lobes(self, hit, active)
            return lobes.evaluate_with_pdf(lobes.frame.to_local(light * lobes.side))

    mi.register_bsdf("gltf", GltfMaterial)
