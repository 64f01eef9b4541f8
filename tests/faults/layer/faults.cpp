#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <functional>
#include <numeric>

#include "layer.h"

namespace faults {
namespace {

std::atomic<cl_command_queue> lost_queue;
std::atomic<bool> is_stall_released;
char broken_platform_object;
const auto broken_platform = reinterpret_cast<cl_platform_id>(&broken_platform_object);

size_t get_number_variable(const char* name) { return std::strtoul(get_variable(name).c_str(), nullptr, 10); }

bool should_inject(const char* name, std::atomic<size_t>& count) {
    if (++count != get_number_variable(name)) return false;
    append_log("injected");
    return true;
}

cl_int return_info(const void* value, size_t bytes, size_t capacity, void* target, size_t* written) {
    if (written != nullptr) *written = bytes;
    if (target != nullptr && capacity < bytes) return CL_INVALID_VALUE;
    if (target != nullptr) std::memcpy(target, value, bytes);
    return CL_SUCCESS;
}

cl_int get_platforms(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
    if (platforms != nullptr) *platforms++ = broken_platform;
    const cl_int status = driver.clGetPlatformIDs(capacity > 0 ? capacity - 1 : 0, platforms, count);
    if (count != nullptr) ++*count;
    return status;
}

cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                   cl_uint* count) {
    if (platform != broken_platform) return driver.clGetDeviceIDs(platform, type, capacity, devices, count);
    append_log("injected");
    return CL_OUT_OF_HOST_MEMORY;
}

cl_int get_device_info(cl_device_id device, cl_device_info param_name, size_t capacity, void* target, size_t* written) {
    const auto return_value = [&](auto value) { return return_info(&value, sizeof value, capacity, target, written); };
    if (param_name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && get_number_variable("FAULT_BUFFER_MIB") > 0)
        return return_value(cl_ulong{get_number_variable("FAULT_BUFFER_MIB") << 20U});
    if (param_name == CL_DEVICE_MAX_WORK_GROUP_SIZE && get_number_variable("FAULT_GROUP") > 0)
        return return_value(get_number_variable("FAULT_GROUP"));
    if (const size_t dimension = get_number_variable("FAULT_GROUP_SIDE");
        param_name == CL_DEVICE_MAX_WORK_ITEM_SIZES && dimension > 0)
        return return_value(std::array{dimension, dimension, dimension});
    if (param_name == CL_DEVICE_IMAGE_SUPPORT && get_number_variable("FAULT_NO_IMAGES") > 0)
        return return_value(cl_bool{CL_FALSE});
    if (param_name == CL_DEVICE_DOUBLE_FP_CONFIG && get_number_variable("FAULT_NO_DOUBLES") > 0)
        return return_value(cl_device_fp_config{0});
    if (param_name == CL_DEVICE_TYPE && !get_variable("FAULT_GL").empty())
        return return_value(cl_device_type{CL_DEVICE_TYPE_GPU});
    const std::string version = get_variable(param_name == CL_DRIVER_VERSION ? "FAULT_DRIVER" : "FAULT_VERSION");
    if ((param_name == CL_DRIVER_VERSION || param_name == CL_DEVICE_VERSION) && !version.empty())
        return return_info(version.c_str(), version.size() + 1, capacity, target, written);
    return driver.clGetDeviceInfo(device, param_name, capacity, target, written);
}

cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name, size_t capacity,
                      void* target, size_t* written) {
    const size_t limit = get_number_variable("FAULT_GROUP");
    if (param_name == CL_KERNEL_WORK_GROUP_SIZE && limit > 0)
        return return_info(&limit, sizeof limit, capacity, target, written);
    return driver.clGetKernelWorkGroupInfo(kernel, device, param_name, capacity, target, written);
}

cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info param_name, size_t capacity, void* target,
                         size_t* written) {
    if (param_name != CL_KERNEL_ARG_TYPE_NAME)
        return driver.clGetKernelArgInfo(kernel, index, param_name, capacity, target, written);
    std::array<char, 256> type_name{};
    driver.clGetKernelArgInfo(kernel, index, param_name, type_name.size(), type_name.data(), nullptr);
    std::string name = type_name.data();
    std::erase(name, ' ');
    return return_info(name.c_str(), name.size() + 1, capacity, target, written);
}

// The source is passed as one string. Its line numbers are preserved.
cl_program create_program(cl_context context, cl_uint /*count*/, const char** texts, const size_t* /*lengths*/,
                          cl_int* status) {
    const std::string source = std::string{"#undef cl_khr_fp64\n#define double no_doubles_here\n#line 1\n"} + texts[0];
    const char* text = source.c_str();
    return driver.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_mem allocate_or_fail(bool allowed, cl_int* status, const std::function<cl_mem()>& create) {
    static std::atomic<size_t> count;
    if (!should_inject("FAULT_ALLOCATION", count) && allowed) return create();
    if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
    const size_t limit = get_number_variable("FAULT_BUFFER_MIB") << 20U;
    return allocate_or_fail(limit == 0 || bytes <= limit, status,
                            [&] { return driver.clCreateBuffer(context, flags, bytes, host, status); });
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* shape,
                    void* host, cl_int* status) {
    return allocate_or_fail(get_number_variable("FAULT_NO_IMAGES") == 0, status,
                            [&] { return driver.clCreateImage(context, flags, format, shape, host, status); });
}

bool is_on_faulty_device(cl_command_queue queue) {
    if (get_variable("FAULT_DEVICE").empty()) return true;
    std::array<cl_device_id, 1> queue_device{};
    driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof queue_device, queue_device.data(), nullptr);
    std::array<cl_platform_id, 1> platform{};
    driver.clGetDeviceInfo(queue_device[0], CL_DEVICE_PLATFORM, sizeof platform, platform.data(), nullptr);
    std::array<cl_device_id, 8> platform_devices{};
    driver.clGetDeviceIDs(platform[0], CL_DEVICE_TYPE_ALL, platform_devices.size(), platform_devices.data(), nullptr);
    return platform_devices.at(get_number_variable("FAULT_DEVICE")) == queue_device[0];
}

