#include "core/builtin/operators/linalg/tables.h"
#include "core/builtin/operators/linalg/transform.h"
#include "core/builtin/operators/tensor/primitives.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

int64_t hopOf(const Call& call) {
    return call.has("hop_length") ? call.integer("hop_length") : call.integer("n_fft") / 4;
}

/// Centred in a frame.
Value windowOf(const Call& call) {
    const int64_t length = call.integer("n_fft");
    const int64_t width = call.has("win_length") ? call.integer("win_length") : length;
    const Value window =
        call.has("window") ? call.tensor("window") : full(call.builder, {width}, 1, DType::Float32);
    require(!isComplex(window.dtype), "its window is complex");
    const int64_t margin = (length - width) / 2;
    return padAlong(window, 0, margin, length - width - margin, 0);
}

/// Where in the signal each sample of each frame lies.
Value placesOfSamples(const Call& call, const Size& frames) {
    const Value starts = unsqueeze(positions(call.builder, frames, DType::Int32) * hopOf(call), 1);
    return starts + positions(call.builder, call.integer("n_fft"), DType::Int32);
}

Complex transposed(const Complex& z) {
    return {transpose(z.real, -2, -1), transpose(z.imaginaryOrZeros(), -2, -1)};
}

Values spectrogram(const Call& call) {
    const Value x = call.input();
    require(!isComplex(x.dtype), "its signal is complex");
    require(!call.has("align_to_window") || !call["align_to_window"].toBool(),
            "it aligns frames to the window");
    const int64_t axis = x.rank() - 1;
    const Value frames = take(x, axis, placesOfSamples(call, call.shape().at(axis + 1)));
    const Transform transform{.half = !call.has("onesided") || call["onesided"].toBool() ? Half::Output
                                                                                         : Half::Neither,
                              .scaling = call["normalized"].toBool() ? Scaling::ByRoot : Scaling::None};
    const Complex spectra = transposed(
        transformAlong(partsOf(frames * windowOf(call)), axis + 1, call.integer("n_fft"), transform));
    return isComplex(call.dtype()) ? fromParts(spectra) : asPairs(spectra);
}

Values signalOf(const Call& call) {
    require(!isComplex(call.dtype()), "its signal is complex");
    const int64_t length = call.integer("n_fft");
    const Complex spectra = transposed(partsOf(call.input()));
    const int64_t axis = spectra.real.rank() - 2;
    const Size frames = spectra.real.size(axis);
    const Value places = flatten(placesOfSamples(call, frames));
    const Size span = (frames - 1) * hopOf(call) + length;
    const Size start = call["center"].toBool() ? length / 2 : 0;
    const Size wanted = call.shape().back();
    const Size kept = call.has("length") ? smaller(wanted, span - start) : wanted;
    const auto overlapped = [&](const Value& pieces) {
        const int64_t last = pieces.rank() - 2;
        const Value samples = reshape(pieces, joinShapes({subShape(pieces.shape, 0, last), places.shape}));
        return slice(sumAt(samples, last, places, span), last, start, kept);
    };

    const Transform transform{false, Half::Input,
                              call["normalized"].toBool() ? Scaling::ByRoot : Scaling::ByLength};
    const Value window = windowOf(call);
    const Value envelope = overlapped(expand(window * window, {frames, length}));
    const Value signal = overlapped(transformAlong(spectra, axis + 1, length, transform).real * window);
    return padAlong(signal / envelope, axis, 0, wanted - kept, 0);
}

} // namespace

std::vector<Decomposition> spectrogramDecompositions() {
    return {{"stft", spectrogram}, {"istft", signalOf}};
}

} // namespace fxsleuth::builtin
