#include "app/window/desktop/converters_dialog.h"

#include "app/window/workbench/prompts.h"
#include "core/support/error.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMainWindow>
#include <QProgressBar>
#include <QPushButton>
#include <fmt/ranges.h>

namespace fxsleuth::app {
namespace {

using environments::Row;
using environments::State;
using viewers::displayText;
using viewers::Ink;
using viewers::plainLabel;
using Job = viewers::BackgroundJob::Context;

/// For a Python to list its packages.
constexpr Seconds kSurveyTimeout(60);
constexpr qsizetype kMaxProgressLength = 110;

bool shareEnvironment(const Row& one, const Row& other) {
    return one.needs != nullptr && other.needs != nullptr &&
           one.needs->environment == other.needs->environment;
}

/// Whether the check that is shown stopped for want of that environment.
bool isWaitingFor(const Session& session, const Row& installed) {
    return session.shown() != nullptr && std::ranges::any_of(environments::rows(), [&](const Row& row) {
               return shareEnvironment(row, installed) &&
                      session.shown()->problem.contains(displayText(environments::remedy(*row.needs, {})));
           });
}

} // namespace

ConvertersDialog::ConvertersDialog(Workbench& workbench)
    : QDialog(&workbench.window()), m_workbench(workbench), m_message(plainLabel()),
      m_activity(new QProgressBar), m_cancel(makeButton("cancelInstall", "Cancel", this, [this] {
          m_isCancelling = true;
          m_installJob.requestStop();
          refresh();
      })) {
    setObjectName("convertersDialog");
    setWindowTitle("Converters");
    QLabel* advice = plainLabel("Each converter needs its own version of torch, so Install gives it its own "
                                "environment. That takes a few minutes and 2 to 3 GB.",
                                Ink::Muted);
    auto* grid = new QGridLayout;
    grid->setHorizontalSpacing(14);
    grid->setVerticalSpacing(8);
    grid->setColumnMinimumWidth(1, 100);
    grid->setColumnMinimumWidth(2, 480);
    grid->setColumnStretch(2, 1);
    for (const Row& row : environments::rows())
        addEntry(*grid, row);

    m_message->setObjectName("convertersMessage");
    m_message->setWordWrap(true);
    m_message->setMinimumHeight(54);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_activity->setRange(0, 0);
    m_activity->setFixedSize(120, 10);
    m_activity->setAccessibleName("Installing");
    auto* progress = new QHBoxLayout;
    progress->addWidget(m_message, 1);
    progress->addWidget(m_activity);
    progress->addWidget(m_cancel);

    auto* footer = new QHBoxLayout;
    footer->addWidget(makeButton("choosePipeline", "Use a pipeline file…", this, [this] {
        m_workbench.askForPath({.title = "Choose a pipeline file", .filters = {"Python files (*.py)"}},
                               [this](const fs::path& file) { usePipeline(file); });
    }));
    footer->addWidget(plainLabel("Your own convert() and run(), in one Python file.", Ink::Muted), 1);
    QPushButton* done = makeButton("closeConverters", "Close", this, [this] { close(); });
    footer->addWidget(done);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(20, 18, 20, 16);
    column->setSpacing(12);
    column->addWidget(advice);
    column->addLayout(grid);
    column->addLayout(progress, 1);
    column->addLayout(footer);
    // A stray Return must not start a download.
    for (QPushButton* button : findChildren<QPushButton*>())
        button->setAutoDefault(false);
    done->setFocus();
}

void ConvertersDialog::addEntry(QGridLayout& grid, const Row& row) {
    const QString name = displayText(row.name);
    const int line = static_cast<int>(m_entries.size());
    Entry& entry = m_entries.emplace_back(&row, plainLabel(), plainLabel({}, Ink::Muted));
    entry.state->setObjectName("state-" + name);
    entry.versions->setObjectName("versions-" + name);
    entry.versions->setWordWrap(true);
    QLabel* title = plainLabel(name);
    title->setFont(viewers::textFont(13, QFont::Bold));
    grid.setRowMinimumHeight(line, 32);
    grid.addWidget(title, line, 0);
    grid.addWidget(entry.state, line, 1);
    // The versions take the room of an Install button that is not needed.
    auto* middle = new QHBoxLayout;
    middle->addWidget(entry.versions, 1);
    grid.addLayout(middle, line, 2);
    if (row.needs == nullptr)
        return;
    entry.install = makeButton("install-" + name, "Install", this, [this, &row] { install(row); });
    entry.install->setAccessibleName("Install " + name);
    QPushButton* python = makeButton("usePython-" + name, "Use my Python…", this, [this, &row, name] {
        m_workbench.askForPath({.title = "Choose the bin/python of an environment that has " + name},
                               [this, &row](const fs::path& file) { usePython(row, file); });
    });
    python->setAccessibleName("Use my Python for " + name);
    middle->addWidget(entry.install);
    grid.addWidget(python, line, 3);
}

void ConvertersDialog::present() {
    if (m_installing == nullptr) {
        say({});
        Q_EMIT m_workbench.session().commandStarted({"converters"});
    }
    survey();
    show();
    raise();
}

bool ConvertersDialog::isBusy() const {
    return m_surveyJob.isRunning() || m_installJob.isRunning() || m_pythonJob.isRunning();
}

fs::path ConvertersDialog::pythonOf(const Row& row) const {
    return row.needs != nullptr ? m_workbench.session().settingsFor(row.name).python : fs::path();
}

void ConvertersDialog::survey() {
    std::vector<fs::path> pythons;
    for (Entry& entry : m_entries) {
        entry.known.reset();
        pythons.push_back(pythonOf(*entry.row));
    }
    m_surveyJob.start(
        [this, pythons](const Job& job) {
            for (size_t index = 0; index < pythons.size(); ++index) {
                const Row& row = environments::rows()[index];
                State state;
                try {
                    state = environments::stateOf(row, pythons[index], {kSurveyTimeout, job.stop});
                } catch (const Error& error) {
                    state = {.python = pythons[index], .remedy = error.what()};
                }
                job.post([this, index, state] {
                    m_entries[index].known = state;
                    refresh();
                });
            }
            return [] {};
        },
        [this](const QString& cause) { say(cause, true); });
    refresh();
}

void ConvertersDialog::refresh() {
    for (const Entry& entry : m_entries) {
        const bool isReady = entry.known && entry.known->remedy.empty();
        std::string state = "Checking…";
        std::string detail;
        if (m_installing != nullptr && shareEnvironment(*entry.row, *m_installing)) {
            state = "Installing…";
        } else if (isReady) {
            state = "Ready";
            detail = environments::describeVersions(entry.known->survey);
        } else if (entry.known) {
            const std::vector<std::string>& missing = entry.known->survey.missing;
            state = entry.row->convertsWithout ? "Converts only" : "Not installed";
            detail = missing.empty() ? entry.known->remedy
                                     : fmt::format("Needs {}{}", fmt::join(missing, ", "),
                                                   entry.row->convertsWithout ? " to run its files" : "");
        }
        if (const fs::path python = pythonOf(*entry.row); !python.empty() && !detail.empty())
            detail += " in " + python.string();
        entry.state->setText(QString::fromStdString(state));
        viewers::setInk(*entry.state, isReady ? Ink::Success : Ink::Muted);
        entry.versions->setText(displayText(detail));
        if (entry.install != nullptr) {
            entry.install->setVisible(entry.known && !isReady);
            entry.install->setEnabled(m_installing == nullptr);
        }
    }
    m_activity->setVisible(m_installing != nullptr);
    m_cancel->setVisible(m_installing != nullptr);
    m_cancel->setEnabled(!m_isCancelling);
}

void ConvertersDialog::say(const QString& text, bool isFailure) {
    m_message->setText(text);
    viewers::setInk(*m_message, isFailure ? Ink::Failure : Ink::Text);
}

void ConvertersDialog::install(const Row& row) {
    const QString name = displayText(row.name);
    const QString heading =
        "Installing " + name + " into " + displayText(environments::folderOf(*row.needs).string());
    m_installing = &row;
    m_isCancelling = false;
    say(heading);
    Q_EMIT m_workbench.session().commandStarted({"converters", "install", row.name});
    m_installJob.start(
        [this, &row, name, heading](const Job& job) {
            const auto onProgress = [&](std::string_view line) {
                job.post([this, text = heading + "\n" + displayText(line).left(kMaxProgressLength)] {
                    say(text);
                });
            };
            environments::install(*row.needs, onProgress, {.stop = job.stop});
            return [this, &row, name] {
                endInstallation(name + " is installed.", false);
                if (isWaitingFor(m_workbench.session(), row))
                    m_workbench.session().check();
            };
        },
        [this, name](const QString& cause) {
            endInstallation(m_isCancelling ? "Cancelled. Nothing was installed."
                                           : "Cannot install " + name + ": " + cause,
                            !m_isCancelling);
        });
    refresh();
}

void ConvertersDialog::endInstallation(const QString& outcome, bool isFailure) {
    m_installing = nullptr;
    say(outcome, isFailure);
    Q_EMIT installationEnded();
    if (isVisible())
        survey();
    else if (isFailure)
        Q_EMIT m_workbench.session().failed("Converters", outcome);
    else
        Q_EMIT m_workbench.session().noticed("Converters", outcome);
}

void ConvertersDialog::usePython(const Row& row, const fs::path& python) {
    say("Asking " + displayText(python.string()) + " for its packages…");
    Q_EMIT m_workbench.session().commandStarted({"converters", "--python", python.string()});
    m_pythonJob.start(
        [this, &row, python](const Job& job) {
            const State state = environments::stateOf(row, python, {kSurveyTimeout, job.stop});
            if (!state.remedy.empty())
                throw Error("That Python lacks {}; run: {}", fmt::join(state.survey.missing, ", "),
                            state.remedy);
            return [this, &row, python] {
                ConverterSettings settings = m_workbench.session().settingsFor(row.name);
                settings.python = python;
                m_workbench.session().setConverter(settings);
                say(displayText(fmt::format("The converter is now {}, in your Python.", row.name)));
                survey();
            };
        },
        [this](const QString& cause) { say(cause, true); });
}

void ConvertersDialog::usePipeline(const fs::path& file) {
    if (file.extension() != ".py") {
        say("A pipeline file's name ends in .py; choose another.", true);
        return;
    }
    // A pipeline mostly wraps a converter, so the Python that the user gave for that one suits it.
    m_workbench.session().setConverter(
        {.name = file.string(), .python = m_workbench.session().settings().converter.python});
    close();
}

} // namespace fxsleuth::app
