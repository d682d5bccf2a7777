#pragma once

#include <span>
#include <string_view>

namespace fxsleuth {

/// A format that the built-in converter writes. Users choose it as a converter of that name.
struct BuiltinTarget {
    std::string_view name;
    std::string_view artifactSuffix;
    bool takesSeveralMethods = false;
};

inline constexpr BuiltinTarget kLiteRtTarget{"builtin", ".tflite", true};
/// onert runs only a file's first subgraph.
inline constexpr BuiltinTarget kCircleTarget{"builtin-circle", ".circle"};

/// Null for any other name.
const BuiltinTarget* findBuiltinTarget(std::string_view name);

/// A converter that we drive through Python.
struct ExternalConverter {
    std::string_view name;
    /// Its file in resources/python/fxsleuth/workers/converters.
    std::string_view module;
    /// Its file in resources/environments.
    std::string_view environment;
    /// The distributions that it cannot work without, its own first, with spaces between them.
    std::string_view packages;
    std::string_view artifactSuffix;
    bool takesSeveralMethods = false;
};

std::span<const ExternalConverter> externalConverters();

/// Null for any other name. A name that ends in .py is a user's pipeline file, which has no environment.
const ExternalConverter* findExternalConverter(std::string_view name);

/// Whether it converts the programs of a file together.
bool takesSeveralMethods(std::string_view converter);

/// Throws Error if that many programs are more than it takes.
void requireMethodsFit(std::string_view converter, size_t methods);

} // namespace fxsleuth
