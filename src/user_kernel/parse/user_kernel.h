// A compiled user kernel file: its passes, resources and argument bindings. docs/kernels.md specifies the conventions.
#pragma once

#include <array>
#include <memory>

#include "compute/context.h"
#include "io/array_file.h"
#include "io/video/pixel_format.h"
#include "params/values.h"

namespace clview::detail {

// Set by --entry, -D, -I, --build-options, --range and --local.
struct UserKernelSettings {
    std::string entry;
    std::string preset;
    std::string build_options;
    std::string global_size;
    std::string local_size;
    bool is_srgb_encoded = false;
};

std::vector<Param> describe_params(UserKernelSettings& settings);

// The parameter buffer.NAME sets the initial contents of the kernel's buffer NAME.
inline constexpr const char* buffer_key_prefix = "buffer.";
inline constexpr ParamFlags buffer_param_flags = ParamFlags::input_specific | ParamFlags::requires_trust;

struct UserKernelRequest {
    SourceFile source;
    Values values;
    size_t input_count = 0;                            // number of input images or streams
    fs::path voxel_file;                               // for an `octree` argument; if empty, a terrain is generated
    std::map<std::string, std::string> scene_defines;  // the macros that clview_model.h requires
    bool bypass_cache = false;
    bool disable_optimization = false;  // shortens the build
    bool describe_only = false;         // allows buffers without data; the result must not be run
};

// One to three lengths, each a number or a parameter key; or "/N" or "*N" to scale the output size, once for both axes
// or once per axis. An empty rule is the output size.
using SizeRule = std::vector<std::string>;

// A buffer or an image2d_t, shared by all arguments with its name.
struct KernelResource {
    std::string name;
    bool is_image = false;
    TypeLayout element;
    std::optional<PixelFormat> format;  // if it can be interpreted as an image
    SizeRule size_rule;
    std::shared_ptr<const ArrayData> initial_data;  // from --buffer; null means zeros
    std::optional<size_t> input_index;              // the input image that it receives
    bool keeps_input_size = false;                  // otherwise the input is scaled to the output size
    bool is_written = false;
    bool is_double_buffered = false;  // a pass writes the next state while reading the current one
};

struct KernelParam {
    OwnedParam param;  // holds the default or the preset's value
    NumberType type;
};

enum class ArgumentRole {
    params,
    resource,
    next_state,
    resource_size,
    local_memory,
    sampler,
    splats,
    watch,
    scene,
    camera,
    width,
    height,
    size,
    time,
    time_step,
    frame,
    sample,
    seed,
    jitter,
    mouse,
    iteration,
    pan,
    zoom,
    tile_origin,
    full_size,
};

struct ParamSlot {
    size_t param_index = 0;
    size_t offset = 0;
};

struct ArgumentBinding {
    std::string name;
    ArgumentRole role = ArgumentRole::params;
    TypeLayout type;
    size_t resource_index = 0;
    std::vector<ParamSlot> slots;  // for ArgumentRole::params; the element count for ArgumentRole::local_memory
    bool by_pointer = false;       // a struct in constant memory
};

struct KernelPass {
    std::string kernel_name;
    std::vector<ArgumentBinding> bindings;
    SizeRule global_size;
    bool is_flat = false;  // 1-D launch with one work item per pixel
    SizeRule local_size;   // empty means automatic
    SizeRule repeat_count{"1"};
    bool runs_once = false;
};

struct UserKernel {
    std::string name;
    UserKernelSettings settings;
    Values build_values;  // the values that affected the build
    Program program;
    std::vector<Diagnostic> warnings;
    std::vector<fs::path> watched_files;

    std::vector<std::string> entries;  // the entry points that can be the last pass
    std::vector<std::string> presets;
    std::vector<KernelParam> params;
    std::vector<KernelResource> resources;
    std::vector<KernelPass> passes;
    std::optional<size_t> output_index;       // index of the output resource
    std::vector<std::string> watch_labels;    // the expression text of each watch() call
    Values defaults;                          // from @set and the preset, such as the camera
    std::array<double, 2> input_scale{1, 1};  // output size divided by input size

    // For a file with `surface` or `sky` functions; see shading_hooks.h.
    bool has_sky = false;
    std::string surface_source;  // appended to the path tracer's program
    std::vector<std::string> surface_keys;

    bool queries_global_range = false;  // calls get_global_size or similar, so a slice must report the full range
    bool uses_work_groups = false;
    bool is_stateful = false;  // a frame may depend on previous frames

    [[nodiscard]] bool has_argument(ArgumentRole role) const;
    [[nodiscard]] size_t get_input_count() const;
    size_t get_resource_index(std::string_view resource) const;  // throws UsageError

    [[nodiscard]] bool produces_images() const { return output_index || has_argument(ArgumentRole::splats); }

    // Whether samples accumulate in a film.
    [[nodiscard]] bool is_progressive() const {
        return has_argument(ArgumentRole::splats) ||
               (output_index && (has_argument(ArgumentRole::sample) || has_argument(ArgumentRole::jitter)));
    }

    // Whether the output changes between frames with constant inputs.
    [[nodiscard]] bool is_animated() const;

    // The kernel's parameters, UserKernelSettings and the buffer.NAME keys, with their default values.
    [[nodiscard]] std::vector<OwnedParam> list_params() const;

    // Whether `values` differ from build_values in a key that affects the build.
    [[nodiscard]] bool needs_rebuild(const Values& values) const;
};

// Validates `values` against `params`. An invalid value, such as one outside an edited @range, is dropped if `lenient`;
// otherwise throws UsageError.
Values filter_valid_values(std::vector<OwnedParam> params, Values values, bool lenient);

// Blocking and thread-safe. Throws BuildError for an invalid source file and UsageError for invalid values.
std::shared_ptr<const UserKernel> build_user_kernel(Context& context, const UserKernelRequest& request);

}  // namespace clview::detail
