#include "display/gl_display_driver.h"

#include <dlfcn.h>

#include <GL/glew.h>

#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include "display/gl_window.h"
#include "display/image_layer.h"
#include "session/display_driver.h"

namespace clview::detail {
namespace {

// Calls a GLX or EGL getter that was resolved by name, because their headers conflict with GLEW's.
cl_context_properties get_current_handle(auto getter) {
    const auto get = reinterpret_cast<void* (*)()>(getter);
    return reinterpret_cast<cl_context_properties>(get ? get() : nullptr);
}

// EGL is queried first, since GLFW always uses it on Wayland. glfwGetProcAddress cannot detect it: it may return a stub
// for a function that does not exist.
std::vector<cl_context_properties> get_sharing_properties() {
    if (void* const egl = dlopen("libEGL.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
        if (const cl_context_properties context = get_current_handle(dlsym(egl, "eglGetCurrentContext")); context != 0)
            return {CL_GL_CONTEXT_KHR, context, CL_EGL_DISPLAY_KHR,
                    get_current_handle(dlsym(egl, "eglGetCurrentDisplay"))};
    }
    return {CL_GL_CONTEXT_KHR, get_current_handle(glfwGetProcAddress("glXGetCurrentContext")), CL_GLX_DISPLAY_KHR,
            get_current_handle(glfwGetProcAddress("glXGetCurrentDisplay"))};
}

// A GL texture or PBO that OpenCL writes.
class SharedGlObject {
public:
    SharedGlObject(Context& context, Interop interop, Size size)
        : context_{context}, is_texture_{interop == Interop::texture}, size_{size} {}
    SharedGlObject(const SharedGlObject&) = delete;
    SharedGlObject& operator=(const SharedGlObject&) = delete;

    ~SharedGlObject() {
        context_.get_queue().finish();
        image_ = cl::ImageGL{};
        buffer_ = {};
        (is_texture_ ? glDeleteTextures : glDeleteBuffers)(1, &gl_name_);
    }

    // Separate from the constructor, so that the destructor deletes the GL object after a failure.
    void create_objects() {
        const size_t bytes = size_.get_area() * sizeof(glm::u8vec4);
        reservation_ = context_.reserve_memory("frames", bytes);
        cl_int status = CL_SUCCESS;
        if (is_texture_) {
            glGenTextures(1, &gl_name_);
            glBindTexture(GL_TEXTURE_2D, gl_name_);
            glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size_.width, size_.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
            set_image_sampling();
            glFinish();
            image_ = cl::ImageGL{context_.get_handle(), CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, gl_name_, &status};
        } else {
            glGenBuffers(1, &gl_name_);
            glBindBuffer(GL_PIXEL_UNPACK_BUFFER, gl_name_);
            glBufferData(GL_PIXEL_UNPACK_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_STREAM_COPY);
            glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
            glFinish();
            buffer_ = {context_, cl::BufferGL{context_.get_handle(), CL_MEM_WRITE_ONLY, gl_name_, &status},
                       size_.get_area()};
        }
        check_status(status, is_texture_ ? "share a texture with GL" : "share a PBO with GL");
    }

    [[nodiscard]] GLuint get_gl_name() const { return gl_name_; }

    // Requires that GL has finished with the object. GL may use it again once the returned event completes.
    cl::Event write_image(const DeviceImage& image) {
        const std::vector<cl::Memory> objects{is_texture_ ? cl::Memory{image_} : cl::Memory{buffer_.get_handle()}};
        check_status(context_.get_queue().enqueueAcquireGLObjects(&objects), "acquire the shared GL object");
        try {
            if (is_texture_)
                image.display_transform.to_image(image.linear, image.size, image.settings, image_);
            else
                image.display_transform.to_bytes(image.linear, image.size, image.settings, buffer_);
        } catch (...) {
            context_.get_queue().enqueueReleaseGLObjects(&objects);  // otherwise GL could never use the object again
            throw;
        }
        cl::Event release_event;
        check_status(context_.get_queue().enqueueReleaseGLObjects(&objects, nullptr, &release_event),
                     "release the shared GL object");
        return release_event;
    }

    [[nodiscard]] std::vector<glm::u8vec4> read_through_gl() const {
        std::vector<glm::u8vec4> pixels(size_.get_area());
        if (is_texture_) {
            glBindTexture(GL_TEXTURE_2D, gl_name_);
            glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
        } else {
            glBindBuffer(GL_COPY_READ_BUFFER, gl_name_);
            glGetBufferSubData(GL_COPY_READ_BUFFER, 0, static_cast<GLsizeiptr>(std::span{pixels}.size_bytes()),
                               pixels.data());
        }
        return pixels;
    }

private:
    Context& context_;
    bool is_texture_;
    Size size_;
    GLuint gl_name_ = 0;
    std::shared_ptr<void> reservation_;
    cl::ImageGL image_;
    Buffer<glm::u8vec4> buffer_;
};

class SharedSlot : public FrameSlot {
public:
    SharedSlot(Context& context, Interop interop, Size capacity) : object_{context, interop, capacity} {
        object_.create_objects();
    }

    cl::Event enqueue_frame(const DeviceImage& image, Frame& frame) override {
        frame.gl_name = object_.get_gl_name();
        return object_.write_image(image);
    }

private:
    SharedGlObject object_;
};

// Neither the extension list nor successful context creation proves that sharing works, so this writes a test frame and
// reads it back through GL. Returns an error message, or an empty string on success.
std::string test_gl_sharing(Context& context, Interop interop) {
    try {
        constexpr Size size{8, 4};
        SharedGlObject object{context, interop, size};
        object.create_objects();

        std::vector<glm::vec4> ramp;
        ramp.reserve(size.get_area());
        for (size_t i = 0; i < size.get_area(); ++i)
            ramp.emplace_back(static_cast<float>(i) / size.get_area(), 0.25f, 0.5f, 1);
        const Buffer<glm::vec4> linear{context, "frames", ramp};
        const Buffer<glm::u8vec4> expected{context, "frames", size.get_area()};
        DisplayTransform display_transform{context};
        display_transform.to_bytes(linear, size, passthrough_film_settings, expected);
        object.write_image({display_transform, linear, size, passthrough_film_settings});
        context.finish();
        return object.read_through_gl() == expected.read()
                   ? ""
                   : "The test frame read through GL differs from the one that OpenCL wrote.";
    } catch (const Error& error) {
        return error.what();
    }
}

class GlDisplayDriver : public DisplayDriver {
public:
    explicit GlDisplayDriver(std::shared_future<GLFWwindow*> hidden_context)
        : hidden_context_{std::move(hidden_context)} {}

    ~GlDisplayDriver() override {
        if (holds_context_) GlWindow::release_context();
    }

    std::shared_ptr<Context> make_context(const DeviceInfo& device) override {
        try {
            GLFWwindow* hidden = hidden_context_.get();
            if (!hidden) throw Error{"Cannot create a shared GL context."};
            if (device.max_image_size.get_area() == 0) throw Error{"The device has no image support."};
            if (!std::exchange(holds_context_, true)) GlWindow::acquire_context(hidden);
            auto context = std::make_shared<Context>(device, get_sharing_properties());
            context_ = context;
            return context;
        } catch (const Error& error) {
            context_error_ = fmt::format("GL ({}) and this device cannot share memory. {}",
                                         holds_context_ ? GlWindow::get_renderer_name() : "unknown", error.what());
            return DisplayDriver::make_context(device);
        }
    }

    [[nodiscard]] InteropChoice choose_interop(Interop requested) const override {
        if (requested == Interop::copy) return {Interop::copy, ""};
        const Interop shared = requested == Interop::pbo ? Interop::pbo : Interop::texture;
        // Texture sharing is tested first: a driver that fails it may abort the process when asked to share a PBO.
        std::string error_message =
            context_error_.empty() ? test_gl_sharing(*context_.lock(), Interop::texture) : context_error_;
        if (error_message.empty() && shared == Interop::pbo) error_message = test_gl_sharing(*context_.lock(), shared);
        return {error_message.empty() ? shared : Interop::copy, error_message};
    }

    std::unique_ptr<FrameSlot> make_slot(Context& context, int /*index*/, Interop interop, Size capacity) override {
        if (interop == Interop::copy) return make_host_slot(context, capacity);
        return std::make_unique<SharedSlot>(context, interop, capacity);
    }

private:
    std::shared_future<GLFWwindow*> hidden_context_;
    bool holds_context_ = false;
    std::weak_ptr<Context> context_;
    std::string context_error_;
};

}  // namespace

std::shared_ptr<DisplayDriver> make_gl_display_driver(std::shared_future<GLFWwindow*> hidden_context) {
    return std::make_shared<GlDisplayDriver>(std::move(hidden_context));
}

}  // namespace clview::detail
