#pragma once

#include "core/graph/print.h"
#include "core/model/model.h"

namespace fxsleuth {

/// Why a model does not work with a converter. That is an answer; bad input and a broken set-up throw Error.
struct Failure {
    enum class Kind { Convert, Run, Mismatch };

    Kind kind = Kind::Convert;
    /// The converter's stage, "run" for the runtime, or "compare".
    std::string stage;
    /// An exception's type, a signal, "timeout", or for a mismatch the name of its Difference.
    std::string type;
    /// For people. It may have several lines; the first stands alone.
    std::string message;
    /// The nodes of the user's program that are blamed, and the operator of the first, where known.
    std::vector<std::string> nodes;
    std::string op;
    std::string log;
};

/// "convert", "run" or "mismatch".
std::string_view nameOf(Failure::Kind kind);

/// The program as a pass left it.
struct Stage {
    std::string name;
    bool changedSomething = true;
    Seconds duration{};
    /// Only small constants have their data. Null for a stage that exists only as text.
    std::shared_ptr<const Graph> graph;
    std::vector<Line> text;

    /// The text, or else the graph printed.
    std::vector<Line> lines() const;
};

/// A converted model in a scratch file, which lasts as long as any copy of this.
struct Artifact {
    fs::path path;
    std::shared_ptr<const ScratchFolder> folder;
};

struct Conversion {
    /// Those that finished, in order; empty unless asked for.
    std::vector<Stage> stages;
    std::vector<std::string> warnings;
    // Exactly one of these is set.
    std::optional<Artifact> artifact;
    std::optional<Failure> failure;
};

struct Execution {
    /// In the order of the program's flat user outputs that are tensors.
    std::vector<Tensor> outputs;
    std::optional<Failure> failure;
};

struct ConvertRequest {
    bool captureStages = false;
    /// Called with each stage's name as it starts, on the caller's thread.
    std::function<void(const std::string& stage)> onStage;
};

enum class Precision { Fp32, Fp16 };

/// "fp32" or "fp16".
std::string_view nameOf(Precision precision);

/// A converter and its options, as the user chose them.
struct ConverterSettings {
    std::string name = "builtin";
    Precision precision = Precision::Fp32;
    /// The Python that runs it or its runtime; empty means ours.
    fs::path python;

    /// The command-line options that choose the same again.
    std::vector<std::string> toArguments() const;
};

/// Program in; stages and an artifact or a failure out; run the artifact. The work happens in warm child
/// processes, whose crashes and time-outs are failures. For one thread at a time.
class Converter {
public:
    virtual ~Converter() = default;

    virtual const ConverterSettings& settings() const = 0;
    /// Each library involved, with its version.
    virtual std::map<std::string, std::string> versions(const Limits& limits) = 0;
    /// Starts what run() needs without waiting for it.
    virtual void warmUpRuntime() = 0;

    virtual Conversion convert(const Model& model, const ConvertRequest& request, const Limits& limits) = 0;
    /// `inputs` are the program's flat user inputs that are tensors.
    virtual Execution run(const Artifact& artifact, const std::vector<Tensor>& inputs,
                          const Limits& limits) = 0;
};

} // namespace fxsleuth