// Blocks a launch of the FAULT_STALL kernel until release_stalled_launches() has been called.
void stall_if_requested(cl_command_queue queue, cl_kernel kernel) {
    const std::string stalled_name = get_variable("FAULT_STALL");
    if (stalled_name.empty() || is_on_faulty_device(queue)) return;
    std::array<char, 256> name{};
    driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    if (stalled_name == name.data()) is_stall_released.wait(false);
}

void release_stalled_launches() {
    is_stall_released = true;
    is_stall_released.notify_all();
}

cl_int launch_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* range, const size_t* group, cl_uint wait_count, const cl_event* wait_list,
                     cl_event* event) {
    static std::atomic<size_t> count;
    if (std::remove(get_variable("FAULT_LOSS").c_str()) == 0) lost_queue = queue;
    if (queue == lost_queue || (is_on_faulty_device(queue) && should_inject("FAULT_LAUNCH", count))) {
        release_stalled_launches();
        return CL_OUT_OF_RESOURCES;
    }
    stall_if_requested(queue, kernel);
    const size_t limit = get_number_variable("FAULT_GROUP");
    if (limit > 0 && group != nullptr &&
        std::accumulate(group, group + dimensions, size_t{1}, std::multiplies{}) > limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    const size_t max_dimension = get_number_variable("FAULT_GROUP_SIDE");
    if (max_dimension > 0 && group != nullptr && *std::max_element(group, group + dimensions) > max_dimension)
        return CL_INVALID_WORK_ITEM_SIZE;
    static std::atomic<size_t> gl_count;
    if (check_gl_arguments(kernel) && should_inject("FAULT_GL_LAUNCH", gl_count)) return CL_OUT_OF_RESOURCES;
    return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, range, group, wait_count, wait_list, event);
}

// Commands queued before the device loss must complete first, as they may write to host memory.
template <auto call, typename... Rest>
cl_int forward_unless_lost(cl_command_queue queue, Rest... rest) {
    if (queue != lost_queue) return (driver.*call)(queue, rest...);
    driver.clFinish(queue);
    return CL_OUT_OF_RESOURCES;
}

cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset, size_t byte_count,
                   void* target, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
    const cl_int status = forward_unless_lost<&cl_icd_dispatch::clEnqueueReadBuffer>(
        queue, buffer, is_blocking, offset, byte_count, target, wait_count, wait_list, event);
    if (byte_count == get_number_variable("FAULT_STALL_READ") && is_on_faulty_device(queue)) release_stalled_launches();
    return status;
}

// The lost queue is leaked, so that no new queue reuses its address.
cl_int release_queue(cl_command_queue queue) {
    return queue == lost_queue ? CL_SUCCESS : driver.clReleaseCommandQueue(queue);
}

}  // namespace
}  // namespace faults

cl_int clGetLayerInfo(cl_layer_info param_name, size_t capacity, void* target, size_t* written) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    return param_name == CL_LAYER_API_VERSION ? faults::return_info(&version, sizeof version, capacity, target, written)
                                              : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* layer_entries,
                   const cl_icd_dispatch** layer_calls) {
    using namespace faults;
    *layer_entries = std::min<cl_uint>(entries, sizeof driver / sizeof(void*));
    std::memcpy(&driver, target, *layer_entries * sizeof(void*));
    static cl_icd_dispatch layer = driver;
    if (get_number_variable("FAULT_PLATFORM") > 0) layer.clGetPlatformIDs = get_platforms;
    if (get_number_variable("FAULT_NO_DOUBLES") > 0) layer.clCreateProgramWithSource = create_program;
    if (get_number_variable("FAULT_NO_SPACES") > 0) layer.clGetKernelArgInfo = get_argument_info;
    layer.clGetDeviceIDs = get_devices;
    layer.clGetDeviceInfo = get_device_info;
    layer.clGetKernelWorkGroupInfo = get_group_info;
    layer.clCreateBuffer = create_buffer;
    layer.clCreateImage = create_image;
    layer.clEnqueueNDRangeKernel = launch_kernel;
    layer.clReleaseCommandQueue = release_queue;
    layer.clFinish = forward_unless_lost<&cl_icd_dispatch::clFinish>;
    layer.clFlush = forward_unless_lost<&cl_icd_dispatch::clFlush>;
    layer.clEnqueueReadBuffer = read_buffer;
    layer.clEnqueueWriteBuffer = forward_unless_lost<&cl_icd_dispatch::clEnqueueWriteBuffer>;
    layer.clEnqueueMarkerWithWaitList = forward_unless_lost<&cl_icd_dispatch::clEnqueueMarkerWithWaitList>;
    if (!get_variable("FAULT_GL").empty()) add_gl_sharing(layer);
    if (get_number_variable("FAULT_MEMORY_KIB") > 0)
        add_memory_cap(layer, get_number_variable("FAULT_MEMORY_KIB") << 10U);
    *layer_calls = &layer;
    return CL_SUCCESS;
}
