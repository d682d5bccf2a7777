#pragma once

#include "core/archive/npz.h"
#include "minifier/result.h"

#include <set>

namespace fxsleuth::minifier {

/// repro.py, with what it reads.
struct Script {
    ScriptForm form = ScriptForm::Readable;
    std::string text;
    /// What goes into the data file; empty if it needs none.
    std::vector<NamedTensor> data;
    /// The user's files that it expects beside it, because it must not say where they are.
    std::set<fs::path> userFiles;
    bool showsModule = false;
    /// What that module calls each input and weight of the program.
    std::unordered_map<std::string, std::string> names;
};

/// Whether repro.py can call the converter itself, and so runs in that converter's Python.
bool callsConverter(const HuntSettings& settings);

/// The forms that repro.py can take, the best first. There is at least one.
std::vector<Script> possibleScripts(const HuntResult& result, const Culprit& culprit);

/// The one that was replayed, or else the best.
Script chosenScript(const HuntResult& result, const Culprit& culprit);

} // namespace fxsleuth::minifier
