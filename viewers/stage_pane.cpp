#include "viewers/stage_pane.h"

#include "viewers/listing.h"
#include "viewers/listing_view.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QListWidget>
#include <QPainter>
#include <QScrollBar>
#include <QSplitter>

namespace fxsleuth::viewers {
namespace {

constexpr int kMinListWidth = 176;
constexpr int kMaxListWidth = 340;

enum class StageMark { Changed, Unchanged, Failed };

QIcon iconFor(StageMark mark) {
    QPixmap picture(32, 32);
    picture.fill(Qt::transparent);
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::Antialiasing);
    if (mark == StageMark::Failed) {
        painter.setPen(QPen(colors().failure, 4, Qt::SolidLine, Qt::RoundCap));
        painter.drawLines(QList{QLine(9, 9, 23, 23), QLine(9, 23, 23, 9)});
    } else {
        painter.setPen(QPen(mark == StageMark::Changed ? colors().accent : colors().faint, 2.5));
        painter.setBrush(mark == StageMark::Changed ? QBrush(colors().accent) : QBrush());
        painter.drawEllipse(QPoint(16, 16), 7, 7);
    }
    painter.end();
    QIcon icon(picture);
    icon.addPixmap(picture, QIcon::Disabled);
    icon.addPixmap(picture, QIcon::Selected);
    return icon;
}

} // namespace

StagePane::StagePane(SelectionModel& selection, QWidget* parent)
    : QWidget(parent), m_list(new QListWidget), m_listing(new ListingView(selection)),
      m_note(plainLabel({}, Ink::Muted)), m_linkNote(plainLabel()), m_splitter(new QSplitter) {
    m_list->setObjectName("stages");
    m_list->setAccessibleName("Stages");
    // The names of passes differ at either end.
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_note->setObjectName("listingNote");
    m_linkNote->setObjectName("linkNote");
    m_linkNote->setWordWrap(true);
    m_linkNote->setProperty("look", "caution");
    m_linkNote->hide();
    auto* page = new QWidget;
    auto* pageColumn = new QVBoxLayout(page);
    pageColumn->setContentsMargins({});
    pageColumn->setSpacing(0);
    pageColumn->addWidget(m_linkNote);
    pageColumn->addWidget(m_listing, 1);
    m_splitter->addWidget(m_list);
    m_splitter->addWidget(page);
    m_splitter->setHandleWidth(1);
    m_splitter->setChildrenCollapsible(false);
    m_splitter->setStretchFactor(1, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(paneHeader("Stages and IR", m_note));
    column->addWidget(m_splitter, 1);

    connect(m_list, &QListWidget::currentRowChanged, this, &StagePane::showStage);
    connect(m_listing, &ListingView::noteChanged, m_note, &QLabel::setText);
}

void StagePane::reset(std::vector<Stage> stages) {
    m_printJob.drop();
    m_stages.clear();
    m_list->clear();
    m_listing->setLines({});
    m_linkNote->hide();
    m_stages = std::move(stages);
}

void StagePane::fitList() {
    const int wanted = m_list->sizeHintForColumn(0) + m_list->verticalScrollBar()->sizeHint().width() +
                       2 * m_list->frameWidth();
    const int listWidth = std::clamp(wanted, kMinListWidth, kMaxListWidth);
    m_splitter->setSizes({listWidth, std::max(width() - listWidth, 1)});
}

void StagePane::setPages(std::vector<Stage> pages) {
    reset(std::move(pages));
    for (const Stage& page : m_stages)
        m_list->addItem(displayText(page.name));
    fitList();
    m_list->setCurrentRow(0);
}

void StagePane::setStages(std::vector<Stage> stages, const std::string& failedStage) {
    reset(std::move(stages));
    const auto addRow = [&](const std::string& name, StageMark mark, QColor color, const QString& state) {
        auto* item = new QListWidgetItem(iconFor(mark), displayText(name), m_list);
        item->setForeground(color);
        item->setToolTip(plainToolTip(item->text() + state));
        return item;
    };
    for (const Stage& stage : m_stages) {
        if (!stage.changedSomething)
            addRow(stage.name, StageMark::Unchanged, colors().muted, ": changed nothing");
        else
            addRow(stage.name, StageMark::Changed, colors().text,
                   m_list->count() == 0 ? "" : ": changed the graph");
    }
    if (!failedStage.empty())
        addRow(failedStage, StageMark::Failed, colors().failure, ": failed")->setFlags(Qt::NoItemFlags);
    fitList();
    m_list->setCurrentRow(static_cast<int>(m_stages.size()) - 1);
    m_list->scrollToBottom();
}

void StagePane::showStage(int row) {
    if (row < 0 || row >= static_cast<int>(m_stages.size()))
        return;
    const QString note = displayText(m_stages[row].note);
    m_linkNote->setText(note.left(1).toUpper() + note.mid(1));
    m_linkNote->setVisible(!note.isEmpty());
    m_printJob.start(
        [this, stage = m_stages[row]](const BackgroundJob::Context&) {
            return [this, lines = listingOf(stage)]() mutable { m_listing->setLines(std::move(lines)); };
        },
        [this](const QString& message) {
            m_listing->setLines({});
            m_note->setText("Cannot print this stage: " + message);
        });
}

} // namespace fxsleuth::viewers
