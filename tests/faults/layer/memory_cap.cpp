// FAULT_MEMORY_KIB. As with NVIDIA's driver, creating a buffer always succeeds, and its first use allocates it.
#include <map>
#include <mutex>
#include <vector>

#include "layer.h"

namespace faults {
namespace {

struct TrackedBuffer {
    size_t bytes = 0;
    int reference_count = 1;
    bool is_allocated = false;
};

cl_icd_dispatch next_layer;
std::mutex memory_mutex;
size_t free_bytes = 0;
std::map<cl_mem, TrackedBuffer> tracked_buffers;
std::map<cl_kernel, std::map<cl_uint, cl_mem>> buffer_arguments;

bool allocate_on_first_use(cl_mem handle) {
    const std::scoped_lock lock{memory_mutex};
    const auto found = tracked_buffers.find(handle);
    if (found == tracked_buffers.end() || found->second.is_allocated) return true;
    if (found->second.bytes > free_bytes) {
        append_log("injected");
        return false;
    }
    free_bytes -= found->second.bytes;
    found->second.is_allocated = true;
    return true;
}

cl_mem create_tracked_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
    cl_mem handle = next_layer.clCreateBuffer(context, flags, bytes, host, status);
    const std::scoped_lock lock{memory_mutex};
    if (handle != nullptr) tracked_buffers[handle] = {bytes};
    return handle;
}

void add_references(cl_mem handle, int count) {
    const std::scoped_lock lock{memory_mutex};
    const auto found = tracked_buffers.find(handle);
    if (found == tracked_buffers.end()) return;
    found->second.reference_count += count;
    if (found->second.reference_count > 0) return;
    if (found->second.is_allocated) free_bytes += found->second.bytes;
    tracked_buffers.erase(found);
}

cl_int retain_buffer(cl_mem handle) {
    add_references(handle, 1);
    return next_layer.clRetainMemObject(handle);
}

cl_int release_buffer(cl_mem handle) {
    add_references(handle, -1);
    return next_layer.clReleaseMemObject(handle);
}

cl_int record_argument(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
    const std::scoped_lock lock{memory_mutex};
    const bool may_be_buffer = value != nullptr && bytes == sizeof(void*);
    buffer_arguments[kernel][index] = may_be_buffer ? *static_cast<const cl_mem*>(value) : nullptr;
    return next_layer.clSetKernelArg(kernel, index, bytes, value);
}

template <typename... Rest>
cl_int launch_if_allocated(cl_command_queue queue, cl_kernel kernel, Rest... rest) {
    std::vector<cl_mem> handles;
    {
        // Only the arguments that were set since the last launch: the driver reuses the addresses of kernels.
        const std::scoped_lock lock{memory_mutex};
        for (const auto& argument : buffer_arguments[kernel]) handles.push_back(argument.second);
        buffer_arguments.erase(kernel);
    }
    for (cl_mem handle : handles)
        if (!allocate_on_first_use(handle)) return CL_OUT_OF_RESOURCES;
    return next_layer.clEnqueueNDRangeKernel(queue, kernel, rest...);
}

template <auto call, typename... Rest>
cl_int transfer_if_allocated(cl_command_queue queue, cl_mem handle, Rest... rest) {
    return allocate_on_first_use(handle) ? (next_layer.*call)(queue, handle, rest...)
                                         : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

}  // namespace

void add_memory_cap(cl_icd_dispatch& layer, size_t bytes) {
    next_layer = layer;
    free_bytes = bytes;
    layer.clCreateBuffer = create_tracked_buffer;
    layer.clRetainMemObject = retain_buffer;
    layer.clReleaseMemObject = release_buffer;
    layer.clSetKernelArg = record_argument;
    layer.clEnqueueNDRangeKernel = launch_if_allocated;
    layer.clEnqueueReadBuffer = transfer_if_allocated<&cl_icd_dispatch::clEnqueueReadBuffer>;
    layer.clEnqueueWriteBuffer = transfer_if_allocated<&cl_icd_dispatch::clEnqueueWriteBuffer>;
}

}  // namespace faults
