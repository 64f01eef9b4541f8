// Traverses the nodes of a glTF scene, and collects their meshes, skins, cameras and lights in a Rig.
#include <atomic>

#include <tbb/parallel_for.h>

#include "io/limits.h"
#include "io/model/film_1_differences.h"
#include "io/model/gltf/document.h"

namespace clview::detail::gltf {
namespace {

std::vector<std::string> get_entry_names(const Json& entries, std::string_view kind) {
    std::vector<std::string> names;
    for (const Json& entry : entries) names.push_back(entry.value("name", fmt::format("{} {}", kind, names.size())));
    return names;
}

glm::dquat to_unit_quaternion(glm::dvec4 xyzw) { return glm::normalize(glm::dquat{xyzw.w, xyzw.x, xyzw.y, xyzw.z}); }

// Negative if the primitive has tangents or the material needs none.
int choose_tangent_uv_set(const Json& primitive, const Material& material) {
    if (get_member(primitive, "attributes").contains("TANGENT") || material.unlit) return -1;
    if (material.normal_map) return material.normal_map.uv_set;
    if (material.anisotropy > 0) return material.anisotropy_map ? material.anisotropy_map.uv_set : 0;
    return material.clearcoat_normal_map ? material.clearcoat_normal_map.uv_set : -1;
}

class RigBuilder {
public:
    RigBuilder(const Document& document, LoadContext& context)
        : document_{document}, context_{context}, nodes_{get_member(document.json, "nodes")} {}

    Rig build_rig() && {
        Model& model = context_.model;
        model.scenes = get_entry_names(get_member(document_.json, "scenes"), "scene");
        model.variants =
            get_entry_names(get_member(get_extension(document_.json, "KHR_materials_variants"), "variants"), "variant");
        variant_ = find_choice(model.variants, context_.options.variant);
        read_nodes();
        for (const Json& skin : get_member(document_.json, "skins")) read_skin(skin);

        std::vector<bool> is_in_scene(nodes_.size(), model.scenes.empty());
        if (!model.scenes.empty()) {
            const size_t scene =
                find_choice(model.scenes, context_.options.scene).value_or(document_.json.value("scene", 0));
            for (const Json& root : get_member(document_.get_entry("scenes", scene), "nodes"))
                is_in_scene[read_node_index(root)] = true;
        }
        for (const u32 node : rig_.order)
            if (const int parent = rig_.nodes[node].parent; parent >= 0 && is_in_scene[parent])
                is_in_scene[node] = true;
        u64 instances = 0;
        for (u32 node = 0; node < is_in_scene.size(); ++node)
            if (is_in_scene[node]) instances += count_instances(nodes_.at(node));
        check_limit(instances, max_instances, "instance count");
        rig_.instances.reserve(instances);
        for (u32 node = 0; node < is_in_scene.size(); ++node)
            if (is_in_scene[node]) attach_node_contents(node, nodes_.at(node));

        rig_.meshes.resize(primitives_.size());
        std::atomic<size_t> completed_count = 0;
        tbb::parallel_for(size_t{0}, primitives_.size(), [&](size_t i) {
            rig_.meshes[i] = read_primitive(document_, primitives_[i], context_);
            context_.report_geometry_progress(static_cast<double>(++completed_count) /
                                              static_cast<double>(primitives_.size()));
        });
        check_triangle_count(rig_);
        std::vector<bool> has_normals;
        has_normals.reserve(primitives_.size());
        for (size_t i = 0; i < primitives_.size(); ++i) {
            has_normals.push_back(get_member(*primitives_[i].source, "attributes").contains("NORMAL"));
            if (primitives_[i].tangent_uv_set >= 0 && !rig_.meshes[i].rest->tangents.empty())
                add_film_1_difference(model, "generated tangents");
        }
        assign_stroke_materials(rig_, has_normals, model);
        rig_.animations = read_animations(document_, context_);
        return std::move(rig_);
    }

private:
    [[nodiscard]] u32 read_node_index(const Json& index) const { return read_index(index, nodes_.size(), "nodes"); }

