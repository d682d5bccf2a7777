#pragma once

#include "core/archive/zip_writer.h"
#include "core/support/files.h"

namespace fxsleuth::minifier {

/// What GitHub lets an issue attach.
inline constexpr size_t kAttachmentLimit = 25'000'000;

/// The zip of a culprit's folder. It leaves out what the script can do without, if that makes it fit.
class Bundle {
public:
    /// Compresses the files that are there. `needsProgram` says whether repro.py reads repro.pt2.
    Bundle(fs::path folder, bool needsProgram, size_t limit = kAttachmentLimit);

    /// One line on what was left out, or on why it is too large. Empty if it holds everything and fits.
    const std::string& remark() const { return m_remark; }
    /// Adds report.md, which comes last because it repeats the remark, and writes the zip. Throws Error.
    void write() const;

private:
    struct Member {
        std::string_view name;
        Buffer contents;
        /// Empty if even this is beyond the limit.
        std::optional<Deflated> deflated;

        size_t size() const { return deflated ? deflated->data.size() : contents.size(); }
    };

    fs::path m_folder;
    std::vector<Member> m_members;
    std::string m_remark;
};

} // namespace fxsleuth::minifier
