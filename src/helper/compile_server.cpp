#include "compute/compiler.h"
#include "compute/opencl.h"
#include "helper/servers.h"
#include "process/child_process.h"

namespace clview::detail {
namespace {

AddressSpace to_address_space(cl_kernel_arg_address_qualifier qualifier) {
    switch (qualifier) {
        case CL_KERNEL_ARG_ADDRESS_GLOBAL: return AddressSpace::global;
        case CL_KERNEL_ARG_ADDRESS_CONSTANT: return AddressSpace::constant;
        case CL_KERNEL_ARG_ADDRESS_LOCAL: return AddressSpace::local;
        default: return AddressSpace::value;
    }
}

// The specification has drivers remove all spaces from a type name, though Clang-based ones keep the one after a tag
// keyword.
std::string restore_type_spelling(std::string name, std::string_view source) {
    const std::string base_type = name.substr(0, name.find('*'));
    for (const std::string_view keyword : {"struct", "union", "enum"})
        if (base_type.starts_with(keyword) && !base_type.contains(' ') && !source.contains(base_type))
            name.insert(keyword.size(), " ");
    return name;
}

std::string pack_signatures(cl::Program& program, std::string_view source) {
    std::vector<cl::Kernel> kernels;
    program.createKernels(&kernels);
    Fields packed;
    for (const cl::Kernel& kernel : kernels) {
        Fields fields{kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()};
        for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
            const AddressSpace space = to_address_space(kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(i));
            const bool read_only =
                (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(i) & CL_KERNEL_ARG_TYPE_CONST) != 0 ||
                kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(i) == CL_KERNEL_ARG_ACCESS_READ_ONLY ||
                space == AddressSpace::constant;
            fields.insert(fields.end(), {kernel.getArgInfo<CL_KERNEL_ARG_NAME>(i),
                                         restore_type_spelling(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i), source),
                                         std::to_string(static_cast<int>(space)), read_only ? "const" : ""});
        }
        packed.push_back(pack_fields(fields));
    }
    return pack_fields(packed);
}

CompilerOutput compile_in_process(const cl::Context& context, const cl::Device& device, const std::string& source,
                                  const std::string& options) {
    cl::Program program{context, source};
    const cl_int status = program.build(device, (options + " -cl-kernel-arg-info").c_str());
    CompilerOutput output{.log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device)};
    if (status != CL_SUCCESS) {
        if (status != CL_BUILD_PROGRAM_FAILURE)
            output.log += "\nThe build failed with " + get_status_name(status) + ".";
        return output;
    }
    output.signatures = pack_signatures(program, source);
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();  // PoCL generates machine code in this call
    if (!binaries.empty()) output.binary.assign(binaries[0].begin(), binaries[0].end());
    if (output.binary.empty())
        output.log += "\nThe driver built the program, but returned an empty CL_PROGRAM_BINARIES.";
    return output;
}

}  // namespace

void serve_builds(const DeviceInfo& device) {
    const cl::Device handle = get_device_handle(device);
    const cl::Context context{handle};
    while (const auto request = receive_fields(parent_socket)) {
        const CompilerOutput output = compile_in_process(context, handle, request->at(0), request->at(1));
        send_fields(parent_socket, {output.binary, output.log, output.signatures});
    }
}

}  // namespace clview::detail
