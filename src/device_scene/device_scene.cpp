#include "device_scene/device_scene.h"

#include <utility>

namespace clview::detail {
namespace {

template <typename T>
Buffer<T> upload_vector(Context& context, const std::string& owner, const std::vector<T>& values) {
    return {context, owner, std::span{values}};
}

void upload_geometry(Context& context, const PackedGeometry& geometry, DeviceScene& scene) {
    std::visit(
        [&](const auto& bvh) {
            scene.nodes = Buffer<std::byte>{upload_vector(context, "BVH", bvh.nodes)};
            scene.leaves = Buffer<std::byte>{upload_vector(context, "BVH", bvh.leaves)};
        },
        geometry.bvh);
    scene.triangles = upload_vector(context, "mesh", geometry.mesh.triangles);
    scene.vertices = upload_vector(context, "mesh", geometry.mesh.vertices);
    scene.uvs = upload_vector(context, "mesh", geometry.mesh.uvs);
    scene.extras = upload_vector(context, "mesh", geometry.mesh.extras);
    scene.origin = geometry.mesh.origin;
    scene.radius = geometry.mesh.radius;
}

Buffer<glm::u8vec4> upload_images(Context& context, const std::vector<std::shared_ptr<const ByteImage>>& images) {
    size_t count = 0;
    for (const auto& image : images) count += image->pixels.size();
    Buffer<glm::u8vec4> texels{context, "textures", count};
    count = 0;
    for (const auto& image : images) {
        texels.write(image->pixels, count);
        count += image->pixels.size();
    }
    return texels;
}

Buffer<std::byte> upload_bake_map(Context& context, const BakeMap& map) {
    const size_t texel_bytes = map.triangles.pixels.size() * sizeof(u32);
    Buffer<std::byte> buffer{context, "bake", sizeof map.setup + texel_bytes};
    buffer.write_bytes(&map.setup, sizeof map.setup, 0);
    buffer.write_bytes(map.triangles.pixels.data(), texel_bytes, sizeof map.setup);
    return buffer;
}

const char* get_feature_macro(KernelFeature feature) {
    switch (feature) {
        case KernelFeature::alpha: return "HAS_ALPHA";
        case KernelFeature::textures: return "HAS_TEXTURES";
        case KernelFeature::vertex_extras: return "HAS_VERTEX_EXTRAS";
        case KernelFeature::normal_maps: return "HAS_NORMAL_MAPS";
        case KernelFeature::uv_tangents: return "HAS_UV_TANGENTS";
        case KernelFeature::specular: return "HAS_SPECULAR";
        case KernelFeature::transmission: return "HAS_TRANSMISSION";
        case KernelFeature::thin_glass: return "HAS_THIN_GLASS";
        case KernelFeature::specular_tint: return "HAS_SPECULAR_TINT";
        case KernelFeature::coat: return "HAS_COAT";
        case KernelFeature::sheen: return "HAS_SHEEN";
        case KernelFeature::anisotropy: return "HAS_ANISOTROPY";
        case KernelFeature::thin_film: return "HAS_THIN_FILM";
        case KernelFeature::bake: return "BAKE";
    }
    std::unreachable();
}

}  // namespace

DeviceScene upload_scene(Context& context, const PackedScene& scene, const DeviceScene* previous) {
    DeviceScene device = previous != nullptr ? *previous : DeviceScene{};
    if (device.geometry.lock() != scene.geometry) upload_geometry(context, *scene.geometry, device);
    if (device.images != scene.materials.images) device.texels = upload_images(context, scene.materials.images);
    device.geometry = scene.geometry;
    device.images = scene.materials.images;
    device.materials = upload_vector(context, "materials", scene.materials.materials);
    device.emitters = upload_vector(context, "lights", scene.emitters.emitters);
    device.emitter_starts = {context, "lights", std::span<const u32>{scene.emitters.starts}};
    device.emitter_of_triangle = upload_vector(context, "lights", scene.emitters.emitter_of_triangle);
    device.bake = scene.bake ? upload_bake_map(context, *scene.bake) : Buffer<std::byte>{};
    device.brightness = scene.emitters.brightness;
    return device;
}

DeviceEnvironment upload_environment(Context& context, const PackedEnvironment& environment) {
    return {
        .environment_texels = upload_vector(context, "environment", environment.map.pixels),
        .environment_patch_of_texel = upload_vector(context, "environment", environment.patch_of_texel.pixels),
        .environment_tables = {context, "environment", std::span<const EnvironmentTables>{environment.tables.get(), 1}},
        .size = environment.map.size,
        .grid_size = environment.patch_of_texel.size,
        .brightness = environment.brightness};
}

ProgramRequest make_scene_program_request(std::string name, SourceFile source, const DeviceTraits& traits,
                                          const KernelFeatures& features) {
    ProgramRequest request{.name = std::move(name), .source = std::move(source), .options = "-cl-denorms-are-zero"};
    request.defines["SIMD_BVH"] = traits.bvh_layout == BvhLayout::simd ? "1" : "0";
    request.defines["PACKET_SIZE"] = std::to_string(traits.packet_size);
    for (size_t i = 0; i < kernel_feature_count; ++i) {
        const auto feature = static_cast<KernelFeature>(i);
        request.defines[get_feature_macro(feature)] = features.has(feature) ? "1" : "0";
    }
    return request;
}

void set_scene_arguments(cl::Kernel& kernel, cl_uint first_index, const SceneArguments& arguments) {
    const auto set_argument = [&]<typename T>(const T& value) {
        if constexpr (std::derived_from<T, RawBuffer>)
            check_status(kernel.setArg(first_index++, value.get_handle()), "set a kernel's scene arguments");
        else
            check_status(kernel.setArg(first_index++, value), "set a kernel's scene arguments");
    };
    std::apply([&](const auto&... values) { (set_argument(values), ...); }, arguments.get_values());
}

void write_user_values(const Buffer<ShadingTables>& tables, const UserValues& values) {
    tables.write_bytes(&values, sizeof values, offsetof(ShadingTables, user));
}

Buffer<ShadingTables> make_shading_tables(Context& context, const Program& program) {
    Buffer<ShadingTables> tables{context, "materials", 1};
    Kernel<Buffer<ShadingTables>> fill{context, program, "fill_shading_tables", "set-up"};
    fill.launch(cl::NDRange{size_t{1} * COARSE_TABLE_CELLS}, tables);
    return tables;
}

}  // namespace clview::detail
