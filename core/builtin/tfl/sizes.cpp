#include "core/builtin/tfl/tfl.h"

#include <algorithm>

namespace fxsleuth::builtin::tfl {

Value integers(Builder& builder, const Sizes& values) {
    return builder.integers(values, DType::Int32);
}

Value number(Builder& builder, const Size& size) {
    return builder.scalar(size.fixed(), DType::Int32);
}

} // namespace fxsleuth::builtin::tfl
