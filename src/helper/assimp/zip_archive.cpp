#include "helper/assimp/zip_archive.h"

#include <array>
#include <clocale>
#include <memory>

#include <archive.h>
#include <archive_entry.h>

#include "helper/assimp/shared_library.h"

namespace clview::detail {

std::optional<std::string> transform_zip_entries(std::string_view bytes, const ZipEntryTransform& transform) {
    const SharedLibrary library{"libarchive", CLVIEW_LIBARCHIVE_SONAME};
#define LIBARCHIVE(name) CLVIEW_FIND_FUNCTION(library, archive_##name)
    using ArchiveHandle = std::unique_ptr<archive, decltype(&archive_free)>;
    std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive converts entry names to the locale's encoding

    const ArchiveHandle reader{LIBARCHIVE(read_new)(), LIBARCHIVE(free)};
    LIBARCHIVE(read_support_format_zip_seekable)(reader.get());
    if (LIBARCHIVE(read_open_memory)(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) return std::nullopt;

    std::string output;
    const auto append_output = [](archive*, void* destination, const void* data, size_t size) noexcept -> la_ssize_t {
        try {
            static_cast<std::string*>(destination)->append(static_cast<const char*>(data), size);
            return static_cast<la_ssize_t>(size);
        } catch (const std::exception&) {
            return -1;
        }
    };
    const ArchiveHandle writer{LIBARCHIVE(write_new)(), LIBARCHIVE(free)};
    LIBARCHIVE(write_set_format_zip)(writer.get());
    LIBARCHIVE(write_zip_set_compression_store)(writer.get());
    LIBARCHIVE(write_set_bytes_in_last_block)(writer.get(), 1);
    if (LIBARCHIVE(write_open)(writer.get(), &output, nullptr, append_output, nullptr) != ARCHIVE_OK)
        return std::nullopt;

    const auto read_data = LIBARCHIVE(read_data);
    while (true) {
        archive_entry* entry = nullptr;
        const int status = LIBARCHIVE(read_next_header)(reader.get(), &entry);
        if (status == ARCHIVE_EOF) break;
        if (status < ARCHIVE_WARN) return std::nullopt;
        const char* const name = LIBARCHIVE(entry_pathname)(entry);
        if (name == nullptr || LIBARCHIVE(entry_filetype)(entry) != AE_IFREG) continue;

        std::string contents;
        std::array<char, 65536> block;
        while (const la_ssize_t size = read_data(reader.get(), block.data(), block.size())) {
            if (size < 0) return std::nullopt;
            contents.append(block.data(), static_cast<size_t>(size));
        }
        transform(name, contents);
        LIBARCHIVE(entry_set_size)(entry, std::ssize(contents));
        if (LIBARCHIVE(write_header)(writer.get(), entry) < ARCHIVE_WARN ||
            LIBARCHIVE(write_data)(writer.get(), contents.data(), contents.size()) < 0)
            return std::nullopt;
    }
    if (LIBARCHIVE(write_close)(writer.get()) != ARCHIVE_OK) return std::nullopt;
    return output;
#undef LIBARCHIVE
}

}  // namespace clview::detail
