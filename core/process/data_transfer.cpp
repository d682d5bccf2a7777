#include "core/process/data_transfer.h"

#include "core/support/error.h"
#include "core/support/overloaded.h"

#include <nlohmann/json.hpp>

#include <charconv>

namespace fxsleuth {
namespace {

// LibTorch and LiteRT both align their own tensors to this.
constexpr size_t kAlignment = 64;

/// Writes each storage once.
class StorageFile {
public:
    explicit StorageFile(const fs::path& path) : m_file(path, AtomicFile::Durability::Scratch) {}

    /// Returns where it starts.
    size_t add(const Buffer& storage) {
        const auto [entry, isNew] = m_starts.try_emplace({storage.data(), storage.size()});
        if (isNew) {
            m_file.write(std::string(-m_file.size() % kAlignment, '\0'));
            entry->second = m_file.size();
            m_file.write(storage.bytes());
        }
        return entry->second;
    }
    void commit() { m_file.commit(); }

private:
    AtomicFile m_file;
    std::map<std::pair<const std::byte*, size_t>, size_t> m_starts;
};

Json describeTensor(const Tensor& tensor, StorageFile& storages) {
    Json description;
    description["dtype"] = nameOf(tensor.dtype());
    description["shape"] = tensor.shape();
    description["strides"] = tensor.strides();
    description["offset"] = tensor.offset();
    description["storage_start"] = storages.add(tensor.storage());
    description["storage_size"] = tensor.storage().size();
    return description;
}

Datum readDatum(const Json& value, const Buffer& file) {
    if (value.is_null())
        return {};
    if (value.is_boolean())
        return value.get<bool>();
    if (value.is_number_integer())
        return value.get<int64_t>();
    if (value.is_string())
        return value.get<std::string>();
    if (value.contains("float")) {
        const std::string text = value["float"];
        double number = 0;
        if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc())
            throw Error("a worker sent {} as a number; please report this", text);
        return number;
    }
    const std::string dtypeName = value.at("dtype");
    const std::optional<DType> dtype = dtypeNamed(dtypeName);
    if (!dtype)
        throw Error("a worker sent a tensor of the unknown type {}; please report this", dtypeName);
    return Tensor(*dtype, value.at("shape").get<Shape>(), value.at("strides").get<Shape>(),
                  value.at("offset"), file.slice(value.at("storage_start"), value.at("storage_size")));
}

} // namespace

Json exportData(const std::vector<Datum>& data, const fs::path& file) {
    StorageFile storages(file);
    const Overloaded describe{
        [](std::monostate) { return Json(); },
        // As text, since JSON has no NaN or infinity.
        [](double number) { return Json{{"float", fmt::format("{}", number)}}; },
        [&](const Tensor& tensor) { return describeTensor(tensor, storages); },
        [](const auto& plain) { return Json(plain); },
    };
    Json values = Json::array();
    for (const Datum& datum : data)
        values.push_back(std::visit(describe, datum));
    storages.commit();
    return {{"file", file.string()}, {"values", std::move(values)}};
}

std::vector<Datum> importData(const Json& description) {
    try {
        const Buffer file = mapFile(description.at("file").get<std::string>());
        std::vector<Datum> data;
        for (const Json& value : description.at("values"))
            data.push_back(readDatum(value, file));
        return data;
    } catch (const Json::exception& error) {
        throw Error("a worker sent malformed data: {}; please report this", error.what());
    }
}

} // namespace fxsleuth
