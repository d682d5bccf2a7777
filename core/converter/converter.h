#pragma once

#include "core/graph/print.h"
#include "core/model/model.h"
#include "core/pt2/torch_release.h"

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
    /// The innermost calls of its traceback, as "file.py:function"; the first, innermost, also has ":line".
    std::vector<std::string> frames;
    /// Which method failed to run or to match, if several were converted together.
    std::string method;
    /// A crash, a time-out or no memory, which the machine may have caused and not the model.
    bool wasWorkerLost = false;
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
    /// Says which links to the user's program are inferred or missing, if any are.
    std::string note;

    /// The text, or else the graph printed.
    std::vector<Line> lines() const;
};

/// A converted model in a scratch file, which lasts as long as any copy of this.
struct Artifact {
    fs::path path;
    std::shared_ptr<const ScratchFolder> folder;
    /// Weights that it keeps in files beside it.
    std::vector<fs::path> dataFiles;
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

struct RunRequest {
    /// The program's flat user inputs that are tensors, and how many of its user outputs are.
    std::vector<Tensor> inputs;
    size_t outputCount = 0;
    /// Empty for an artifact's only method.
    std::string method;
};

/// What a model gives at one step on its way from PyTorch to the runtime.
struct Rung {
    std::string name;
    Execution execution;
};

struct ConvertRequest {
    bool captureStages = false;
    /// Stages and blame need marks on the nodes, which an external converter copies into its artifact's
    /// names.
    bool tracesOrigins = true;
    /// What the artifact will be called, without its suffix. Its data files are named after it, and it may
    /// hold their names.
    std::string artifactStem = "model";
    /// Called with each stage's name as it starts, on the caller's thread.
    std::function<void(const std::string& stage)> onStage;
    /// Called likewise as each captured stage ends, with all so far. A second attempt starts the list again.
    std::function<void(const std::vector<Stage>& stages)> onStagesFinished;
};

enum class Precision { Fp32, Fp16, Int8Dynamic };

/// "fp32", "fp16" or "int8-dynamic".
std::string_view nameOf(Precision precision);

/// What only the built-in converters take, besides a precision.
struct BuiltinOptions {
    bool hasChannelsLastIo = false;
    bool keepsComposites = false;
    bool fixesSizes = false;
    std::vector<std::string> disabledPasses;
    /// Empty runs them all.
    std::string lastPass;

    /// The command-line options that choose the same again.
    std::vector<std::string> toArguments() const;
};

/// A converter and its options, as the user chose them.
struct ConverterSettings {
    /// Or the path of a pipeline file, which ends in .py.
    std::string name = "builtin";
    Precision precision = Precision::Fp32;
    /// The Python that runs it or its runtime; empty means ours.
    fs::path python;
    /// KEY=VALUE, passed through to an external converter.
    std::vector<std::string> options;
    BuiltinOptions builtin;

    /// Whether it is "builtin" or "builtin-circle".
    bool isBuiltin() const;
    bool writesCircle() const;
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
    virtual Execution run(const Artifact& artifact, const RunRequest& request, const Limits& limits) = 0;
    /// The steps before the artifact's own run that can be run too, in order. With no model, only those that
    /// the artifact gives.
    virtual std::vector<Rung> climb(const Model* /*model*/, const Artifact& /*artifact*/,
                                    const RunRequest& /*request*/, const Limits& /*limits*/) {
        return {};
    }
    /// The torch that it loads programs with, if it does.
    virtual std::optional<TorchRelease> torchRelease(const Limits& /*limits*/) { return std::nullopt; }
};

} // namespace fxsleuth
