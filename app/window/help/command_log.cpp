#include "app/window/help/command_log.h"

#include "app/window/workbench/workbench.h"
#include "core/support/text.h"
#include "viewers/theme.h"

#include <QApplication>
#include <QClipboard>
#include <QLabel>
#include <QMainWindow>
#include <QPlainTextEdit>
#include <QStatusBar>
#include <QToolButton>

namespace fxsleuth::app {
namespace {

constexpr int kMaxLoggedCommands = 500;

/// Keeps its whole text, and shows what fits.
class CommandLabel : public QLabel {
public:
    CommandLabel() {
        setObjectName("lastCommand");
        setTextFormat(Qt::PlainText);
        setFont(viewers::codeFont(12));
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        setIndent(10);
        viewers::setInk(*this, viewers::Ink::Muted);
    }

    const std::string& command() const { return m_command; }
    void setCommand(std::string command) {
        m_command = std::move(command);
        resizeEvent(nullptr);
    }

protected:
    void resizeEvent(QResizeEvent*) override {
        setText(fontMetrics().elidedText(viewers::displayText(m_command), Qt::ElideMiddle,
                                         width() - 2 * indent()));
    }

private:
    std::string m_command;
};

} // namespace

void addCommandLog(Workbench& workbench) {
    auto* log = new QPlainTextEdit;
    log->setObjectName("commands");
    log->setAccessibleName("Commands");
    log->setPlaceholderText("Each action appears here as the command that does the same.");
    log->setReadOnly(true);
    log->setFrameShape(QFrame::NoFrame);
    log->setFont(viewers::codeFont(12));
    log->setMaximumBlockCount(kMaxLoggedCommands);
    log->document()->setDocumentMargin(10);
    workbench.addPanel("commandsPanel", "Commands", Workbench::Side::Bottom, log);

    auto* latest = new CommandLabel;
    auto* copy = new QToolButton;
    copy->setObjectName("copyCommand");
    copy->setText("Copy command");
    QObject::connect(copy, &QToolButton::clicked, latest, [latest] {
        QApplication::clipboard()->setText(QString::fromStdString(latest->command()));
    });
    QStatusBar* bar = workbench.window().statusBar();
    bar->setSizeGripEnabled(false);
    bar->addWidget(latest, 1);
    bar->addPermanentWidget(copy);
    bar->hide();

    QObject::connect(&workbench.session(), &Session::commandStarted, log,
                     [=](const std::vector<std::string>& arguments) {
                         std::string command = "fxsleuth";
                         for (const std::string& argument : arguments)
                             command += " " + quoteForShell(argument);
                         if (command != latest->command())
                             log->appendPlainText(QString::fromStdString(command));
                         latest->setCommand(std::move(command));
                         bar->show();
                     });
}

} // namespace fxsleuth::app
