#pragma once

#include "core/file.h"
#include "core/file_descriptor.h"

namespace clview::detail {

// An output that replaces `path` atomically in commit(). Until then it has no directory entry, so a process that fails
// or is killed leaves the old file and no partial one. A symbolic link is followed unless its target is read-only, and
// the replaced file's mode, owner and ACL are kept. If is_written_through(path), the data goes directly to `path`. All
// members throw Error.
class AtomicFile {
public:
    explicit AtomicFile(fs::path path);

    // Open for writing, and close-on-exec.
    [[nodiscard]] int get_descriptor() const { return file_.get(); }

    // A path under /proc by which a child process can open the same file. It has no extension.
    [[nodiscard]] fs::path get_child_path() const;

    void write(std::string_view bytes) const;

    // Call it once, after any child process has finished writing.
    void commit() const;

private:
    fs::path path_;
    fs::path target_;  // path_ with links resolved; empty if it is written through
    FileDescriptor file_;
};

// Whether `path` leads to a device, a FIFO, a socket or an open descriptor (/dev/stdout), which rename(2) must not
// replace.
bool is_written_through(const fs::path& path);

// The absolute path, without symbolic links, of the file that writing to `path` creates or replaces.
fs::path resolve_output_path(const fs::path& path);

}  // namespace clview::detail
