#include "core/archive/torch_file.h"

#include "core/archive/byte_reader.h"
#include "core/archive/pickle_opcodes.h"
#include "core/archive/zip_writer.h"
#include "core/support/overloaded.h"
#include "core/support/text.h"

#include <algorithm>
#include <array>
#include <bit>

namespace fxsleuth {
namespace {

using pickle::Object;
using pickle::Opcode;

struct StorageClass {
    DType dtype;
    std::string_view name;
};

// Newer dtypes have no class of their own; their tensors name the dtype instead.
constexpr auto kStorageClasses = std::to_array<StorageClass>({
    {DType::Bool, "BoolStorage"},
    {DType::UInt8, "ByteStorage"},
    {DType::Int8, "CharStorage"},
    {DType::Int16, "ShortStorage"},
    {DType::Int32, "IntStorage"},
    {DType::Int64, "LongStorage"},
    {DType::Float16, "HalfStorage"},
    {DType::BFloat16, "BFloat16Storage"},
    {DType::Float32, "FloatStorage"},
    {DType::Float64, "DoubleStorage"},
    {DType::Complex64, "ComplexFloatStorage"},
    {DType::Complex128, "ComplexDoubleStorage"},
});

constexpr std::string_view kPickleName = "data.pkl";
constexpr size_t kMaxPickleSize = 100'000'000;

std::string findFolder(const ZipReader& archive) {
    for (const std::string& name : archive.names()) {
        const std::string folder = name.substr(0, name.find('/') + 1);
        if (name.substr(folder.size()) == kPickleName)
            return folder;
    }
    throw Error("saved tensors lack their {}", kPickleName);
}

std::string_view lastComponent(std::string_view name) {
    return name.substr(name.rfind('.') + 1);
}

void appendOpcode(std::string& out, Opcode opcode) {
    out += static_cast<char>(opcode);
}

} // namespace

TorchFile::TorchFile(const Buffer& file)
    : m_archive(file), m_folder(findFolder(m_archive)),
      m_document(m_archive.read(m_folder + std::string(kPickleName), kMaxPickleSize).text()) {
    if (m_archive.contains(m_folder + "byteorder") &&
        m_archive.read(m_folder + "byteorder").text() != "little")
        throw Error("its tensors are big-endian");
}

std::optional<Tensor> TorchFile::tensorOf(const Object& object) {
    const Object* call = &object;
    if (call->name.starts_with("torch._utils._rebuild_parameter") ||
        call->name == "torch._utils._rebuild_device_tensor_from_cpu_tensor") {
        call = &call->at(0);
    }
    std::string_view function = call->name;
    // A plain tensor with Python attributes comes as (function, type, arguments, attributes).
    if (function == "torch._tensor._rebuild_from_type_v2" && call->at(1).name == "torch.Tensor") {
        function = call->at(0).name;
        call = &call->at(2);
    }
    const bool namesDType = function == "torch._utils._rebuild_tensor_v3";
    if (!namesDType && function != "torch._utils._rebuild_tensor_v2")
        return std::nullopt;
    return rebuildTensor(call->items, namesDType);
}

Tensor TorchFile::rebuildTensor(const std::vector<const Object*>& arguments, bool namesDType) {
    // (storage, offset, sizes, strides, requires_grad, hooks[, dtype][, lazy conjugation and negation])
    const size_t required = namesDType ? 7 : 6;
    if (arguments.size() < required)
        throw Error("a saved tensor has {} parts, not {}", arguments.size(), required);
    if (arguments.size() > required && !arguments[required]->entries.empty())
        throw Error("a saved tensor is a lazily conjugated or negated view");

    // ("storage", class, key, device, size)
    const Object& storage = *arguments[0];
    const std::string_view typeName = lastComponent(namesDType ? arguments[6]->name : storage.at(1).name);
    const auto storageClass = std::ranges::find(kStorageClasses, typeName, &StorageClass::name);
    const auto dtype = storageClass != kStorageClasses.end() ? storageClass->dtype : dtypeNamed(typeName);
    if (!dtype)
        throw Error("a saved tensor has the unknown type {}", printable(typeName));

    const std::string& key = storage.at(2).toString();
    if (!m_storages.contains(key))
        m_storages[key] = m_archive.map(m_folder + "data/" + key);
    return {*dtype, arguments[2]->toInts(), arguments[3]->toInts(), arguments[1]->toInt(), m_storages[key]};
}

TorchFileWriter::TorchFileWriter() {
    appendOpcode(m_pickle, Opcode::Protocol);
    m_pickle += '\2';
}

void TorchFileWriter::write(const Datum& value) {
    std::visit(Overloaded{
                   [&](std::monostate) { appendOpcode(m_pickle, Opcode::None); },
                   [&](bool flag) { appendOpcode(m_pickle, flag ? Opcode::True : Opcode::False); },
                   [&](int64_t integer) {
                       appendOpcode(m_pickle, Opcode::Long1);
                       appendField<uint8_t>(m_pickle, sizeof integer);
                       appendField<int64_t>(m_pickle, integer);
                   },
                   [&](double real) {
                       appendOpcode(m_pickle, Opcode::BinFloat);
                       appendField<uint64_t>(m_pickle, __builtin_bswap64(std::bit_cast<uint64_t>(real)));
                   },
                   [&](const std::string& text) {
                       appendOpcode(m_pickle, Opcode::BinUnicode);
                       appendField<uint32_t>(m_pickle, text.size());
                       m_pickle += text;
                   },
                   [&](const Tensor& tensor) { writeTensor(tensor); },
               },
               value);
}

void TorchFileWriter::writeParameter(const Tensor& tensor, bool requiresGrad) {
    beginCall("torch._utils", "_rebuild_parameter");
    writeTensor(tensor);
    write(requiresGrad);
    writeEmptyHooks();
    endCall();
}

void TorchFileWriter::begin(Container container) {
    if (container != Container::Tuple)
        appendOpcode(m_pickle, container == Container::List ? Opcode::EmptyList : Opcode::EmptyDict);
    appendOpcode(m_pickle, Opcode::Mark);
    m_open.push_back(container);
}

void TorchFileWriter::end() {
    switch (m_open.back()) {
    case Container::Tuple: appendOpcode(m_pickle, Opcode::Tuple); break;
    case Container::List: appendOpcode(m_pickle, Opcode::Appends); break;
    case Container::Dict: appendOpcode(m_pickle, Opcode::SetItems); break;
    }
    m_open.pop_back();
}

std::vector<Buffer> TorchFileWriter::finish() {
    appendOpcode(m_pickle, Opcode::Stop);
    std::vector<Buffer> parts;
    const Buffer* current = nullptr;
    ZipWriter archive([&](Bytes bytes) {
        const bool isStorage = current != nullptr && bytes.data() == current->data();
        parts.push_back(isStorage ? *current : Buffer::copyOf(bytes));
    });
    archive.add("archive/data.pkl", m_pickle);
    archive.add("archive/byteorder", "little");
    archive.add("archive/version", "3\n");
    for (size_t key = 0; key < m_storages.size(); ++key) {
        current = &m_storages[key];
        archive.add(fmt::format("archive/data/{}", key), {*current});
    }
    archive.finish();
    return parts;
}

void TorchFileWriter::writeTensor(const Tensor& tensor) {
    const auto storageClass = std::ranges::find(kStorageClasses, tensor.dtype(), &StorageClass::dtype);
    const bool namesDType = storageClass == kStorageClasses.end();
    const size_t elementSize = sizeOf(tensor.dtype());
    const Buffer storage = tensor.storage().slice(0, tensor.storage().size() / elementSize * elementSize);
    const auto [key, isNew] =
        m_storageKeys.try_emplace({storage.data(), storage.size(), tensor.dtype()}, m_storages.size());
    if (isNew)
        m_storages.push_back(storage);

    beginCall("torch._utils", namesDType ? "_rebuild_tensor_v3" : "_rebuild_tensor_v2");
    begin(Container::Tuple);
    write(std::string("storage"));
    writeGlobal(namesDType ? "torch.storage" : "torch", namesDType ? "UntypedStorage" : storageClass->name);
    write(std::to_string(key->second));
    write(std::string("cpu"));
    write(static_cast<int64_t>(storage.size() / (namesDType ? 1 : elementSize)));
    end();
    appendOpcode(m_pickle, Opcode::BinPersistentId);
    write(tensor.offset());
    writeInts(tensor.shape());
    writeInts(tensor.strides());
    write(false);
    writeEmptyHooks();
    if (namesDType)
        writeGlobal("torch", nameOf(tensor.dtype()));
    endCall();
}

void TorchFileWriter::writeInts(const Shape& integers) {
    begin(Container::Tuple);
    for (const int64_t integer : integers)
        write(integer);
    end();
}

void TorchFileWriter::writeEmptyHooks() {
    beginCall("collections", "OrderedDict");
    endCall();
}

void TorchFileWriter::beginCall(std::string_view module, std::string_view name) {
    writeGlobal(module, name);
    begin(Container::Tuple);
}

void TorchFileWriter::endCall() {
    end();
    appendOpcode(m_pickle, Opcode::Reduce);
}

void TorchFileWriter::writeGlobal(std::string_view module, std::string_view name) {
    appendOpcode(m_pickle, Opcode::Global);
    m_pickle += fmt::format("{}\n{}\n", module, name);
}

} // namespace fxsleuth
