#pragma once

#include "app/window/workbench/session.h"
#include "viewers/stages/stage_series.h"

namespace fxsleuth::app {

/// The stages of the shown model: from the session's check, and from checks with other converters beside it.
class Conversions : public QObject {
    Q_OBJECT

public:
    explicit Conversions(Session& session) : m_session(session) {}

    /// Catches up with the session, and starts a check with each of `converters` that needs one. Unfinished
    /// checks with any other are dropped. A file must be open.
    void update(const std::set<std::string>& converters);

    viewers::StageSeries modelAlone() const;
    /// An empty name stands for the session's converter.
    viewers::StageSeries seriesOf(const std::string& converter) const;
    /// Null unless that converter has a check of its own.
    const Document* sideCheckOf(const std::string& converter) const;
    /// Whether the session's own check is the one with that converter.
    bool isOfSession(const std::string& converter) const;

    void stop(const std::string& converter);
    void restart(const std::string& converter);
    bool isBusy() const;

Q_SIGNALS:
    /// A check beside the session's has got further.
    void changed();

private:
    struct SideCheck {
        std::shared_ptr<Document> document;
        /// It stands for the settings that the check was started with.
        std::vector<std::string> command;
        std::vector<viewers::SharedStage> stages;
        viewers::BackgroundJob job;
    };

    minifier::HuntSettings settingsWith(const std::string& converter) const;
    std::vector<std::string> commandFor(const std::string& converter) const;
    void start(const std::string& converter);

    Session& m_session;
    std::shared_ptr<const viewers::ModuleTree> m_model;
    /// The model as it was exported, or all of an artifact's pages.
    std::vector<viewers::SharedStage> m_first;
    std::vector<viewers::SharedStage> m_stages;
    std::string m_note;
    std::map<std::string, SideCheck> m_sideChecks;
};

} // namespace fxsleuth::app
