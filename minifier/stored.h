#pragma once

#include "minifier/result.h"

/// A hunt as a session file keeps it. Later releases must read this: fields are only ever added, and a
/// missing one takes its default. Strings are bytes, which need not be UTF-8. Decoding runs nothing, and
/// throws Error for data that is damaged or from a newer release.
namespace fxsleuth::minifier {

/// All but `journal` and `resumes`, which belong to one run.
Json encodeSettings(const HuntSettings& settings);
HuntSettings decodeSettings(const Json& json);

Json encodeFailure(const Failure& failure);
Failure decodeFailure(const Json& json);

/// Programs, by plain file names such as "culprit-1.pt2".
using StoredFiles = std::map<std::string, Buffer>;

/// Adds the culprits' programs to `files`. The settings go under "settings". Throws Error.
Json encodeResult(const HuntResult& result, StoredFiles& files);
/// `operators` are those of the model under hunt. They name code, so a stored result does not hold them.
HuntResult decodeResult(const Json& json, const StoredFiles& files, const OperatorSources& operators);

/// Weights of a culprit may be mapped from the file of `whole`. Those of the result outlast a rewrite of it.
HuntResult detachedFrom(const Model& whole, HuntResult result);

} // namespace fxsleuth::minifier
