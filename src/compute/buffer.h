#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "compute/context.h"

namespace clview::detail {

// Untyped device memory; see Buffer. Copies refer to the same memory.
class RawBuffer {
public:
    RawBuffer() = default;
    RawBuffer(Context& context, const std::string& owner, size_t bytes);
    RawBuffer(Context& context, cl::Buffer external, size_t bytes);

    [[nodiscard]] const cl::Buffer& get_handle() const { return handle_; }
    [[nodiscard]] size_t get_byte_count() const { return byte_count_; }

    // Enqueued on the device, with no host transfer.
    void fill_zero() const;
    void copy_to(const RawBuffer& target) const;

    // write_bytes blocks. read_bytes returns an event that completes when `data` is filled, and blocks if `wait` is
    // set.
    void write_bytes(const void* data, size_t count, size_t offset) const;
    cl::Event read_bytes(void* data, size_t count, size_t offset, bool wait) const;

protected:
    void narrow_range(size_t offset, size_t count);

private:
    Context* context_ = nullptr;
    cl::Buffer handle_;
    size_t byte_count_ = 0;
    std::shared_ptr<void> reservation_;
};

// A device array of T, accounted under the name `owner`. An empty buffer is passed to a kernel as a null pointer.
template <typename T>
class Buffer : public RawBuffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Buffer() = default;

    // The contents are undefined.
    Buffer(Context& context, const std::string& owner, size_t count) : RawBuffer{context, owner, count * sizeof(T)} {}

    Buffer(Context& context, const std::string& owner, std::span<const T> values)
        : Buffer{context, owner, values.size()} {
        write(values);
    }

    // Wraps externally created memory, such as a buffer shared with GL. It is not accounted.
    Buffer(Context& context, cl::Buffer external, size_t count)
        : RawBuffer{context, std::move(external), count * sizeof(T)} {}

    // Reinterprets the same memory as an array of T.
    explicit Buffer(const RawBuffer& other) : RawBuffer{other} {}

    [[nodiscard]] size_t size() const { return get_byte_count() / sizeof(T); }
    [[nodiscard]] bool empty() const { return get_byte_count() == 0; }

    // write() and read() block until the queue has executed them.
    void write(std::span<const T> values, size_t first = 0) const {
        write_bytes(values.data(), values.size_bytes(), first * sizeof(T));
    }
    void read(std::span<T> values, size_t first = 0) const {
        read_bytes(values.data(), values.size_bytes(), first * sizeof(T), true);
    }
    [[nodiscard]] std::vector<T> read() const {
        std::vector<T> values(size());
        read(values);
        return values;
    }

    // Non-blocking: `values` must stay valid until the event completes.
    cl::Event read_async(std::span<T> values, size_t first = 0) const {
        return read_bytes(values.data(), values.size_bytes(), first * sizeof(T), false);
    }

    // A sub-buffer. Its byte offset must be a multiple of DeviceInfo::slice_alignment_bytes.
    [[nodiscard]] Buffer make_slice(size_t first, size_t count) const {
        Buffer sub_buffer = *this;
        sub_buffer.narrow_range(first * sizeof(T), count * sizeof(T));
        return sub_buffer;
    }
};

}  // namespace clview::detail
