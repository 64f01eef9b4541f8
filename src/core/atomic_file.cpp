#include "core/atomic_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <mutex>
#include <random>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "core/error.h"

namespace clview::detail {
namespace {

constexpr std::string_view temporary_prefix = ".clview-";
constexpr std::string_view temporary_extension = ".partial";

[[noreturn]] void throw_write_error(const fs::path& path, int error_number = errno) {
    throw Error{fmt::format("Cannot write {}: {}.", path.string(), std::generic_category().message(error_number))};
}

// A unique name in the directory of `target`. The file of that name, if any, is removed with this object.
class TemporaryName {
public:
    explicit TemporaryName(const fs::path& target) {
        std::random_device random;  // hosts that share a directory can have equal process IDs
        path_ = target.parent_path() /
                fmt::format("{}{:08x}{:08x}{}", temporary_prefix, random(), random(), temporary_extension);
    }
    TemporaryName(const TemporaryName&) = delete;
    TemporaryName& operator=(const TemporaryName&) = delete;
    ~TemporaryName() { unlink(path_.c_str()); }

    [[nodiscard]] const char* c_str() const { return path_.c_str(); }

    [[nodiscard]] FileDescriptor create_file(const fs::path& output) const {
        FileDescriptor file{open(c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
        if (file.get() < 0) throw_write_error(output);
        return file;
    }

private:
    fs::path path_;
};

// Without O_TMPFILE a temporary file has a name while commit() copies into it, and SIGKILL can leave it there. A live
// one, possibly another host's, is being written, so its modification time is recent. `reference` is a new file in the
// same directory, which gives the time on the file server's clock. Each directory is scanned once per process.
void remove_stale_temporaries(const fs::path& reference) {
    constexpr std::chrono::minutes stale_age{10};
    static std::mutex mutex;
    static std::set<fs::path> scanned_directories;
    const std::scoped_lock lock{mutex};
    if (!scanned_directories.insert(reference.parent_path()).second) return;
    std::error_code error;
    const fs::file_time_type now = fs::last_write_time(reference, error);
    if (error) return;
    for (const fs::directory_entry& entry : fs::directory_iterator{reference.parent_path(), error}) {
        const std::string name = entry.path().filename();
        if (!name.starts_with(temporary_prefix) || !name.ends_with(temporary_extension)) continue;
        if (const fs::file_time_type modified = entry.last_write_time(error); !error && modified + stale_age < now)
            fs::remove(entry, error);
    }
}

// Best effort: only root may change the owner, and some file systems have no modes or ACLs.
void copy_permissions(const fs::path& source, int descriptor) {
    struct stat status{};
    if (stat(source.c_str(), &status) != 0) return;
    std::ignore = fchown(descriptor, static_cast<uid_t>(-1), status.st_gid);
    for (const char* attribute : {"system.posix_acl_access", "system.nfs4_acl"}) {
        std::string acl(XATTR_SIZE_MAX, '\0');
        if (const ssize_t size = getxattr(source.c_str(), attribute, acl.data(), acl.size()); size > 0)
            fsetxattr(descriptor, attribute, acl.data(), static_cast<size_t>(size), 0);
        else
            fremovexattr(descriptor, attribute);  // inherited from the directory's default ACL
    }
    fchmod(descriptor, status.st_mode & ACCESSPERMS);
    std::ignore = fchown(descriptor, status.st_uid, static_cast<gid_t>(-1));
}

// Network file systems report write errors, such as an exceeded quota, when a descriptor is closed.
void flush_descriptor(int descriptor, const fs::path& output) {
    if (close(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)) != 0) throw_write_error(output);
}

void copy_contents(int source, int destination, const fs::path& output) {
    constexpr size_t chunk_bytes = size_t{1} << 26U;
    for (off_t offset = 0;;) {
        const ssize_t copied = TEMP_FAILURE_RETRY(sendfile(destination, source, &offset, chunk_bytes));
        if (copied < 0) throw_write_error(output);
        if (copied == 0) return;
    }
}

// The links under /proc/PID/fd stand for open files rather than for paths, so resolution stops there.
bool is_in_procfs(const fs::path& path) { return path.native().starts_with("/proc/"); }

}  // namespace

fs::path resolve_output_path(const fs::path& path) {
    constexpr int max_link_count = 40;
    std::error_code error;
    fs::path resolved = fs::absolute(path, error);
    for (int link_count = 0; link_count < max_link_count; ++link_count) {
        const fs::path directory = fs::weakly_canonical(resolved.parent_path(), error);
        if (error) break;
        resolved = directory / resolved.filename();
        const fs::path link_target = fs::read_symlink(resolved, error);
        if (error || is_in_procfs(resolved)) break;
        resolved = directory / link_target;
    }
    return resolved;
}

bool is_written_through(const fs::path& path) {
    std::error_code missing;
    return fs::is_other(path, missing) || is_in_procfs(resolve_output_path(path));
}

AtomicFile::AtomicFile(fs::path path) : path_{std::move(path)} {
    // This also refuses a link cycle, and a link that the kernel would not follow (fs.protected_symlinks).
    if (access(path_.c_str(), F_OK) != 0 && errno != ENOENT) throw_write_error(path_);
    if (is_written_through(path_)) {
        file_ = FileDescriptor{open(path_.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC)};
        if (file_.get() < 0) throw_write_error(path_);
        return;
    }
    target_ = resolve_output_path(path_);
    // A link to a read-only file points into a data set or a content store, which rename(2) would not protect.
    if (struct stat status{}; stat(target_.c_str(), &status) == 0 && (status.st_mode & S_IWUSR) == 0)
        target_ = fs::absolute(path_);
    file_ = FileDescriptor{open(target_.parent_path().c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0666)};
    if (file_.get() >= 0) return;
    // NFS and most cluster file systems lack O_TMPFILE, but also delete an unlinked file when it is closed.
    const TemporaryName name{target_};
    file_ = name.create_file(path_);
    remove_stale_temporaries(name.c_str());
}

fs::path AtomicFile::get_child_path() const {
    // In a PID namespace that has its parent's /proc, getpid() would name another process.
    return fs::canonical("/proc/self") / "fd" / std::to_string(file_.get());
}

void AtomicFile::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(::write(file_.get(), bytes.data(), bytes.size()));
        if (written < 0) throw_write_error(path_);
        bytes.remove_prefix(static_cast<size_t>(written));
    }
}

void AtomicFile::commit() const {
    flush_descriptor(file_.get(), path_);
    if (target_.empty()) return;
    const auto link_as = [source = fmt::format("/proc/self/fd/{}", file_.get())](const char* name) {
        return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(target_.c_str())) return;

    // linkat(2) cannot replace a file, and cannot link one that was not opened with O_TMPFILE.
    copy_permissions(target_, file_.get());
    const TemporaryName name{target_};
    if (!link_as(name.c_str())) {
        const FileDescriptor copy = name.create_file(path_);
        copy_permissions(target_, copy.get());
        copy_contents(file_.get(), copy.get(), path_);
        flush_descriptor(copy.get(), path_);
    }
    if (rename(name.c_str(), target_.c_str()) != 0) throw_write_error(path_);
}

}  // namespace clview::detail
