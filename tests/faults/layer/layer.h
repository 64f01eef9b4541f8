// An OpenCL layer that injects faults into a working driver. The ICD loader loads it from OPENCL_LAYERS. It is
// configured by these environment variables:
//
//   FAULT_LOG=FILE       receives one line per injected fault or detected misuse
//   FAULT_ALLOCATION=N   the Nth buffer or image allocation fails
//   FAULT_LAUNCH=N       the Nth launch fails
//   FAULT_DEVICE=N       FAULT_LAUNCH counts only launches on the platform's device N
//   FAULT_STALL=KERNEL   on the other devices, launches of KERNEL block until a launch on FAULT_DEVICE has failed
//   FAULT_STALL_READ=N   a buffer read of N bytes on FAULT_DEVICE also unblocks them
//   FAULT_LOSS=FILE      once FILE exists, the next launch deletes it, and all later calls on its queue fail
//   FAULT_BUFFER_MIB=N   CL_DEVICE_MAX_MEM_ALLOC_SIZE
//   FAULT_MEMORY_KIB=N   the free device memory
//   FAULT_GROUP=N        the maximum work-group size
//   FAULT_GROUP_SIDE=N   the maximum work-group size in each dimension
//   FAULT_GL_LAUNCH=N    the Nth launch with a GL object as an argument fails
//   FAULT_VERSION=TEXT   CL_DEVICE_VERSION
//   FAULT_NO_SPACES=1    argument type names have no spaces
//   FAULT_NO_IMAGES=1, FAULT_NO_DOUBLES=1
//   FAULT_DRIVER=TEXT    CL_DRIVER_VERSION
//   FAULT_PLATFORM=1     adds a first platform on which clGetDeviceIDs fails
//   FAULT_GL=MODE        the device reports itself as a GPU. `share` emulates GL sharing, `refuse` rejects a context
//                        with GL properties, and `pretend` accepts the calls but copies no pixels
#pragma once

#include <CL/cl_layer.h>

#include <cstdlib>
#include <fstream>
#include <string>

namespace faults {

inline cl_icd_dispatch driver;

inline std::string get_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

inline void append_log(const std::string& line) {
    std::ofstream{get_variable("FAULT_LOG"), std::ios::app} << line + "\n";
}

void add_memory_cap(cl_icd_dispatch& layer, size_t bytes);
void add_gl_sharing(cl_icd_dispatch& layer);
// Logs a misuse if an argument is a GL object that is not acquired. Returns whether any argument is a GL object.
bool check_gl_arguments(cl_kernel kernel);

}  // namespace faults
