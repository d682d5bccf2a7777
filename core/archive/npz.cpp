#include "core/archive/npz.h"

#include "core/archive/byte_reader.h"
#include "core/archive/zip_reader.h"
#include "core/archive/zip_writer.h"
#include "core/support/text.h"
#include "core/tensor/pieces.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace fxsleuth {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::string_view kSuffix = ".npy";
constexpr size_t kHeaderAlignment = 64;

/// NumPy's code for the type, such as "f4"; empty if NumPy has no such type.
std::string typeCode(DType dtype) {
    const DTypeInfo& info = infoOf(dtype);
    if (dtype == DType::BFloat16 || dtype == DType::Complex32 || (isFloating(dtype) && info.size == 1))
        return {};
    return fmt::format("{}{}", "buifc"[static_cast<int>(info.kind)], info.size);
}

/// The text after `'key':` in the header, which is a Python dict literal.
std::string_view headerField(std::string_view header, std::string_view key) {
    const std::string label = fmt::format("'{}':", key);
    const size_t at = header.find(label);
    if (at == std::string_view::npos)
        throw Error("its header lacks {}", key);
    return trim(header.substr(at + label.size()));
}

DType parseDType(std::string_view field) {
    const std::string_view code =
        field.starts_with('\'') ? field.substr(1, field.find('\'', 1) - 1) : "structured";
    if (code.starts_with('>'))
        throw Error("it is big-endian");
    for (const DTypeInfo& info : allDTypes()) {
        if (code.size() > 1 && code.substr(1) == typeCode(info.dtype))
            return info.dtype;
    }
    throw Error("its type ({}) is not a number or a boolean", printable(code.substr(0, 16)));
}

Shape parseShape(std::string_view field) {
    if (!field.starts_with('('))
        throw Error("its shape is not a tuple");
    Shape shape;
    for (const std::string_view part : split(field.substr(1, field.find(')') - 1), ',')) {
        const std::string_view digits = trim(part);
        if (!digits.empty() &&
            std::from_chars(digits.begin(), digits.end(), shape.emplace_back()).ec != std::errc())
            throw Error("its shape holds something other than sizes");
    }
    return shape;
}

DType numPyTypeFor(DType dtype) {
    return !typeCode(dtype).empty() ? dtype : isComplex(dtype) ? DType::Complex64 : DType::Float32;
}

Tensor inNumPyType(const Tensor& tensor) {
    if (numPyTypeFor(tensor.dtype()) == tensor.dtype())
        return tensor.contiguous();
    const std::vector<double> values = tensor.toDoubles();
    return {numPyTypeFor(tensor.dtype()), tensor.shape(),
            Buffer::owning(std::vector<float>(values.begin(), values.end()))};
}

std::string npyHeader(const Tensor& tensor) {
    std::string dict = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   typeCode(numPyTypeFor(tensor.dtype())), fmt::join(tensor.shape(), ", "),
                                   tensor.shape().size() == 1 ? "," : "");
    const size_t unpadded = kMagic.size() + 4 + dict.size() + 1;
    dict.append((kHeaderAlignment - unpadded % kHeaderAlignment) % kHeaderAlignment, ' ').append("\n");
    std::string header(kMagic);
    appendField<uint16_t>(header, 1); // Version 1.0.
    appendField<uint16_t>(header, dict.size());
    return header + dict;
}

} // namespace

Tensor parseNpy(const Buffer& file) {
    if (!file.text().starts_with(kMagic))
        throw Error("it is not a NumPy array");
    ByteReader reader(file.text(), kMagic.size());
    const bool hasShortHeader = reader.take(2)[0] == 1;
    const std::string_view header =
        reader.take(hasShortHeader ? reader.read<uint16_t>() : reader.read<uint32_t>());
    const DType dtype = parseDType(headerField(header, "descr"));
    const Shape shape = parseShape(headerField(header, "shape"));
    const Buffer data = file.slice(file.size() - reader.remaining(), reader.remaining());
    if (!headerField(header, "fortran_order").starts_with("True"))
        return Tensor(dtype, shape, data).contiguous();
    Shape strides = contiguousStrides(Shape(shape.rbegin(), shape.rend()));
    std::ranges::reverse(strides);
    return Tensor(dtype, shape, strides, 0, data).contiguous();
}

std::vector<NamedTensor> readNpz(const fs::path& path) {
    const Buffer file = mapFile(path);
    std::string context;
    try {
        if (!ZipReader::hasSignature(file))
            throw Error("it is {}",
                        file.text().starts_with(kMagic) ? "a single .npy array" : "not an .npz archive");
        const ZipReader archive(file);
        std::vector<NamedTensor> arrays;
        for (const std::string& entry : archive.names()) {
            const std::string name =
                entry.substr(0, entry.size() - (entry.ends_with(kSuffix) ? kSuffix.size() : 0));
            context = fmt::format("the array {} in ", printable(name));
            arrays.push_back({name, parseNpy(archive.read(entry))});
        }
        return arrays;
    } catch (const Error& error) {
        throw Error("cannot read {}{}: {}; save numeric arrays with numpy.savez(file, name=array)", context,
                    printable(path.string()), error.what());
    }
}

void writeNpy(const Tensor& tensor, const std::function<void(Bytes)>& write) {
    write(bytesOf(npyHeader(tensor)));
    for (int64_t position = 0; position < tensor.count();) {
        const Tensor piece = inNumPyType(pieceAt(tensor, position));
        write(piece.storage().bytes());
        position += piece.count();
    }
}

void writeNpz(const std::vector<NamedTensor>& arrays, AtomicFile& file) {
    ZipWriter archive([&](Bytes bytes) { file.write(bytes); });
    for (const auto& [name, tensor] : arrays) {
        const Tensor dense = inNumPyType(tensor);
        archive.add(name + std::string(kSuffix),
                    {Buffer::copyOf(bytesOf(npyHeader(dense))), dense.storage()});
    }
    archive.finish();
}

} // namespace fxsleuth