    void read_nodes() {
        rig_.nodes.resize(nodes_.size());
        for (size_t i = 0; i < nodes_.size(); ++i) {
            const Json& source = nodes_.at(i);
            RigNode& node = rig_.nodes[i];
            node.translation = read_vector(source, "translation", glm::dvec3{0});
            node.rotation = to_unit_quaternion(read_vector(source, "rotation", glm::dvec4{0, 0, 0, 1}));
            node.scale = read_vector(source, "scale", glm::dvec3{1});
            node.is_visible = get_extension(source, "KHR_node_visibility").value("visible", true);
            if (source.contains("matrix")) {
                glm::dmat4& matrix = node.matrix.emplace();
                for (int k = 0; k < 16; ++k) matrix[k / 4][k % 4] = source["matrix"].at(k);
            }
            const Json& weighted = source.contains("weights") || !source.contains("mesh")
                                       ? source
                                       : document_.get_entry("meshes", source["mesh"]);
            node.morph_weights = weighted.value("weights", std::vector<float>{});
            for (const Json& child : get_member(source, "children"))
                if (std::exchange(rig_.nodes[read_node_index(child)].parent, static_cast<int>(i)) >= 0)
                    throw Error{fmt::format(
                        "field 'nodes[{}].children' contains {}, which already has a parent; expected a tree.", i,
                        read_node_index(child))};
        }
        for (u32 i = 0; i < rig_.nodes.size(); ++i)
            if (rig_.nodes[i].parent < 0) rig_.order.push_back(i);
        for (size_t i = 0; i < rig_.order.size(); ++i)
            for (const Json& child : get_member(nodes_[rig_.order[i]], "children"))
                rig_.order.push_back(read_node_index(child));
        if (rig_.order.size() < rig_.nodes.size())
            throw Error{fmt::format("field 'children' forms a cycle: {} of {} nodes have no root; expected a tree.",
                                    rig_.nodes.size() - rig_.order.size(), rig_.nodes.size())};
    }

    void read_skin(const Json& source) {
        Skin& skin = rig_.skins.emplace_back();
        for (const Json& joint : get_member(source, "joints")) skin.joints.push_back(read_node_index(joint));
        if (source.contains("inverseBindMatrices"))
            for (const glm::mat4& matrix :
                 document_.get_accessor(source["inverseBindMatrices"]).read_elements<glm::mat4>(0, skin.joints.size()))
                skin.joint_from_mesh.emplace_back(matrix);
        skin.joint_from_mesh.resize(skin.joints.size(), glm::dmat4{1});
    }

    void attach_node_contents(u32 node, const Json& source) {
        if (source.contains("mesh")) attach_mesh(node, source);
        if (source.contains("camera")) attach_camera(node, source);
        if (const Json& light_reference = get_extension(source, "KHR_lights_punctual"); !light_reference.empty()) {
            const Json& lights = get_member(get_extension(document_.json, "KHR_lights_punctual"), "lights");
            attach_light(node, lights.at(read_index(light_reference.at("light"), lights.size(), "lights")));
        }
    }

    void attach_mesh(u32 node, const Json& source) {
        const Json& mesh = document_.get_entry("meshes", source["mesh"]);
        RigInstance instance{.name = source.value("name", mesh.value("name", fmt::format("node {}", node))),
                             .node = node};
        if (source.contains("skin"))
            instance.skin = static_cast<int>(read_index(source["skin"], rig_.skins.size(), "skins"));
        const std::vector<glm::dmat4> instance_transforms = read_instance_transforms(source);
        for (const Json& primitive : get_member(mesh, "primitives")) {
            const auto [material, uv_sets] = get_material(primitive);
            instance.material = material;
            instance.mesh = get_mesh_index(
                {&primitive, uv_sets, choose_tangent_uv_set(primitive, context_.model.scene.materials[material])});
            for (const glm::dmat4& transform : instance_transforms)
                rig_.instances.emplace_back(instance).node_from_object = transform;
        }
    }

