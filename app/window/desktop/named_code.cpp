#include "app/window/desktop/named_code.h"

#include "minifier/stored.h"

#include <fmt/format.h>

namespace fxsleuth::app {
namespace {

using minifier::HuntSettings;
using Predicate = minifier::PredicateSettings::Kind;
using SettingsEdit = std::function<void(HuntSettings&)>;

void editSettingsIn(Json& state, const SettingsEdit& edit) {
    if (!state.is_structured())
        return;
    for (auto member = state.begin(); member != state.end(); ++member) {
        if (!state.is_object() || member.key() != "settings") {
            editSettingsIn(*member, edit);
        } else if (!member->is_null()) {
            HuntSettings settings = minifier::decodeSettings(*member);
            edit(settings);
            *member = minifier::encodeSettings(settings);
        }
    }
}

void editAllSettings(SavedSession& session, const SettingsEdit& edit) {
    edit(session.settings);
    for (auto& [name, part] : session.parts)
        editSettingsIn(part.state, edit);
}

void anchorProgram(fs::path& program) {
    // A bare name is looked up on the PATH.
    if (program.has_parent_path())
        program = fs::absolute(program);
}

void anchor(HuntSettings& settings) {
    if (settings.converter.name.ends_with(".py"))
        settings.converter.name = fs::absolute(settings.converter.name);
    anchorProgram(settings.converter.python);
}

void removeCode(HuntSettings& settings) {
    settings.predicate.script.clear();
    if (settings.predicate.kind == Predicate::Script)
        settings.predicate = {};
    if (settings.converter.name.ends_with(".py"))
        settings.converter = {};
    settings.converter.python.clear();
    settings.converter.options.clear();
}

} // namespace

void anchorCode(SavedSession& session) {
    editAllSettings(session, anchor);
    anchorProgram(session.options.operators.python);
}

void anchorCodeIn(SavedPart& part) {
    editSettingsIn(part.state, anchor);
}

std::vector<std::string> codeNamedBy(SavedSession session) {
    std::vector<std::string> lines;
    std::set<std::string> seen;
    const auto add = [&](std::string_view kind, const std::string& code) {
        if (const std::string line = fmt::format("{}: {}", kind, code);
            !code.empty() && seen.insert(line).second)
            lines.push_back(line);
    };
    editAllSettings(session, [&](const HuntSettings& settings) {
        add("Shell command", settings.predicate.script);
        add("Pipeline file", settings.converter.name.ends_with(".py") ? settings.converter.name : "");
        add("Python", settings.converter.python);
        // A converter may read any option as a file to load or to write.
        for (const std::string& option : settings.converter.options)
            add("Converter option", option);
    });
    const OperatorSources& operators = session.options.operators;
    add("Python", operators.python);
    for (const std::string& module : operators.modules)
        add("Module to import", module);
    for (const fs::path& library : operators.libraries)
        add("Library to load", library);
    return lines;
}

void leaveOutCode(SavedSession& session) {
    const bool hadOperators = !std::exchange(session.options.operators, {}).isEmpty();
    removeCode(session.settings);
    for (auto& entry : session.parts) {
        SavedPart& part = entry.second;
        editSettingsIn(part.state, [&](HuntSettings& settings) {
            const Json before = minifier::encodeSettings(settings);
            removeCode(settings);
            part.lacksCode = part.lacksCode || hadOperators || minifier::encodeSettings(settings) != before;
        });
    }
}

} // namespace fxsleuth::app
