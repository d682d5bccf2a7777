#pragma once

#include "core/converter/converter.h"

/// The converter's types as they travel to and from a worker.
namespace fxsleuth::messages {

Json encode(const ConverterSettings& settings);
ConverterSettings decodeSettings(const Json& message);

/// Its kind follows from the request, and its log from what the worker printed.
Json encode(const Failure& failure);
Failure decodeFailure(const Json& message, Failure::Kind kind, const std::string& log);

/// A crash or a time-out as a verdict. `subject` is who was lost: "the converter".
Failure failureOf(const WorkerLost& lost, std::string_view subject, Failure::Kind kind,
                  const std::string& stage);

/// Writes the stage's graph, without its large weights, to `file`. An unchanged stage needs no file: with an
/// empty path it shares the graph of the stage before it.
Json encode(const Stage& stage, const fs::path& file);

/// Sends a `convert` request, and gathers its events and its end into a conversion that made `artifact`.
Conversion runConversion(Worker& worker, const Json& message, const Artifact& artifact,
                         const ConvertRequest& request, const Limits& limits);

/// Sends a `run` request, with the fields of `extra` added. `subject` is who might be lost.
Execution runArtifact(Worker& worker, std::string_view subject, const fs::path& artifact,
                      const RunRequest& request, const Json& extra, const Limits& limits);
/// From a message that has "outputs" or a "failure".
Execution decodeExecution(const Json& message, const std::string& log);

/// Asks a worker for the versions of its libraries. Throws Error or Cancelled.
std::map<std::string, std::string> askVersions(Worker& worker, const Limits& limits);

} // namespace fxsleuth::messages
