#pragma once

#include "core/model/model.h"
#include "core/reference/recording.h"

namespace fxsleuth {

/// Streams a recording out of the worker: contents go to a file at once, and the rest into a description.
class RecordingWriter {
public:
    explicit RecordingWriter(const fs::path& file);
    RecordingWriter(const RecordingWriter&) = delete;
    RecordingWriter& operator=(const RecordingWriter&) = delete;
    ~RecordingWriter();

    /// The storage of the graph's input at that position, which the reader has already. Returns its number.
    size_t addInputStorage(size_t position);
    /// What follows belongs to the next node.
    void beginNode();
    size_t addStorage(Bytes contents);
    void addWrite(size_t storage, Bytes contents);
    void addTensor(const std::string& name, size_t storage, const Tensor& view);
    void addNumber(const std::string& name, const Datum& number);
    void addSeededNode(const std::string& name);

    Json finish();

private:
    Json appendVersion(Bytes contents);

    fs::path m_path;
    AtomicFile m_file;
    std::unique_ptr<Json> m_description;
    std::vector<Datum> m_numbers;
};

/// Maps the file, which may then be deleted.
Recording readRecording(const Json& description, const Model& model);

} // namespace fxsleuth
