// Operators that choose a scale and a zero point as the model runs. PyTorch computes both in float32.
#include "core/builtin/aten.h"
#include "core/builtin/operators/quantised/tables.h"

#include <limits>

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Value atLeast(const Value& x, double limit) {
    return binary("maximum.default", x, limit);
}

Value atMost(const Value& x, double limit) {
    return binary("minimum.default", x, limit);
}

/// The smallest range that holds zero and the whole input, or each of its rows.
struct Range {
    Value low;
    Value high;

    Range(const Call& call, bool isByRow) {
        Value x = call.input();
        require(x.dtype == DType::Float32, "it chooses a scale in {}", nameOf(x.dtype));
        if (!isByRow || x.rank() == 0)
            x = reshape(x, {x.count()});
        low = atMost(reduce("amin.default", x, {x.rank() - 1}, true), 0);
        high = atLeast(reduce("amax.default", x, {x.rank() - 1}, true), 0);
    }

    Value peak() const { return binary("maximum.default", high, unary("neg", low)); }
};

Values asResults(const Call& call, const Value& scale, const Value& zeroPoint) {
    return {cast(reshape(scale, call.shape(0)), call.dtype(0)),
            cast(reshape(zeroPoint, call.shape(1)), call.dtype(1))};
}

Values chooseAffine(const Call& call) {
    const Range range(call, false);
    const double lowest = call["quant_min"].toDouble();
    const double highest = call["quant_max"].toDouble();
    const Value scale = atLeast((range.high - range.low) / (highest - lowest), call["eps"].toDouble());
    const Value zeroPoint = unary("neg", unary("round", range.low / scale)) + lowest;
    return asResults(call, scale, atMost(atLeast(zeroPoint, lowest), highest));
}

Values chooseSymmetric(const Call& call) {
    const double steps = call["quant_max"].toDouble() - call["quant_min"].toDouble();
    const Value scale = atLeast(Range(call, false).peak() / (steps / 2), call["eps"].toDouble());
    const auto* dtype = call["dtype"].as<DType>();
    return asResults(call, scale,
                     call.builder.scalar(dtype != nullptr && *dtype == DType::UInt8 ? 128 : 0, DType::Int64));
}

Values chooseSymmetricPerToken(const Call& call) {
    const Value scale = atLeast(Range(call, true).peak(), 1e-5) / INT8_MAX;
    return asResults(call, scale, full(call.builder, scale.shape, 0, scale.dtype));
}

Values chooseAffinePerToken(const Call& call) {
    const Range range(call, true);
    const Value scale = atLeast((range.high - range.low) / UINT8_MAX, std::numeric_limits<float>::epsilon());
    const Value low = range.low / scale;
    const Value high = range.high / scale;
    const Value zeroPoint = where(compare("gt", (low + INT8_MIN) + (high + INT8_MAX), 0),
                                  unary("neg", low) + INT8_MIN, unary("neg", high) + INT8_MAX);
    return asResults(call, scale, unary("round", atMost(atLeast(zeroPoint, INT8_MIN), INT8_MAX)));
}

} // namespace

std::vector<Decomposition> calibrationDecompositions() {
    return {
        {"quantized_decomposed::choose_qparams.tensor", chooseAffine},
        {"quantized_decomposed::choose_qparams_symmetric.tensor", chooseSymmetric},
        {"quantized_decomposed::choose_qparams_per_token", chooseSymmetricPerToken},
        {"quantized_decomposed::choose_qparams_per_token_asymmetric "
         "quantized_decomposed::_choose_qparams_per_token_asymmetric_impl",
         chooseAffinePerToken},
    };
}

} // namespace fxsleuth::builtin
