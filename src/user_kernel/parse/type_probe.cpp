#include "user_kernel/parse/type_probe.h"

#include <algorithm>

#include <fmt/core.h>

#include "compute/kernel.h"

namespace clview::detail {
namespace {

struct ProbeResult {
    u32 bytes = 0;  // remains 0 for a field excluded by #if
    u32 offset = 0;
    u32 type = 0;  // 1 + its index in get_number_types(), or 0
};

struct ProbeQuery {
    std::string type;
    std::string path;  // see TypeField::path
    Annotations annotations;
};

class TypeProbe {
public:
    explicit TypeProbe(const AnnotatedSource& source) : source_{source} {}

    void add_type(const std::string& type) {
        body_ += fmt::format("{{ global {}* p = (global {}*)results;\n", type, type);
        add_field({.type = type}, type, 0);
        body_ += "}\n";
    }

    // Kernel bodies are removed, because compiling them again would double the build time.
    [[nodiscard]] std::string generate_source(const DeviceInfo& device) const {
        std::string code = source_.code;
        for (const FunctionDefinition& kernel : source_.kernels)
            if (!kernel.body.contains('#'))
                code.replace(kernel.body_begin + 1, kernel.body.size() - 1, kernel.body.size() - 1, ' ');
        if (device.has_double) code += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
        code += "#define CLVIEW_TYPE_OF(pointer) (";
        for (size_t i = 0; i < get_number_types().size(); ++i) {
            const NumberType type = get_number_types()[i];
            const bool is_unsupported =
                type.is_float() && (type.scalar_bytes == 2 || (type.scalar_bytes == 8 && !device.has_double));
            if (!is_unsupported)
                code += fmt::format(
                    "__builtin_types_compatible_p(__typeof__(pointer), global {}*) ? {} : ", type.get_name(), i + 1);
        }
        return code + "0)\nkernel void clview_probe(global uint* results) {\n" + body_ + "}\n";
    }

    [[nodiscard]] const std::vector<ProbeQuery>& get_queries() const { return queries_; }

private:
    // NOLINTNEXTLINE(misc-no-recursion): bounded by max_depth
    void add_field(const ProbeQuery& query, const std::string& field_type, int array_rank) {
        const std::string member_expression = "(*p)" + query.path;
        std::string first_element = member_expression;
        for (int i = 0; i < array_rank; ++i) first_element += "[0]";
        const size_t slot = 3 * queries_.size();
        body_ += fmt::format(
            "results[{}] = sizeof({}); results[{}] = (global char*)&{} - (global char*)p; results[{}] = "
            "CLVIEW_TYPE_OF(&{});\n",
            slot, member_expression, slot + 1, first_element, slot + 2, first_element);
        queries_.push_back(query);

        const StructDefinition* definition = source_.find_struct(field_type);
        constexpr int max_depth = 8;  // ends the recursion for self-referential structs
        if (definition == nullptr || array_rank > 0 || std::ranges::count(query.path, '.') == max_depth) return;
        for (const SourceDeclaration& member : definition->fields) {
            body_ += member.directives;
            if (member.name != "union" && member.name != "struct")
                add_field({query.type, query.path + "." + member.name, member.annotations}, member.type,
                          member.array_rank);
        }
        body_ += definition->trailing_directives;
    }

    const AnnotatedSource& source_;
    std::vector<ProbeQuery> queries_;
    std::string body_;
};

std::vector<ProbeResult> run_probe(Context& context, const TypeProbe& probe, const std::string& options) {
    const Program program =
        context.get_program({.name = "struct layouts",
                             .source = {"struct layouts", probe.generate_source(context.get_device())},
                             .options = options});
    std::vector<ProbeResult> results(probe.get_queries().size());
    constexpr std::string_view action = "measure the kernel's structs";
    cl_int status = CL_SUCCESS;
    const cl::CommandQueue queue{context.get_handle(), get_device_handle(context.get_device()), 0, &status};
    check_status(status, action);
    const size_t bytes = results.size() * sizeof(ProbeResult);
    const cl::Buffer buffer{context.get_handle(), CL_MEM_COPY_HOST_PTR, bytes, results.data(), &status};
    check_status(status, action);
    cl::Kernel kernel = create_kernel(program, "clview_probe");
    check_status(kernel.setArg(0, buffer), action);
    check_status(queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1), action);
    check_status(queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, results.data()), action);
    return results;
}

}  // namespace

MeasuredTypes measure_types(Context& context, const std::vector<std::string>& names, const AnnotatedSource& source,
                            const std::string& options) {
    MeasuredTypes types;
    TypeProbe probe{source};
    for (const std::string& name : names) {
        if (types.contains(name)) continue;
        MeasuredType& type = types[name];
        if (const auto number = find_number_type(name == "void" ? "uchar" : name))
            type = {make_number_layout(*number), {Annotations{}}};
        else
            probe.add_type(name);
    }
    if (probe.get_queries().empty()) return types;

    const std::vector<ProbeResult> results = run_probe(context, probe, options);
    for (size_t i = 0; i < results.size(); ++i) {
        const ProbeQuery& query = probe.get_queries()[i];
        MeasuredType& type = types[query.type];
        if (query.path.empty()) type.layout.bytes = results[i].bytes;
        if (results[i].type == 0) continue;
        const NumberType number = get_number_types().at(results[i].type - 1);
        type.layout.fields.push_back(
            {query.path, number, results[i].offset, results[i].bytes / number.get_byte_size()});
        type.field_annotations.push_back(query.annotations);
    }
    return types;
}

}  // namespace clview::detail
