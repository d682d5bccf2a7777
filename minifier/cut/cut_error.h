#pragma once

#include "core/support/error.h"

namespace fxsleuth::minifier {

/// These nodes need a value that a program cannot be given, such as a custom object.
class CutError : public Error {
public:
    using Error::Error;
};

} // namespace fxsleuth::minifier