    static const Json& get_instancing_attributes(const Json& node) {
        return get_member(get_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    }

    [[nodiscard]] size_t count_gpu_instances(const Json& node) const {
        const Json& attributes = get_instancing_attributes(node);
        return attributes.empty() ? 1 : document_.get_accessor(attributes.front()).count;
    }

    [[nodiscard]] u64 count_instances(const Json& node) const {
        if (!node.contains("mesh")) return 0;
        return count_gpu_instances(node) *
               std::max<size_t>(get_member(document_.get_entry("meshes", node["mesh"]), "primitives").size(), 1);
    }

    [[nodiscard]] std::vector<glm::dmat4> read_instance_transforms(const Json& node) const {
        const Json& attributes = get_instancing_attributes(node);
        const size_t count = count_gpu_instances(node);
        const auto read_attribute = [&]<typename Element>(const char* name, Element fallback) {
            return attributes.contains(name) ? document_.get_accessor(attributes[name]).read_elements<Element>(0, count)
                                             : std::vector<Element>(count, fallback);
        };
        const auto translations = read_attribute("TRANSLATION", glm::vec3{0});
        const auto rotations = read_attribute("ROTATION", glm::vec4{0, 0, 0, 1});
        const auto scales = read_attribute("SCALE", glm::vec3{1});
        std::vector<glm::dmat4> transforms;
        transforms.reserve(count);
        for (size_t i = 0; i < count; ++i)
            transforms.push_back(compose_transform(translations[i], to_unit_quaternion(rotations[i]), scales[i]));
        return transforms;
    }

    std::pair<u32, UvSets> get_material(const Json& primitive) {
        int index = primitive.value("material", -1);
        for (const Json& mapping : get_member(get_extension(primitive, "KHR_materials_variants"), "mappings"))
            for (const Json& variant : get_member(mapping, "variants"))
                if (variant_ == variant.get<size_t>()) index = mapping.at("material");
        const auto [entry, is_new] = materials_.try_emplace(index);
        if (is_new) entry->second = add_gltf_material(document_, index < 0 ? Json{} : Json(index), context_);
        return entry->second;
    }

    // Primitives that differ only in their material share a mesh.
    u32 get_mesh_index(const PrimitiveRequest& request) {
        const Json& primitive = *request.source;
        std::string key = fmt::format("{} {} {} {} {}", primitive.value("indices", -1), primitive.value("mode", -1),
                                      request.uv_sets[0], request.uv_sets[1], request.tangent_uv_set);
        const auto add_to_key = [&](const Json& attributes) {
            key += ';';
            for (const auto& [name, accessor] : attributes.items())
                key += fmt::format("{}={} ", name, accessor.get<int>());
        };
        key += fmt::format(" {}", get_extension(primitive, "KHR_draco_mesh_compression").value("bufferView", -1));
        add_to_key(get_member(primitive, "attributes"));
        for (const Json& target : get_member(primitive, "targets")) add_to_key(target);
        const auto [entry, is_new] = meshes_.try_emplace(key, static_cast<u32>(primitives_.size()));
        if (is_new) primitives_.push_back(request);
        return entry->second;
    }

    void attach_camera(u32 node, const Json& owner) {
        const Json& source = document_.get_entry("cameras", owner["camera"]);
        const Json& projection = get_member(source, source.contains("orthographic") ? "orthographic" : "perspective");
        const Json& extras = get_clview_extras(source);
        rig_.cameras.push_back(
            {.name = owner.value("name", source.value("name", fmt::format("camera {}", rig_.cameras.size()))),
             .node = node,
             .fov_y_degrees =
                 std::clamp(glm::degrees(get_member(source, "perspective").value("yfov", 0.7f)), 0.01f, 179.0f),
             .orthographic_half_height = std::abs(get_member(source, "orthographic").value("ymag", 0.0)),
             .near_distance = std::max(extras.value("znear", projection.value("znear", 0.0)), 0.0)});
        if (extras.contains("target")) rig_.cameras.back().target = read_vector(extras, "target", glm::dvec3{0});
    }

    void attach_light(u32 node, const Json& source) {
        const std::string type = source.at("type");
        using Kind = PunctualLight::Kind;
        PunctualLight light{.kind = type == "directional" ? Kind::directional
                                    : type == "spot"      ? Kind::spot
                                                          : Kind::point};
        light.intensity = read_vector(source, "color", glm::vec3{1}) * source.value("intensity", 1.0f);
        light.inner_cone_radians = get_member(source, "spot").value("innerConeAngle", light.inner_cone_radians);
        light.outer_cone_radians = get_member(source, "spot").value("outerConeAngle", light.outer_cone_radians);
        if (light.kind != Kind::directional) light.range = std::max(source.value("range", 0.0f), 0.0f);
        rig_.lights.push_back({node, light});
    }

    const Document& document_;
    LoadContext& context_;
    const Json& nodes_;
    Rig rig_;
    std::optional<size_t> variant_;
    std::map<int, std::pair<u32, UvSets>> materials_;
    std::map<std::string, u32> meshes_;
    std::vector<PrimitiveRequest> primitives_;
};

}  // namespace
}  // namespace clview::detail::gltf

namespace clview::detail {

void read_gltf(LoadContext& context) { parse_gltf(read_file(context.path), context); }

void parse_gltf(std::string_view bytes, LoadContext& context) {
    try {
        const gltf::Document document{bytes, context};
        context.finish_with_rig(gltf::RigBuilder{document, context}.build_rig());
    } catch (const gltf::Json::exception& error) {
        const std::string_view message = error.what();  // "[json.exception.KIND] cause"
        throw Error{fmt::format("invalid glTF JSON: {}.", message.substr(message.find(' ') + 1, 200))};
    }
}

}  // namespace clview::detail
