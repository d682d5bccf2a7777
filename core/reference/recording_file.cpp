#include "core/reference/recording_file.h"

#include "core/process/data_transfer.h"

#include <nlohmann/json.hpp>

namespace fxsleuth {
namespace {

constexpr size_t kAlignment = 64;

/// The storage of each of the graph's inputs.
std::vector<Buffer> inputStorages(const Model& model) {
    std::vector<Buffer> storages;
    auto userInput = model.inputs().begin();
    for (const Input& input : model.graph().inputs) {
        const Tensor* tensor = input.kind == InputKind::User ? std::get_if<Tensor>(&*userInput++)
                                                             : model.graph().findWeight(input.name);
        storages.push_back(tensor != nullptr ? tensor->storage() : Buffer());
    }
    return storages;
}

} // namespace

RecordingWriter::RecordingWriter(const fs::path& file)
    : m_path(file), m_file(file, AtomicFile::Durability::Scratch), m_description(std::make_unique<Json>()) {
    for (const char* list : {"storages", "writes", "tensors", "number_names", "seeded_nodes"})
        (*m_description)[list] = Json::array();
}

RecordingWriter::~RecordingWriter() = default;

size_t RecordingWriter::addInputStorage(size_t position) {
    Json& storages = m_description->at("storages");
    storages.push_back(Json::array({Json{{"since", 0}, {"input", position}}}));
    return storages.size() - 1;
}

void RecordingWriter::beginNode() {
    m_description->at("writes").push_back(Json::array());
}

size_t RecordingWriter::addStorage(Bytes contents) {
    Json& storages = m_description->at("storages");
    storages.push_back(Json::array({appendVersion(contents)}));
    return storages.size() - 1;
}

void RecordingWriter::addWrite(size_t storage, Bytes contents) {
    m_description->at("storages").at(storage).push_back(appendVersion(contents));
    m_description->at("writes").back().push_back(storage);
}

void RecordingWriter::addTensor(const std::string& name, size_t storage, const Tensor& view) {
    m_description->at("tensors").push_back({{"name", name},
                                            {"storage", storage},
                                            {"dtype", nameOf(view.dtype())},
                                            {"shape", view.shape()},
                                            {"strides", view.strides()},
                                            {"offset", view.offset()}});
}

void RecordingWriter::addNumber(const std::string& name, const Datum& number) {
    m_description->at("number_names").push_back(name);
    m_numbers.push_back(number);
}

void RecordingWriter::addSeededNode(const std::string& name) {
    m_description->at("seeded_nodes").push_back(name);
}

Json RecordingWriter::finish() {
    m_file.commit();
    (*m_description)["file"] = m_path.string();
    (*m_description)["numbers"] = exportData(m_numbers, m_path.string() + ".numbers");
    return std::move(*m_description);
}

Json RecordingWriter::appendVersion(Bytes contents) {
    m_file.write(std::string((kAlignment - m_file.size() % kAlignment) % kAlignment, '\0'));
    const size_t start = m_file.size();
    m_file.write(contents);
    return {{"since", m_description->at("writes").size()}, {"start", start}, {"size", contents.size()}};
}

Recording readRecording(const Json& description, const Model& model) {
    const Buffer file = mapFile(description.at("file").get<std::string>());
    const std::vector<Buffer> inputs = inputStorages(model);
    Recording recording;
    description.at("writes").get_to(recording.writes);
    description.at("seeded_nodes").get_to(recording.seededNodes);
    for (const Json& storage : description.at("storages")) {
        auto& versions = recording.storages.emplace_back();
        for (const Json& version : storage) {
            const auto number = [&](const char* key) { return version.at(key).get<size_t>(); };
            versions.push_back({number("since"), version.contains("input")
                                                     ? inputs.at(number("input"))
                                                     : file.slice(number("start"), number("size"))});
        }
    }
    for (const Json& tensor : description.at("tensors")) {
        recording.tensors[tensor.at("name").get<std::string>()] = {
            .storage = tensor.at("storage").get<size_t>(),
            .dtype = dtypeNamed(tensor.at("dtype").get<std::string>()).value(),
            .shape = tensor.at("shape").get<Shape>(),
            .strides = tensor.at("strides").get<Shape>(),
            .offset = tensor.at("offset").get<int64_t>(),
        };
    }
    const std::vector<Datum> numbers = importData(description.at("numbers"));
    for (size_t i = 0; i < numbers.size(); ++i)
        recording.numbers[description.at("number_names").at(i).get<std::string>()] = numbers[i];
    return recording;
}

} // namespace fxsleuth
