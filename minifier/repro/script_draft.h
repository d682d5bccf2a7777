#pragma once

#include "minifier/repro/python_text.h"
#include "minifier/result.h"

namespace fxsleuth::minifier {

/// What the writers of the parts of one repro.py share.
struct ScriptDraft {
    const HuntResult& result;
    const Culprit& culprit;
    Imports imports;
    /// The user's files that an anonymous script expects beside it.
    std::set<fs::path> userFiles;

    const HuntSettings& settings() const { return result.settings; }
    bool hasSeveralMethods() const { return culprit.model.allMethods().size() > 1; }
    /// Whether a node of any method, or of a body in it, passes the test.
    bool hasNode(const std::function<bool(const Node&)>& test) const;
    /// The one that fails to run or to match, or else the first.
    Model failingMethod() const;
    /// How long the failure may take to show, if it is a hang.
    std::optional<Seconds> patience() const;

    /// The expression for the path of a file of the user's.
    std::string userFileSource(const fs::path& file);
    /// The statements that import a module of the user's, given by its name or its path, as `variable`.
    std::string userModuleSource(const std::string& module, std::string_view variable = {});
    /// The statements that register the operators which torch lacks. Empty if imports are enough.
    std::string registrationSource();
    /// The statements that fail if the list `operators` has the one that the predicate looks for.
    std::string operatorAssertionSource();
};

} // namespace fxsleuth::minifier
