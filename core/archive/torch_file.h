#pragma once

#include "core/archive/pickle.h"
#include "core/archive/zip_reader.h"

namespace fxsleuth {

/// What torch.save wrote: a ZIP archive with a pickle and the storages that it refers to.
class TorchFile {
public:
    /// Throws Error.
    explicit TorchFile(const Buffer& file);

    const pickle::Object& root() const { return m_document.root(); }

    /// Empty unless the object is a plain tensor or parameter with data. Throws Error if it is a damaged one.
    std::optional<Tensor> tensorOf(const pickle::Object& object);

private:
    Tensor rebuildTensor(const std::vector<const pickle::Object*>& arguments, bool namesDType);

    ZipReader m_archive;
    std::string m_folder;
    pickle::Document m_document;
    std::map<std::string, Buffer> m_storages;
};

/// Builds a file that torch.load reads with weights_only=True. Write one value, depth first.
class TorchFileWriter {
public:
    enum class Container { Tuple, List, Dict };

    TorchFileWriter();

    void write(const Datum& value);
    void writeParameter(const Tensor& tensor, bool requiresGrad);
    /// Between these, write the items; for a dict, each key and then its value.
    void begin(Container container);
    void end();

    /// The file, in parts that refer to the tensors' storages instead of copying them.
    std::vector<Buffer> finish();

private:
    void writeTensor(const Tensor& tensor);
    void writeInts(const Shape& integers);
    void writeEmptyHooks();
    void beginCall(std::string_view module, std::string_view name);
    void endCall();
    void writeGlobal(std::string_view module, std::string_view name);

    std::string m_pickle;
    std::vector<Container> m_open;
    std::vector<Buffer> m_storages;
    std::map<std::tuple<const std::byte*, size_t, DType>, size_t> m_storageKeys;
};

} // namespace fxsleuth
