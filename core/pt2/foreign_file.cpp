#include "core/pt2/foreign_file.h"

#include "core/archive/zip_reader.h"

#include <algorithm>

namespace fxsleuth::pt2 {
namespace {

const std::string kHowToExport =
    "torch.export.save(torch.export.export(model, example_inputs), \"model.pt2\")";
const std::string kLoadThenExport = "load it into its nn.Module, then save that with " + kHowToExport;

std::string describeArchive(const ZipReader& archive) {
    const auto has = [&](std::string_view part) {
        return std::ranges::any_of(
            archive.names(), [&](const std::string& name) { return name.find(part) != std::string::npos; });
    };
    if (has("/constants.pkl"))
        return "a TorchScript file; save the original nn.Module with " + kHowToExport;
    if (has("/data.pkl"))
        return "a state dict or checkpoint from torch.save, which holds no graph; " + kLoadThenExport;
    if (has("/aotinductor/"))
        return "an AOTInductor package, which holds compiled code and no graph; save the program with "
               "torch.export.save";
    if (has(".npy"))
        return "a NumPy archive; pass it with --inputs, and name a .pt2 as the model";
    if (has(".pt2"))
        return "a ZIP archive with a .pt2 inside; unpack it first";
    return "a ZIP archive with no exported program in it; save one with " + kHowToExport;
}

} // namespace

std::string describeForeignFile(const Buffer& file) {
    const std::string_view text = file.text();
    const auto hasAt = [&](size_t offset, std::string_view mark) {
        return text.size() >= offset && text.substr(offset).starts_with(mark);
    };
    if (text.empty())
        return "empty; copy it again, or save it anew with " + kHowToExport;
    if (ZipReader::hasSignature(file))
        return describeArchive(ZipReader(file));
    if (hasAt(0, "version https://git-lfs"))
        return "a Git LFS pointer, not the model itself; fetch the model with `git lfs pull`";
    if (hasAt(4, "TFL3") || hasAt(4, "CIR0") || hasAt(4, "ET1"))
        return "a converted model; name the .pt2 that it was converted from";
    if (hasAt(8, "{\""))
        return "a safetensors file, which holds weights and no graph; " + kLoadThenExport;
    if (hasAt(0, "\x80"))
        return "a pickle, such as a state dict from an old torch.save, which holds no graph; " +
               kLoadThenExport;
    // An ONNX model starts with its small IR version, and then the producer's name or a later field.
    if (hasAt(0, "\x08") && text.size() > 2 && text[1] > 0 &&
        std::string_view("\x12\x1a\x22\x28\x32\x3a\x42").find(text[2]) != std::string_view::npos)
        return "an ONNX model; save the PyTorch model that it came from with " + kHowToExport;
    return "not a .pt2 archive; save one with " + kHowToExport;
}

} // namespace fxsleuth::pt2
