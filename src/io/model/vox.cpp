// Greedy meshing of voxels: one mesh for each model and palette entry, with adjacent faces merged into rectangles.
#include <tbb/parallel_for.h>

#include "core/color.h"
#include "io/limits.h"
#include "io/model/load_context.h"
#include "io/model/vox_file.h"
#include "io/scanner.h"

namespace clview::detail {
namespace {

Material make_vox_material(size_t index, glm::u8vec4 color, VoxProperties properties) {
    const auto get_number = [&](const char* key, float value) {
        Scanner{properties[key]}.read_number(value);
        return value;
    };
    const std::string type = properties["_type"];
    const bool blend = type == "_blend";
    const float weight = get_number("_weight", 0);  // older files store the main parameter of any type here
    Material material{
        .name = fmt::format("colour {}", index), .base_color = linear_from_srgb_texel(color), .specular = 0};
    if (type == "_emit")
        material.emission =
            material.base_color * get_number("_emit", weight) * 2.0f * std::pow(3.0f, get_number("_flux", 0));
    if (type == "_metal" || blend) material.metallic = get_number("_metal", blend ? 0 : weight);
    if (type == "_glass" || blend)
        material.transmission = get_number("_trans", get_number("_alpha", blend ? 0 : weight));
    if (type == "_metal" || type == "_glass" || blend) {
        material.specular = 1;
        material.roughness = get_number("_rough", 0.1f);
        material.ior = 1 + get_number("_ior", 0.3f);
        material.solid = material.transmission > 0;
    }
    return material;
}

class VoxMesher {
public:
    VoxMesher(const VoxModel& model, const std::array<bool, 256>& transparent) : transparent_{transparent} {
        glm::ivec3 high{0};
        for (const glm::u8vec4 voxel : model.voxels) {
            low_ = glm::min(low_, glm::ivec3{voxel});
            high = glm::max(high, glm::ivec3{voxel});
        }
        size_ = glm::max(high - low_ + 1, 0);
        strides_ = {1, size_.x + 2, (size_.x + 2) * (size_.y + 2)};  // with an empty border
        grid_.resize(static_cast<size_t>(strides_.z) * (size_.z + 2));
        for (const glm::u8vec4 voxel : model.voxels) grid_[get_cell_index(glm::ivec3{voxel} - low_)] = voxel.w;
    }

    std::map<u8, Mesh> build_meshes() && {
        for (int axis = 0; axis < 3; ++axis)
            for (int layer = 0; layer < size_[axis]; ++layer)
                for (const int side : {-1, 1}) add_layer(axis, layer, side);
        return std::move(meshes_);
    }

private:
    [[nodiscard]] int get_cell_index(glm::ivec3 position) const {
        return position.x + 1 + (position.y + 1) * strides_.y + (position.z + 1) * strides_.z;
    }

    void add_layer(int axis, int layer, int side) {
        const int u_axis = (axis + 1) % 3;
        const int v_axis = (axis + 2) % 3;
        const auto make_position = [&](int u, int v) {
            glm::ivec3 position{layer};
            position[u_axis] = u;
            position[v_axis] = v;
            return position;
        };
        const int width = size_[u_axis];
        const int height = size_[v_axis];
        Image<u8> faces{{width, height}};
        for (int v = 0; v < height; ++v) {
            for (int u = 0, cell_index = get_cell_index(make_position(0, v)); u < width;
                 ++u, cell_index += strides_[u_axis]) {
                const u8 neighbor = grid_[cell_index + side * strides_[axis]];
                if (neighbor == 0 || (transparent_[neighbor] && !transparent_[grid_[cell_index]]))
                    faces.at(u, v) = grid_[cell_index];
            }
        }
        for (int v = 0; v < height; ++v) {
            for (int u = 0; u < width; ++u) {
                const u8 color = faces.at(u, v);
                if (color == 0) continue;
                const glm::ivec2 end = extract_rectangle(faces, u, v);
                Mesh& mesh = meshes_[color];
                const auto first = static_cast<u32>(mesh.positions.size());
                for (glm::ivec3 vertex : {make_position(u, v), make_position(end.x, v), make_position(end.x, end.y),
                                          make_position(u, end.y)}) {
                    vertex[axis] += side > 0 ? 1 : 0;
                    mesh.positions.emplace_back(vertex + low_);
                }
                mesh.triangles.push_back(first + glm::uvec3{0, 2 - side, 2});
                mesh.triangles.push_back(first + glm::uvec3{0, 2, 2 + side});
            }
        }
    }

    // Grows a rectangle of one colour along u and then v, clears it, and returns its exclusive end.
    static glm::ivec2 extract_rectangle(Image<u8>& faces, int u, int v) {
        const u8 color = faces.at(u, v);
        glm::ivec2 end{u, v};
        while (end.x < faces.size.width && faces.at(end.x, v) == color) ++end.x;
        const int length = end.x - u;
        for (; end.y < faces.size.height &&
               std::count(&faces.at(u, end.y), &faces.at(u, end.y) + length, color) == length;
             ++end.y)
            std::fill_n(&faces.at(u, end.y), length, 0);
        return end;
    }

    const std::array<bool, 256>& transparent_;
    glm::ivec3 low_{255};
    glm::ivec3 size_{0};
    glm::ivec3 strides_{0};
    std::vector<u8> grid_;
    std::map<u8, Mesh> meshes_;
};

}  // namespace

void read_vox(LoadContext& context) {
    const VoxFile file = parse_vox(read_file(context.path));
    if (file.is_animated) context.add_warning("Only the first frame of the voxel animation is shown.");
    std::array<Material, 256> materials;
    std::array<bool, 256> transparent{};
    for (size_t i = 1; i < 256; ++i) {
        materials[i] = make_vox_material(i, file.palette[i], file.materials[i]);
        transparent[i] = materials[i].transmission > 0;
    }
    std::vector<std::map<u8, Mesh>> meshes(file.models.size());
    tbb::parallel_for(size_t{0}, meshes.size(), [&](size_t i) {
        context.report_geometry_progress(static_cast<double>(i) / static_cast<double>(meshes.size()));
        meshes[i] = VoxMesher{file.models[i], transparent}.build_meshes();
    });

    Scene& scene = context.model.scene;
    std::map<u8, u32> material_indices;
    std::map<std::pair<u32, u8>, u32> mesh_indices;
    for (const VoxInstance& instance : file.instances) {
        for (auto& [color, mesh] : meshes[instance.model]) {
            if (material_indices.try_emplace(color, scene.materials.size()).second) {
                scene.materials.push_back(materials[color]);
                if (const auto type = file.materials[color].find("_type");
                    type != file.materials[color].end() && type->second == "_media")
                    context.add_warning("The material type _media is not supported; its voxels are opaque.");
            }
            const auto [index, is_new] = mesh_indices.try_emplace({instance.model, color}, scene.meshes.size());
            if (is_new) scene.meshes.push_back(std::make_shared<const Mesh>(std::move(mesh)));
            scene.instances.push_back({instance.name.empty() ? fmt::format("model {}", instance.model) : instance.name,
                                       index->second, material_indices[color], instance.world_from_model});
        }
        check_limit(scene.instances.size(), max_instances, "minimum instance count");
    }
}

}  // namespace clview::detail
