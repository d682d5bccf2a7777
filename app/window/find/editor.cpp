#include "app/window/find/editor.h"

#include "core/support/error.h"
#include "viewers/navigation/source_file.h"

#include <QFileInfo>
#include <QInputDialog>
#include <QMainWindow>
#include <QProcess>
#include <QStandardPaths>

namespace fxsleuth::app {
namespace {

constexpr auto kEditorKey = "editor";

/// Empty if the user has named none that opens a window of its own.
QString chosenEditor(const Preferences& preferences) {
    if (QString chosen = preferences.text(kEditorKey); !chosen.isEmpty())
        return chosen;
    static const QStringList needTerminal{"vi",    "vim", "nvim", "nano", "pico",
                                          "micro", "hx",  "kak",  "joe",  "ed"};
    const QString visual = qEnvironmentVariable("VISUAL");
    return needTerminal.contains(QFileInfo(QProcess::splitCommand(visual).value(0)).fileName()) ? "" : visual;
}

QString suggestedEditor(const Preferences& preferences) {
    if (QString chosen = chosenEditor(preferences); !chosen.isEmpty())
        return chosen;
    for (const char* name : {"code", "codium", "zed", "subl", "pycharm", "kate", "gedit", "gvim", "emacs"}) {
        if (!QStandardPaths::findExecutable(name).isEmpty())
            return name;
    }
    return {};
}

void startEditor(const QString& command, const fs::path& file, int line) {
    QStringList words;
    for (const std::string& word : viewers::editorArguments(command.toStdString(), file, line))
        words += fromPath(word);
    QProcess editor;
    editor.setProgram(words.front());
    editor.setArguments(words.mid(1));
    editor.setStandardInputFile(QProcess::nullDevice());
    if (!editor.startDetached())
        throw Error("{} did not start; name another under Go, Choose editor", words.front().toStdString());
}

} // namespace

void chooseEditor(Workbench& workbench, const std::function<void()>& then) {
    auto* dialog = new QInputDialog(&workbench.window());
    dialog->setObjectName("editorDialog");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Choose editor");
    dialog->setLabelText("The command that opens a file in your editor. It runs without a shell.\n"
                         "It may place {file} and {line}, as in: xterm -e vim +{line} {file}");
    dialog->setTextValue(suggestedEditor(workbench.preferences()));
    QObject::connect(dialog, &QInputDialog::textValueSelected, &workbench,
                     [&workbench, then](const QString& command) {
                         workbench.preferences().setText(kEditorKey, command.trimmed());
                         if (then)
                             then();
                     });
    dialog->open();
}

void openInEditor(Workbench& workbench, const fs::path& file, int line) {
    const auto start = [&workbench, file, line] {
        try {
            startEditor(chosenEditor(workbench.preferences()), file, line);
        } catch (const Error& error) {
            Q_EMIT workbench.session().failed("Cannot open the editor", QString::fromUtf8(error.what()));
        }
    };
    if (chosenEditor(workbench.preferences()).isEmpty())
        chooseEditor(workbench, start);
    else
        start();
}

} // namespace fxsleuth::app
