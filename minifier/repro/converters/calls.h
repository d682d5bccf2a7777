#pragma once

#include "minifier/repro/script_draft.h"

namespace fxsleuth::minifier {

/// One --option.
struct ConverterOption {
    std::string key;
    std::string text;
    /// Its value in Python.
    std::string source;
};

/// The statements that call one converter. They must do what its worker in
/// resources/python/fxsleuth/workers/converters does, through the entries that its own manual shows.
struct Calls {
    /// To run leaves `outputs`, and to list leaves `operators`, named as in an artifact's graph.
    enum class Goal { Convert, Run, ListOperators };

    Calls(ScriptDraft& draft, Goal goal, bool isLoaded);

    /// Appends whole lines.
    void add(std::string_view lines);
    void addImport(std::string statement) const { draft.imports.packages.insert(std::move(statement)); }
    /// Defines `artifact`, the path of a temporary file.
    void addTemporaryArtifact(std::string_view name);
    /// Removes the option from `options`.
    std::optional<ConverterOption> takeOption(std::string_view key);
    /// The options as keyword arguments, each after a comma.
    std::string keywordArguments() const;

    bool isQuantised() const;
    /// The tensors that the artifact is run on.
    std::vector<Tensor> inputs() const;

    ScriptDraft& draft;
    Goal goal;
    /// Whether the program comes from repro.pt2.
    bool isLoaded;
    /// The last of each key.
    std::vector<ConverterOption> options;
    std::string text;
};

/// A function `stored(tensor, dtype, scale, zero_point)` and a function `real(array, scale, zero_point)`, for
/// a converter that folds the first and last steps of quantisation into its artifact's ports.
void addPortQuantisation(Calls& calls);

void callLiteRtTorch(Calls& calls);
void callExecuTorch(Calls& calls);
void callExecuTorchWithXnnpack(Calls& calls);
void callTico(Calls& calls);
void callOnnx(Calls& calls);
void callPipeline(Calls& calls);

} // namespace fxsleuth::minifier
