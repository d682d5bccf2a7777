#include "app/window/workbench/prompts.h"

#include "viewers/theme.h"

#include <QBoxLayout>
#include <QDialog>
#include <QLabel>
#include <QMainWindow>
#include <QPlainTextEdit>
#include <QPushButton>

namespace fxsleuth::app {
namespace {

constexpr std::chrono::milliseconds kNoticeableDelay(250);

/// Characters that reorder or hide others would let a command look like another.
QString withNothingHidden(const std::string& text) {
    QString shown;
    for (const char32_t character : viewers::displayText(text).toUcs4()) {
        if (character == ' ' || (QChar::isPrint(character) && !QChar::isSpace(character)))
            shown += QString::fromUcs4(&character, 1);
        else
            shown += QString("\\u{%1}").arg(static_cast<uint>(character), 0, 16);
    }
    return shown;
}

QWidget* makeListing(const std::vector<std::string>& lines) {
    QStringList paragraphs;
    for (const std::string& line : lines)
        paragraphs += withNothingHidden(line);
    auto* listing = new QPlainTextEdit(paragraphs.join("\n\n"));
    listing->setObjectName("questionListing");
    listing->setAccessibleName("What the question is about");
    listing->setReadOnly(true);
    listing->setFont(viewers::codeFont(12));
    listing->setMinimumWidth(600);
    return listing;
}

} // namespace

QPushButton* makeButton(const QString& name, const QString& text, QObject* owner,
                        const std::function<void()>& act) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    QObject::connect(button, &QPushButton::clicked, owner, act);
    return button;
}

void ask(Workbench& workbench, const Question& question) {
    auto* dialog = new QDialog(&workbench.window());
    dialog->setObjectName(question.name);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("fxsleuth");
    QLabel* title = viewers::plainLabel(question.title);
    title->setFont(viewers::textFont(16, QFont::Bold));
    QLabel* text = viewers::plainLabel(question.text);
    text->setWordWrap(true);
    text->setMinimumWidth(440);
    auto* column = new QVBoxLayout(dialog);
    column->setContentsMargins(20, 18, 20, 16);
    column->setSpacing(12);
    column->addWidget(title);
    column->addWidget(text);
    if (!question.listing.empty())
        column->addWidget(makeListing(question.listing), 1);

    auto* row = new QHBoxLayout;
    column->addLayout(row);
    row->addStretch();
    std::vector<Question::Answer> answers{{"cancelQuestion", "Cancel", [] {}}};
    answers.insert(answers.end(), question.answers.begin(), question.answers.end());
    QPushButton* button = nullptr;
    for (const Question::Answer& answer : answers) {
        button = makeButton(answer.name, answer.text, &workbench, [dialog, then = answer.then] {
            dialog->accept();
            then();
        });
        row->addWidget(button);
    }
    button->setProperty("primary", true);
    button->setDefault(true);
    button->setFocus();
    dialog->open();
}

AnnouncedJob::AnnouncedJob(Workbench& workbench, const QString& bannerName)
    : m_workbench(workbench), m_banner(new Banner(bannerName)) {
    m_banner->addButton(bannerName + "Cancel", "Cancel", [this] { drop(); });
    workbench.addBanner(m_banner);
    m_delay.setSingleShot(true);
    m_delay.setInterval(kNoticeableDelay);
    connect(&m_delay, &QTimer::timeout, this, [this] { m_banner->present(m_message); });
}

void AnnouncedJob::start(const QString& title, const fs::path& file, viewers::BackgroundJob::Work work,
                         viewers::BackgroundJob::ErrorHandler onError) {
    m_message = {Banner::Tone::Busy, title, viewers::displayText(file.filename().string())};
    m_job.start(
        [this, work = std::move(work)](const viewers::BackgroundJob::Context& job) {
            return [this, deliver = work(job)] {
                refresh();
                deliver();
            };
        },
        [this, onError = std::move(onError)](const QString& message) {
            refresh();
            onError(message);
        });
    refresh();
}

void AnnouncedJob::drop() {
    m_job.drop();
    refresh();
}

void AnnouncedJob::refresh() {
    m_banner->hide();
    if (isRunning())
        m_delay.start();
    else
        m_delay.stop();
    m_workbench.refreshActions();
}

} // namespace fxsleuth::app
