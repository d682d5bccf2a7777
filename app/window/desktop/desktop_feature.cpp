#include "app/window/desktop/desktop_feature.h"

#include "core/support/installation.h"
#include "viewers/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QDropEvent>
#include <QLabel>
#include <QMainWindow>
#include <QMimeData>
#include <QPushButton>

namespace fxsleuth::app {
namespace {

/// Empty unless exactly one local file is on offer.
QString droppedFile(const QDropEvent& event) {
    const QList<QUrl> urls = event.mimeData()->urls();
    return urls.size() == 1 ? urls.front().toLocalFile() : QString();
}

QWidget* makeWelcomePage(Workbench& workbench, QAction* openAction) {
    auto* logo = new QLabel;
    logo->setPixmap(workbench.window().windowIcon().pixmap(88));
    QLabel* title = viewers::plainLabel("Find the operator that breaks your conversion");
    title->setFont(viewers::textFont(24, QFont::Medium));
    QLabel* advice = viewers::plainLabel("Save your model from PyTorch, then open the file or drop it here.",
                                         viewers::Ink::Muted);
    advice->setFont(viewers::textFont(15));
    QLabel* code = viewers::plainLabel(
        "torch.export.save(torch.export.export(model.eval(), example_inputs), \"model.pt2\")");
    code->setFont(viewers::codeFont(13));
    code->setProperty("look", "code");
    code->setTextInteractionFlags(Qt::TextSelectableByMouse);

    auto* open = new QPushButton("Open a .pt2 file…");
    open->setProperty("primary", true);
    QObject::connect(open, &QPushButton::clicked, openAction, &QAction::trigger);
    auto* example = new QPushButton("Try an example that fails");
    example->setObjectName("openExample");
    QObject::connect(example, &QPushButton::clicked, &workbench, [&workbench] {
        workbench.session().open(installation::resource("examples/zeta_net.pt2"));
    });
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    buttons->addWidget(open);
    buttons->addWidget(example);
    buttons->addStretch();

    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setSpacing(16);
    column->addStretch(2);
    for (QLabel* label : {logo, title, advice, code})
        column->addWidget(label, 0, Qt::AlignHCenter);
    column->addLayout(buttons);
    column->addStretch(3);
    return page;
}

class DesktopFeature : public Feature {
public:
    explicit DesktopFeature(Workbench& workbench) : Feature("desktop"), m_workbench(workbench) {
        QAction* open = workbench.addAction(
            Workbench::Menu::File, {.name = "openFile", .text = "&Open…", .shortcut = QKeySequence::Open},
            [this] {
                m_workbench.askForPath(
                    {.title = "Open a model",
                     .filters = {"Models (*.pt2 *.tflite *.circle *.pte)", "All files (*)"}},
                    [this](const fs::path& file) { m_workbench.session().open(file); });
            });
        workbench.setWelcomePage(makeWelcomePage(workbench, open));
        workbench.window().setAcceptDrops(true);
        workbench.window().installEventFilter(this);
    }

protected:
    bool eventFilter(QObject*, QEvent* event) override {
        if (event->type() != QEvent::DragEnter && event->type() != QEvent::Drop)
            return false;
        auto* drop = static_cast<QDropEvent*>(event);
        const QString file = droppedFile(*drop);
        if (file.isEmpty())
            return false;
        drop->acceptProposedAction();
        if (event->type() == QEvent::Drop)
            m_workbench.session().open(toPath(file));
        return true;
    }

private:
    Workbench& m_workbench;
};

} // namespace

std::unique_ptr<Feature> makeDesktopFeature(Workbench& workbench) {
    return std::make_unique<DesktopFeature>(workbench);
}

void openFile(Workbench& workbench, const fs::path& file, const OpenOptions& options,
              const fs::path& artifact) {
    workbench.session().open(file, options, artifact);
}

} // namespace fxsleuth::app
