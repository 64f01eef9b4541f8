#include "compute/device.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include <fmt/core.h>

#include "compute/opencl.h"
#include "core/error.h"
#include "core/text.h"

namespace clview::detail {
namespace {

const std::vector<cl::Device>& get_device_handles() {
    // Never destroyed: at exit a driver may be unloaded before static destructors run.
    static const auto* const handles = [] {
        configure_drivers();
        auto* all_devices = new std::vector<cl::Device>;
        std::vector<cl::Platform> platforms;
        cl::Platform::get(&platforms);
        for (const cl::Platform& platform : platforms) {
            std::vector<cl::Device> devices;
            // errors are ignored, so that a broken platform does not hide others
            platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
            all_devices->insert(all_devices->end(), devices.begin(), devices.end());
        }
        return all_devices;
    }();
    return *handles;
}

DeviceType query_device_type(const cl::Device& device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
    return (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu : DeviceType::other;
}

DeviceInfo query_device(const cl::Device& device, int index) {
    const cl::Platform platform{device.getInfo<CL_DEVICE_PLATFORM>()};
    const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
    const std::vector<std::string_view> names = split_text(extensions, " ");
    DeviceInfo info{
        .index = index,
        .type = query_device_type(device),
        .name = std::string{trim_whitespace(device.getInfo<CL_DEVICE_NAME>())},
        .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
        .version = std::string{trim_whitespace(device.getInfo<CL_DEVICE_VERSION>())},
        .language_version = std::string{trim_whitespace(device.getInfo<CL_DEVICE_OPENCL_C_VERSION>())},
        .driver_version = device.getInfo<CL_DRIVER_VERSION>(),
        .platform = platform.getInfo<CL_PLATFORM_NAME>(),
        .platform_version = platform.getInfo<CL_PLATFORM_VERSION>(),
        .extensions = {names.begin(), names.end()},
        .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
        .clock_megahertz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(),
        .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
        .max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
        .local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
        .max_constant_bytes = device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>(),
        .slice_alignment_bytes = device.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8,
        .max_group_size = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
        .has_double = std::ranges::contains(names, "cl_khr_fp64") && device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
    };
    info.traits = compute_device_traits(info);
    std::vector<size_t> dimensions = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    dimensions.resize(info.max_group_dimensions.size(), 1);
    std::ranges::copy(dimensions, info.max_group_dimensions.begin());
    if (device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != 0)
        info.max_image_size = {static_cast<int>(device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>()),
                               static_cast<int>(device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>())};
    return info;
}

bool make_writable_directory(const fs::path& directory) {
    std::error_code ignored;
    fs::create_directories(directory, ignored);
    constexpr u64 min_free_bytes = 64U << 20U;
    return fs::is_directory(directory, ignored) && access(directory.c_str(), W_OK | X_OK) == 0 &&
           fs::space(directory, ignored).available >= min_free_bytes;
}

// PoCL lists no device if its cache directory is not writable, and builds fail if that is full.
void ensure_pocl_cache() {
    const char* configured = std::getenv("POCL_CACHE_DIR");
    if (make_writable_directory(configured != nullptr ? fs::path{configured}
                                                      : get_cache_directory().parent_path() / "pocl/kcache"))
        return;
    static std::string temporary = (fs::temp_directory_path() / "clview-pocl-XXXXXX").string();
    if (mkdtemp(temporary.data()) == nullptr) return;
    setenv("POCL_CACHE_DIR", temporary.c_str(), 1);
    const auto remove_temporary = [] {
        std::error_code ignored;
        fs::remove_all(temporary, ignored);
    };
    std::atexit(remove_temporary);
    std::at_quick_exit(remove_temporary);
}

}  // namespace

std::string DeviceInfo::get_identity() const {
    return fmt::format("{}; {}; {}; {}; {}", platform, platform_version, name, version, driver_version);
}

std::string_view to_string(DeviceType type) {
    if (type == DeviceType::other) return "other";
    return type == DeviceType::cpu ? "cpu" : "gpu";
}

const std::vector<DeviceInfo>& list_devices() {
    static const std::vector<DeviceInfo> devices = [] {
        std::vector<DeviceInfo> found;
        for (const cl::Device& device : get_device_handles())
            found.push_back(query_device(device, static_cast<int>(found.size())));
        return found;
    }();
    if (devices.empty())
        throw Error{"No OpenCL device was found.",
                    Hint{"Install a driver. On Debian and Ubuntu: pocl-opencl-icd for any CPU, intel-opencl-icd for an "
                         "Intel GPU, nvidia-opencl-icd for an NVIDIA GPU. An AMD GPU needs ROCm, or mesa-opencl-icd "
                         "from 23.1 on with RUSTICL_ENABLE=radeonsi."}};
    return devices;
}

cl::Device get_device_handle(const DeviceInfo& device) { return get_device_handles().at(device.index); }

fs::path get_cache_directory() { return get_user_directory("XDG_CACHE_HOME", ".cache"); }

void configure_drivers() {
    static std::once_flag once;
    std::call_once(once, [] {
        // Otherwise PoCL compiles each kernel again for every new launch shape, stalling the whole process.
        setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
        ensure_pocl_cache();
    });
}

}  // namespace clview::detail
