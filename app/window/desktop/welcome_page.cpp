#include "app/window/desktop/welcome_page.h"

#include "app/window/workbench/prompts.h"
#include "core/converter/environments.h"
#include "viewers/theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QDir>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QTimer>

namespace fxsleuth::app {
namespace {

using viewers::colors;
using viewers::displayText;
using viewers::Ink;
using viewers::plainLabel;
using viewers::textFont;

constexpr const char* kExportLine =
    "torch.export.save(torch.export.export(model.eval(), example_inputs), \"model.pt2\")";
constexpr int kColumnWidth = 860;
constexpr int kShownRecentFiles = 6;
constexpr int kGap = 14;

QLabel* heading(const QString& text) {
    QLabel* label = plainLabel(text);
    label->setFont(textFont(14, QFont::Bold));
    return label;
}

} // namespace

class WelcomePage::Card : public QWidget {
public:
    explicit Card(Qt::PenStyle outline = Qt::SolidLine) : column(new QVBoxLayout(this)), m_outline(outline) {
        column->setContentsMargins(18, 14, 18, 14);
        column->setSpacing(6);
    }

    QVBoxLayout* const column;
    bool isLit = false;

protected:
    void paintEvent(QPaintEvent*) override {
        const QColor edge = m_outline == Qt::SolidLine ? colors().border : colors().faint;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(isLit ? colors().accent : edge, 1, m_outline));
        painter.setBrush(isLit ? colors().accentWash : colors().paper);
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
    }

private:
    Qt::PenStyle m_outline;
};

/// A file's name as a link, then its folder.
class WelcomePage::RecentFile : public QPushButton {
public:
    RecentFile() {
        setCursor(Qt::PointingHandCursor);
        setAttribute(Qt::WA_Hover);
        setFixedHeight(27);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

    const fs::path& file() const { return m_file; }
    void setFile(const fs::path& file) {
        std::error_code ignored;
        m_file = file;
        m_isMissing = !fs::exists(file, ignored);
        setAccessibleName(displayText(file.filename().string()) + (m_isMissing ? " (missing)" : ""));
        setToolTip(viewers::plainToolTip(displayText(file.string())));
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override {
        constexpr int kMargin = 8;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        if (underMouse() || hasFocus()) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(colors().accentWash);
            painter.drawRoundedRect(rect(), 4, 4);
        }
        QRect room = rect().adjusted(kMargin, 0, -kMargin, 0);
        const QString name =
            fontMetrics().elidedText(accessibleName(), Qt::ElideMiddle, room.width() * 2 / 3);
        painter.setPen(m_isMissing ? colors().muted : colors().accent);
        painter.drawText(room, Qt::AlignVCenter, name);
        room.setLeft(room.left() + fontMetrics().horizontalAdvance(name) + kGap);
        QString folder = displayText(m_file.parent_path().string());
        if ((folder + '/').startsWith(QDir::homePath() + '/'))
            folder.replace(0, QDir::homePath().size(), "~");
        painter.setPen(colors().muted);
        painter.drawText(room, Qt::AlignVCenter | Qt::AlignRight,
                         fontMetrics().elidedText(folder, Qt::ElideLeft, room.width()));
    }

private:
    fs::path m_file;
    bool m_isMissing = false;
};

WelcomePage::WelcomePage(const QIcon& logo) {
    setObjectName("welcomePage");
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);

    auto* picture = new QLabel;
    picture->setPixmap(logo.pixmap(QSize(64, 64), qApp->devicePixelRatio()));
    QLabel* title = plainLabel("Find the operator that breaks your conversion");
    title->setFont(textFont(25, QFont::Medium));
    QLabel* subtitle = plainLabel(
        "See what a converter does to a PyTorch model, and cut a failure down to a few nodes.", Ink::Muted);
    subtitle->setFont(textFont(15));
    auto* header = new QGridLayout;
    header->setHorizontalSpacing(18);
    header->setVerticalSpacing(2);
    header->addWidget(picture, 0, 0, 2, 1);
    header->addWidget(title, 0, 1, Qt::AlignBottom);
    header->addWidget(subtitle, 1, 1, Qt::AlignTop);
    header->setColumnStretch(1, 1);

    auto* content = new QWidget;
    content->setMaximumWidth(kColumnWidth);
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins({});
    column->setSpacing(kGap);
    column->addLayout(header);
    column->addSpacing(4);
    column->addWidget(makeExportStep());
    column->addWidget(makeOpenStep());
    auto* lists = new QHBoxLayout;
    lists->addWidget(makeRecentFiles(), 3);
    lists->addWidget(makeConverters(), 2);
    column->addLayout(lists);

    setWidget(new QWidget);
    auto* frame = new QGridLayout(widget());
    frame->addWidget(content, 1, 1);
    frame->setRowStretch(0, 2);
    frame->setRowStretch(2, 3);
    frame->setColumnStretch(0, 1);
    frame->setColumnStretch(1, 100);
    frame->setColumnStretch(2, 1);
    refreshConverters();
}

