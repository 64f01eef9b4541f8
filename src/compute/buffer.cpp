#include "compute/buffer.h"

#include <sys/mman.h>

#include <cstdlib>

namespace clview::detail {
namespace {

constexpr size_t huge_page_bytes = size_t{2} << 20U;

// Ray traversal accesses a scene randomly. With 4 KiB pages, a CPU spends a quarter of its time on TLB misses.
cl::Buffer allocate_on_huge_pages(const Context& context, size_t bytes, cl_int& status) {
    const size_t aligned_bytes = (bytes + huge_page_bytes - 1) / huge_page_bytes * huge_page_bytes;
    void* memory = std::aligned_alloc(huge_page_bytes, aligned_bytes);
    if (memory == nullptr) throw std::bad_alloc{};
    madvise(memory, aligned_bytes, MADV_HUGEPAGE);
    cl::Buffer buffer{context.get_handle(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, memory, &status};
    if (status == CL_SUCCESS)
        buffer.setDestructorCallback([](cl_mem, void* allocation) { std::free(allocation); }, memory);
    else
        std::free(memory);
    return buffer;
}

}  // namespace

RawBuffer::RawBuffer(Context& context, const std::string& owner, size_t bytes)
    : context_{&context}, byte_count_{bytes} {
    if (bytes == 0) return;
    reservation_ = context.reserve_memory(owner, bytes);
    cl_int status = CL_SUCCESS;
    // Mesa 22.3 runs a buffer's destructor callback while launches that use the buffer are still queued.
    const bool defers_destructor = context.get_device().platform != "rusticl";
    handle_ = context.get_device().traits.uses_host_memory && defers_destructor && bytes >= huge_page_bytes / 4
                  ? allocate_on_huge_pages(context, bytes, status)
                  : cl::Buffer{context.get_handle(), CL_MEM_READ_WRITE, bytes, nullptr, &status};
    check_status(status, "allocate a buffer for", owner);
}

RawBuffer::RawBuffer(Context& context, cl::Buffer external, size_t bytes)
    : context_{&context}, handle_{std::move(external)}, byte_count_{bytes} {}

void RawBuffer::fill_zero() const {
    if (byte_count_ > 0) context_->fill_zero(handle_, byte_count_);
}

void RawBuffer::copy_to(const RawBuffer& target) const {
    if (byte_count_ > 0)
        check_status(context_->get_queue().enqueueCopyBuffer(handle_, target.handle_, 0, 0, byte_count_),
                     "copy a buffer");
}

void RawBuffer::write_bytes(const void* data, size_t count, size_t offset) const {
    if (count > 0)
        check_status(context_->get_queue().enqueueWriteBuffer(handle_, CL_TRUE, offset, count, data), "write a buffer");
}

cl::Event RawBuffer::read_bytes(void* data, size_t count, size_t offset, bool wait) const {
    cl::Event event;
    if (count > 0)
        check_status(context_->get_queue().enqueueReadBuffer(handle_, wait ? CL_TRUE : CL_FALSE, offset, count, data,
                                                             nullptr, &event),
                     "read a buffer");
    return event;
}

void RawBuffer::narrow_range(size_t offset, size_t count) {
    const cl_buffer_region region{offset, count};
    cl_int status = CL_SUCCESS;
    handle_ = count == 0 ? cl::Buffer{} : handle_.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    check_status(status, "create a sub-buffer");
    byte_count_ = count;
}

}  // namespace clview::detail
