// Scenes and environments in device memory. Copies share that memory.
#pragma once

#include "compute/kernel.h"
#include "device_scene/packed_environment.h"
#include "device_scene/packed_scene.h"
#include "shared/scene_buffers.h"
#include "shared/trace_frame.h"

namespace clview::detail {

#define CLVIEW_DECLARE_BUFFER(DeviceType, HostType, name) Buffer<HostType> name;
#define CLVIEW_SKIP_BUFFER(DeviceType, HostType, name)

struct DeviceScene {
    SCENE_BUFFERS_BY_OWNER(CLVIEW_DECLARE_BUFFER, CLVIEW_SKIP_BUFFER, CLVIEW_SKIP_BUFFER)

    glm::dvec3 origin{0};
    float radius = 0;
    std::array<float, EMITTER_CLUSTERS> brightness{};

    // The host data that was uploaded, to detect what can be reused.
    std::weak_ptr<const PackedGeometry> geometry;
    std::vector<std::shared_ptr<const ByteImage>> images;
};

// Reuses the geometry and texture buffers of `previous` if their contents are unchanged.
DeviceScene upload_scene(Context& context, const PackedScene& scene, const DeviceScene* previous = nullptr);

struct DeviceEnvironment {
    SCENE_BUFFERS_BY_OWNER(CLVIEW_SKIP_BUFFER, CLVIEW_SKIP_BUFFER, CLVIEW_DECLARE_BUFFER)

    Size size;
    Size grid_size;
    std::array<float, ENVIRONMENT_CLUSTERS> brightness{};
};

#undef CLVIEW_DECLARE_BUFFER
#undef CLVIEW_SKIP_BUFFER

DeviceEnvironment upload_environment(Context& context, const PackedEnvironment& environment);

// Sets the defines and options that a program needs to include kernels/geometry/scene.h.
ProgramRequest make_scene_program_request(std::string name, SourceFile source, const DeviceTraits& traits,
                                          const KernelFeatures& features);

// The values of SCENE_PARAMETERS in kernels/geometry/scene.h.
struct SceneArguments {
    const DeviceScene& scene;
    const DeviceEnvironment& environment;
    const Buffer<ShadingTables>& tables;
    TraceFrame frame;

    [[nodiscard]] auto get_values() const {
#define CLVIEW_FROM_SCENE(DeviceType, HostType, name) scene.name,
#define CLVIEW_FROM_THIS(DeviceType, HostType, name) this->name,
#define CLVIEW_FROM_ENVIRONMENT(DeviceType, HostType, name) environment.name,
        return std::tie(SCENE_BUFFERS_BY_OWNER(CLVIEW_FROM_SCENE, CLVIEW_FROM_THIS, CLVIEW_FROM_ENVIRONMENT) frame);
#undef CLVIEW_FROM_SCENE
#undef CLVIEW_FROM_THIS
#undef CLVIEW_FROM_ENVIRONMENT
    }
};

// Sets the scene arguments of a user kernel, starting at argument `first_index`.
void set_scene_arguments(cl::Kernel& kernel, cl_uint first_index, const SceneArguments& arguments);

// A kernel whose parameters are SCENE_PARAMETERS and then `Args`.
template <typename... Args>
class SceneKernel {
public:
    SceneKernel() = default;
    SceneKernel(Context& context, const Program& program, const std::string& name, std::string timer_label)
        : kernel_{context, program, name, std::move(timer_label)} {}

    [[nodiscard]] size_t get_max_group_size() const { return kernel_.get_max_group_size(); }

    cl::Event launch(size_t item_count, size_t group_size, const SceneArguments& arguments, const Args&... args) {
        const cl::NDRange local_range{std::min(group_size, get_max_group_size())};
        return std::apply(
            [&](const auto&... scene) {
                return kernel_.launch_groups(cl::NDRange{item_count}, local_range, scene..., args...);
            },
            arguments.get_values());
    }

private:
#define CLVIEW_BUFFER_TYPE(DeviceType, HostType, name) Buffer<HostType>,
    Kernel<SCENE_BUFFERS(CLVIEW_BUFFER_TYPE) TraceFrame, Args...> kernel_;
#undef CLVIEW_BUFFER_TYPE
};

// `program` includes kernels/shading/tables.cl.
Buffer<ShadingTables> make_shading_tables(Context& context, const Program& program);

// Blocks until the write has finished.
void write_user_values(const Buffer<ShadingTables>& tables, const UserValues& values);

}  // namespace clview::detail