QWidget* WelcomePage::makeExportStep() {
    QLabel* code = plainLabel(kExportLine);
    code->setFont(viewers::codeFont(13));
    code->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QPushButton* copy =
        makeButton("copyExportLine", "Copy", this, [] { QApplication::clipboard()->setText(kExportLine); });
    copy->setAccessibleName("Copy the line of Python");
    copy->setMinimumWidth(76);
    connect(copy, &QPushButton::clicked, this, [copy] {
        copy->setText("Copied");
        QTimer::singleShot(std::chrono::seconds(2), copy, [copy] { copy->setText("Copy"); });
    });
    auto* row = new QHBoxLayout;
    row->addWidget(code, 1);
    row->addWidget(copy);
    auto* card = new Card;
    card->column->addWidget(heading("1   Save your model from PyTorch"));
    card->column->addLayout(row);
    return card;
}

QWidget* WelcomePage::makeOpenStep() {
    QPushButton* open =
        makeButton("openFromWelcome", "Open a file…", this, [this] { Q_EMIT openRequested(); });
    open->setProperty("primary", true);
    QPushButton* example =
        makeButton("openExample", "Try an example that fails", this, [this] { Q_EMIT exampleRequested(); });
    auto* row = new QHBoxLayout;
    row->setSpacing(10);
    row->addWidget(open);
    row->addWidget(example);
    row->addStretch();
    m_dropZone = new Card(Qt::DashLine);
    m_dropZone->column->addWidget(heading("2   Open it, or drop it on this window"));
    m_dropZone->column->addWidget(plainLabel(
        "A model (.pt2), a converted one (.tflite, .circle, .pte), or a saved session (.fxsleuth).",
        Ink::Muted));
    m_dropZone->column->addSpacing(6);
    m_dropZone->column->addLayout(row);
    return m_dropZone;
}

QWidget* WelcomePage::makeRecentFiles() {
    auto* card = new Card;
    card->column->setContentsMargins(10, 18, 10, 14);
    card->column->setSpacing(0);
    QLabel* title = heading("Recent files");
    title->setIndent(8);
    card->column->addWidget(title);
    card->column->addSpacing(8);
    for (int index = 0; index < kShownRecentFiles; ++index) {
        RecentFile* entry = m_recentFiles.emplace_back(new RecentFile);
        entry->setObjectName(QString("recentFile%1").arg(index));
        connect(entry, &QPushButton::clicked, this,
                [this, entry] { Q_EMIT recentFileChosen(fs::path(entry->file())); });
        card->column->addWidget(entry);
    }
    m_noRecentFiles = plainLabel("The models and sessions that you open will be listed here.", Ink::Muted);
    m_noRecentFiles->setIndent(8);
    card->column->addWidget(m_noRecentFiles);
    card->column->addStretch();
    return card;
}

QWidget* WelcomePage::makeConverters() {
    QPushButton* setUp =
        makeButton("setUpFromWelcome", "Set up…", this, [this] { Q_EMIT convertersRequested(); });
    setUp->setAccessibleName("Set up converters");
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(7);
    grid->addWidget(heading("Converters"), 0, 0);
    grid->addWidget(setUp, 0, 1, Qt::AlignRight);
    for (const environments::Row& row : environments::rows()) {
        const int line = grid->rowCount();
        QLabel* state = m_converterStates.emplace_back(plainLabel());
        state->setObjectName("readiness-" + displayText(row.name));
        grid->addWidget(plainLabel(displayText(row.name)), line, 0);
        grid->addWidget(state, line, 1, Qt::AlignRight);
    }
    auto* card = new Card;
    card->column->addLayout(grid);
    card->column->addStretch();
    return card;
}

void WelcomePage::showRecentFiles(const std::vector<fs::path>& files) {
    for (size_t index = 0; index < m_recentFiles.size(); ++index) {
        m_recentFiles[index]->setVisible(index < files.size());
        if (index < files.size())
            m_recentFiles[index]->setFile(files[index]);
    }
    m_noRecentFiles->setVisible(files.empty());
}

void WelcomePage::refreshConverters() {
    auto label = m_converterStates.begin();
    for (const environments::Row& row : environments::rows()) {
        const bool isReady = row.needs == nullptr || environments::installedPython(*row.needs);
        const char* lack = row.convertsWithout ? "Converts only" : "Not installed";
        (*label)->setText(isReady ? "Ready" : lack);
        viewers::setInk(**label++, isReady ? Ink::Success : Ink::Muted);
    }
}

void WelcomePage::setDropIsOffered(bool isOffered) {
    m_dropZone->isLit = isOffered;
    m_dropZone->update();
}

} // namespace fxsleuth::app
