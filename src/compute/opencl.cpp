#include "compute/opencl.h"

#include <fmt/core.h>

#include "compute/device_error.h"

namespace clview::detail {

std::string get_status_name(cl_int status) {
#define NAME_OF(code) \
    case code: return fmt::format(#code " ({})", status)
    switch (status) {
        NAME_OF(CL_DEVICE_NOT_FOUND);
        NAME_OF(CL_DEVICE_NOT_AVAILABLE);
        NAME_OF(CL_COMPILER_NOT_AVAILABLE);
        NAME_OF(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME_OF(CL_OUT_OF_RESOURCES);
        NAME_OF(CL_OUT_OF_HOST_MEMORY);
        NAME_OF(CL_IMAGE_FORMAT_NOT_SUPPORTED);
        NAME_OF(CL_BUILD_PROGRAM_FAILURE);
        NAME_OF(CL_MISALIGNED_SUB_BUFFER_OFFSET);
        NAME_OF(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME_OF(CL_INVALID_VALUE);
        NAME_OF(CL_INVALID_DEVICE);
        NAME_OF(CL_INVALID_CONTEXT);
        NAME_OF(CL_INVALID_COMMAND_QUEUE);
        NAME_OF(CL_INVALID_MEM_OBJECT);
        NAME_OF(CL_INVALID_IMAGE_SIZE);
        NAME_OF(CL_INVALID_BINARY);
        NAME_OF(CL_INVALID_BUILD_OPTIONS);
        NAME_OF(CL_INVALID_KERNEL_NAME);
        NAME_OF(CL_INVALID_ARG_VALUE);
        NAME_OF(CL_INVALID_ARG_SIZE);
        NAME_OF(CL_INVALID_KERNEL_ARGS);
        NAME_OF(CL_INVALID_WORK_GROUP_SIZE);
        NAME_OF(CL_INVALID_WORK_ITEM_SIZE);
        NAME_OF(CL_INVALID_OPERATION);
        NAME_OF(CL_INVALID_GL_OBJECT);
        NAME_OF(CL_INVALID_BUFFER_SIZE);
        NAME_OF(CL_INVALID_GLOBAL_WORK_SIZE);
        NAME_OF(CL_INVALID_PROPERTY);
        default: return fmt::format("error {}", status);
    }
#undef NAME_OF
}

void check_status(cl_int status, std::string_view action, std::string_view subject) {
    if (status == CL_SUCCESS) return;
    const std::string message = fmt::format("OpenCL could not {}{}{}: {}.", action, subject.empty() ? "" : " ", subject,
                                            get_status_name(status));
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES) throw DeviceMemoryError{message};
    throw DeviceError{message};
}

}  // namespace clview::detail
