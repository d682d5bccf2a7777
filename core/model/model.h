#pragma once

#include "core/graph/program.h"
#include "core/model/operator_sources.h"
#include "core/process/scratch.h"
#include "core/process/worker.h"
#include "core/pt2/torch_release.h"

namespace fxsleuth {

struct OpenOptions {
    std::string method;
    /// An .npz whose arrays replace the example inputs.
    fs::path inputsFile;
    /// Whether a program without example inputs gets seeded ones, with a warning.
    bool seedsInputs = true;
    OperatorSources operators;
    /// Whether a file with several programs, none of them chosen, opens as its first with the others beside
    /// it.
    bool takesAllMethods = false;
};

/// A program together with a file that holds it, so that a child process can read it too. Cheap to copy.
class Model {
public:
    /// Throws Error.
    static Model open(const fs::path& path, const OpenOptions& options = {});
    /// Writes the program to a scratch file, which lasts as long as any copy of the model.
    static Model store(Program program, OperatorSources operators = {}, TorchRelease release = {});

    const Program& program() const { return *m_program; }
    const Graph& graph() const { return m_program->graph; }
    const fs::path& path() const { return m_path; }
    const OpenOptions& options() const { return m_options; }

    /// The flat user inputs. Throws Error, with what to do, if there are none.
    const std::vector<Datum>& inputs() const;

    /// This one, then those that are converted together with it, each on its own.
    std::vector<Model> allMethods() const;
    Model withOtherMethods(std::vector<Model> others) const;

    /// Whether we wrote the file, with flat inputs and outputs, in a form that this torch loads.
    bool isOursFor(TorchRelease release) const;
    /// Throws Error if the file has changed since it was opened, since weights are mapped from it.
    void requireUnchanged() const;
    /// Whether the file, as it is, holds just this program with these inputs.
    bool isAsOnDisk() const;
    /// Whether it has all that a run needs: inputs, weights, and no custom object.
    bool canRun() const { return !findObstacle(); }
    /// Throws Error, with what to do, unless it can.
    void requireRunnable() const;

    /// For a request to our own worker, which turns it back with fromRequest.
    /// Throws Error if the file has changed since it was opened.
    Json toRequest() const;
    static Model fromRequest(const Json& request);

private:
    Model() = default;

    static Model openTogether(const fs::path& path, const std::vector<std::string>& methods,
                              OpenOptions options);
    void seedInputs(Program& program);
    std::optional<std::string> findObstacle() const;

    std::shared_ptr<const Program> m_program;
    fs::path m_path;
    OpenOptions m_options;
    bool m_hasSeededInputs = false;
    std::string m_whyNotSeeded;
    fs::file_time_type m_modified;
    std::shared_ptr<const ScratchFolder> m_folder;
    TorchRelease m_release; ///< Of a file that we wrote.
    std::vector<Model> m_otherMethods;
};

} // namespace fxsleuth
