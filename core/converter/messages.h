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
Stage decodeStage(const Json& message, const std::vector<Stage>& earlier);

/// Asks a worker for the versions of its libraries. Throws Error or Cancelled.
std::map<std::string, std::string> askVersions(Worker& worker, const Limits& limits);

} // namespace fxsleuth::messages
