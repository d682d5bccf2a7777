#include "core/builtin/file/writer.h"

#include "core/builtin/builder.h"
#include "core/builtin/file/model_tables.h"
#include "core/support/files.h"

#include <array>
#include <future>

namespace fxsleuth::builtin {
namespace {

constexpr size_t kWeightAlignment = 64;
/// XNNPACK reads this far beyond a tensor, which must not leave the mapped file.
constexpr size_t kTrailingBytes = 16;
constexpr size_t kBatchBytes = 8 << 20;
constexpr std::array<std::byte, kWeightAlignment> kZeros{};

/// Each weight is aligned, and has room before it for the length that a flatbuffer's vector starts with.
std::vector<TfliteFile::Weight> placeWeights(const std::vector<Tensor>& weights, size_t end) {
    std::vector<TfliteFile::Weight> placed;
    for (const Tensor& weight : weights) {
        const size_t earliest = end + sizeof(uint32_t);
        placed.push_back({(earliest + kWeightAlignment - 1) / kWeightAlignment * kWeightAlignment, weight});
        end = placed.back().position + weight.byteSize();
    }
    return placed;
}

/// An offset may point anywhere further on, so the weights need never pass through the flatbuffer's builder.
void pointAtWeights(uint8_t* head, const std::vector<TfliteFile::Weight>& weights, WeightPlace place) {
    const auto* buffers = tflite::GetModel(head)->buffers();
    for (size_t i = 0; i < weights.size(); ++i) {
        const auto* table = reinterpret_cast<const flatbuffers::Table*>(buffers->Get(i + 1));
        if (place == WeightPlace::Outside) {
            const size_t field = table->GetAddressOf(tflite::Buffer::VT_OFFSET) - head;
            flatbuffers::WriteScalar<uint64_t>(head + field, weights[i].position);
        } else {
            const size_t field = table->GetAddressOf(tflite::Buffer::VT_DATA) - head;
            flatbuffers::WriteScalar<uint32_t>(head + field, weights[i].position - sizeof(uint32_t) - field);
        }
    }
}

TfliteFile layOut(const std::vector<Signature>& signatures, const FileFormat& format, WeightPlace place) {
    ModelTables tables = buildModelTables(signatures, format, place);
    auto weights = placeWeights(tables.weights, tables.flatbuffer.size());
    pointAtWeights(tables.flatbuffer.data(), weights, place);
    return {Buffer::owning(std::move(tables.flatbuffer)), std::move(weights)};
}

size_t fileSize(const TfliteFile& file) {
    if (file.weights.empty())
        return file.head.size();
    return file.weights.back().position + file.weights.back().data.byteSize() + kTrailingBytes;
}

void writeBatch(AtomicFile& out, const std::vector<TfliteFile::Weight>& denseWeights) {
    for (const auto& [position, data] : denseWeights) {
        const uint32_t length = flatbuffers::EndianScalar(static_cast<uint32_t>(data.byteSize()));
        out.write(Bytes(kZeros).first(position - sizeof(length) - out.size()));
        out.write(std::as_bytes(std::span(&length, 1)));
        out.write(data.storage().bytes());
    }
}

} // namespace

FileFormat FileFormat::of(const ConverterSettings& settings) {
    return {.isCircle = settings.writesCircle(), .hasChannelsLastIo = settings.builtin.hasChannelsLastIo};
}

TfliteFile layOutFile(const std::vector<Signature>& signatures, const FileFormat& format) {
    TfliteFile file = layOut(signatures, format, WeightPlace::Inside);
    if (fileSize(file) < format.flatbufferLimit)
        return file;
    require(!format.isCircle, "the weights need more than the 2 GB that onert, the Circle runtime, can read");
    return layOut(signatures, format, WeightPlace::Outside);
}

void writeTflite(const TfliteFile& file, const fs::path& path, AtomicFile::Durability durability) {
    AtomicFile out(path, durability);
    out.write(file.head.bytes());
    // One batch is transposed while the one before it is written.
    std::future<void> writing = std::async(std::launch::deferred, [] {});
    for (auto next = file.weights.begin(); next != file.weights.end();) {
        std::vector<TfliteFile::Weight> batch;
        const size_t end = next->position + kBatchBytes;
        for (; next != file.weights.end() && next->position < end; ++next)
            batch.push_back({next->position, denseTensor(next->data)});
        writing.get();
        writing = std::async(writeBatch, std::ref(out), std::move(batch));
    }
    writing.get();
    out.write(Bytes(kZeros).first(fileSize(file) - out.size()));
    out.commit();
}

} // namespace fxsleuth::builtin
