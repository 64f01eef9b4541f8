// Emulates cl_khr_gl_sharing. A shared object is an ordinary one whose pixels are copied to GL on release. Calls in an
// order that the extension forbids are logged as a misuse.
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "layer.h"

namespace faults {
namespace {

struct GlObject {
    GLuint name = 0;
    GLint width = 0;
    GLint height = 0;  // 0 for a buffer, whose width is in bytes
    bool acquired = false;
    int references = 1;
};

std::mutex gl_mutex;
std::map<cl_mem, GlObject> gl_objects;
std::map<cl_kernel, std::map<cl_uint, cl_mem>> gl_arguments;

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, size_t, void*), void* user, cl_int* status) {
    std::vector<cl_context_properties> filtered;
    for (; properties != nullptr && properties[0] != 0; properties += 2) {
        if (properties[0] == CL_CONTEXT_PLATFORM) {
            filtered.insert(filtered.end(), properties, properties + 2);
        } else if (properties[1] == 0 || get_variable("FAULT_GL") == "refuse") {
            *status = CL_INVALID_OPERATION;
            return nullptr;
        }
    }
    filtered.push_back(0);
    return driver.clCreateContext(filtered.size() > 1 ? filtered.data() : nullptr, count, devices, notify, user,
                                  status);
}

cl_mem register_gl_object(cl_mem memory, const GlObject& object) {
    const std::scoped_lock lock{gl_mutex};
    return gl_objects.emplace(memory, object).first->first;
}

cl_mem share_texture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint name,
                     cl_int* status) {
    GlObject texture{name};
    glBindTexture(target, name);
    glGetTexLevelParameteriv(target, level, GL_TEXTURE_WIDTH, &texture.width);
    glGetTexLevelParameteriv(target, level, GL_TEXTURE_HEIGHT, &texture.height);
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, static_cast<size_t>(texture.width),
                              static_cast<size_t>(texture.height)};
    return register_gl_object(driver.clCreateImage(context, flags, &format, &shape, nullptr, status), texture);
}

cl_mem share_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int* status) {
    GlObject buffer{name};
    glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    glGetBufferParameteriv(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &buffer.width);
    return register_gl_object(driver.clCreateBuffer(context, flags, buffer.width, nullptr, status), buffer);
}

void copy_to_gl(cl_command_queue queue, cl_mem memory, const GlObject& object) {
    std::vector<char> bytes(object.height > 0 ? 4 * object.width * object.height : object.width);
    if (object.height > 0) {
        const size_t origin[3]{}, region[3]{static_cast<size_t>(object.width), static_cast<size_t>(object.height), 1};
        driver.clEnqueueReadImage(queue, memory, CL_TRUE, origin, region, 0, 0, bytes.data(), 0, nullptr, nullptr);
        glBindTexture(GL_TEXTURE_2D, object.name);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, object.width, object.height, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
    } else {
        driver.clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr);
        glBindBuffer(GL_COPY_WRITE_BUFFER, object.name);
        glBufferSubData(GL_COPY_WRITE_BUFFER, 0, object.width, bytes.data());
    }
    glFinish();
}

template <bool acquires>
cl_int transfer_ownership(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint wait_count,
                          const cl_event* wait_list, cl_event* event) {
    const std::scoped_lock lock{gl_mutex};
    for (cl_uint i = 0; i < count; ++i) {
        GlObject& object = gl_objects.at(objects[i]);
        if (object.acquired == acquires) append_log(acquires ? "misuse: acquired twice" : "misuse: released twice");
        object.acquired = acquires;
        append_log(std::string{acquires ? "acquired " : "released "} + (object.height > 0 ? "texture" : "buffer"));
        if (!acquires && get_variable("FAULT_GL") == "share") copy_to_gl(queue, objects[i], object);
    }
    return driver.clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, event);
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
    cl_mem memory = nullptr;
    if (bytes == sizeof(void*) && value != nullptr) std::memcpy(&memory, value, bytes);
    const std::scoped_lock lock{gl_mutex};
    gl_arguments[kernel][index] = memory;
    return driver.clSetKernelArg(kernel, index, bytes, value);
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
    cl_kernel kernel = driver.clCreateKernel(program, name, status);
    const std::scoped_lock lock{gl_mutex};
    gl_arguments.erase(kernel);  // a released kernel may have had this address
    return kernel;
}

cl_int retain_memory(cl_mem memory) {
    const std::scoped_lock lock{gl_mutex};
    if (const auto found = gl_objects.find(memory); found != gl_objects.end()) ++found->second.references;
    return driver.clRetainMemObject(memory);
}

cl_int release_memory(cl_mem memory) {
    const std::scoped_lock lock{gl_mutex};
    if (const auto found = gl_objects.find(memory); found != gl_objects.end() && --found->second.references == 0) {
        const GlObject& object = found->second;
        if (object.acquired) append_log("misuse: destroyed while acquired");
        if ((object.height > 0 ? glIsTexture : glIsBuffer)(object.name) == GL_FALSE)
            append_log("misuse: GL deleted it first");
        gl_objects.erase(found);
    }
    return driver.clReleaseMemObject(memory);
}

}  // namespace

bool check_gl_arguments(cl_kernel kernel) {
    const std::scoped_lock lock{gl_mutex};
    bool found = false;
    for (const auto& [index, memory] : gl_arguments[kernel]) {
        if (!gl_objects.contains(memory)) continue;
        found = true;
        if (!gl_objects[memory].acquired) append_log("misuse: used while GL has it");
    }
    return found;
}

void add_gl_sharing(cl_icd_dispatch& layer) {
    layer.clCreateContext = create_context;
    layer.clCreateFromGLTexture = share_texture;
    layer.clCreateFromGLBuffer = share_buffer;
    layer.clEnqueueAcquireGLObjects = transfer_ownership<true>;
    layer.clEnqueueReleaseGLObjects = transfer_ownership<false>;
    layer.clCreateKernel = create_kernel;
    layer.clSetKernelArg = set_argument;
    layer.clRetainMemObject = retain_memory;
    layer.clReleaseMemObject = release_memory;
}

}  // namespace faults
