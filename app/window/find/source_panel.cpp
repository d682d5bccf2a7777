#include "app/window/find/source_panel.h"

#include "app/window/find/editor.h"
#include "core/support/text.h"
#include "viewers/navigation/row_list.h"
#include "viewers/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>
#include <QSplitter>

namespace fxsleuth::app {
namespace {

using namespace viewers;
using State = SourceFile::State;

constexpr int kLineHeight = 18;
constexpr int kFrameHeight = 22;
constexpr int kGutterWidth = 112;
constexpr size_t kMaxLineLength = 400;

QString shownCode(const SourceLine& line) {
    return displayText(replaceAll(line.text.substr(0, kMaxLineLength), "\t", "    "));
}

std::string placeOf(const SourceFrame& frame) {
    return fmt::format("{}:{}", fs::path(frame.file).filename().string(), frame.line);
}

/// Colours a line by itself, so the inside of a long string is taken for code.
void paintCode(QPainter& painter, QRect area, const QString& code) {
    static const QRegularExpression pieces(
        R"((#.*)|("[^"]*"|'[^']*'|\b(?:\d[\w.]*|None|True|False)\b)|(\b(?:and|as|assert|class|def|elif|else|)"
        R"(except|for|from|if|import|in|is|lambda|not|or|raise|return|try|while|with|yield)\b)|\w+|[^\w#"']+|.)");
    painter.setFont(codeFont(12));
    const QFontMetricsF metrics(painter.font());
    QRectF rest = area;
    for (const QRegularExpressionMatch& piece : pieces.globalMatch(code)) {
        painter.setPen(piece.hasCaptured(1)   ? colors().muted
                       : piece.hasCaptured(2) ? colors().warning
                       : piece.hasCaptured(3) ? colors().op
                                              : colors().text);
        painter.drawText(rest, Qt::AlignVCenter | Qt::TextSingleLine, piece.captured());
        rest.setLeft(rest.left() + metrics.horizontalAdvance(piece.captured()));
    }
}

void paintLine(QPainter& painter, QRect area, const SourceLine& line) {
    RowPainter gutter(painter, QRect(area.topLeft(), QSize(kGutterWidth - 12, area.height())));
    gutter.right(QString::number(line.number), line.origins.empty() ? colors().faint : colors().text,
                 codeFont(12));
    if (!line.origins.empty())
        gutter.left(displayText(countOf(line.origins.size(), "node")), colors().accent, textFont(11));
    paintCode(painter, area.adjusted(kGutterWidth, 0, 0, 0), shownCode(line));
}

} // namespace

SourcePanel::SourcePanel(Workbench& workbench)
    : m_workbench(workbench), m_name(plainLabel()), m_note(plainLabel()), m_empty(plainLabel({}, Ink::Muted)),
      m_locate(new QPushButton("Locate file…")), m_edit(new QPushButton("Open in editor")),
      m_content(new QSplitter) {
    SelectionModel& selection = workbench.selection();
    m_stack = new RowList(
        "sourceStack", "Call stack",
        {.height = kFrameHeight,
         .text = [this](int row) { return displayText(formatSourceLine(m_view.stack[frameAt(row)])); },
         .toolTip = [this](int row) { return displayText(formatSourceLine(m_view.stack[frameAt(row)])); },
         .paint =
             [this](QPainter& painter, QRect area, int row) {
                 const SourceFrame& frame = m_view.stack[frameAt(row)];
                 RowPainter line(painter, area);
                 line.left(displayText(placeOf(frame)), colors().text, textFont(12), Qt::ElideMiddle);
                 line.left(displayText(frame.code.empty() ? frame.function : frame.code), colors().muted,
                           codeFont(11));
             },
         .choose = [this](int row) { showSource({m_view.origin}, frameAt(row)); }});
    m_lines =
        new RowList("sourceLines", "Python source",
                    {.height = kLineHeight,
                     .text = [this](int row) { return shownCode(m_view.file.lines[row]); },
                     .toolTip =
                         [this](int row) {
                             return m_view.file.lines[row].origins.empty()
                                        ? ""
                                        : "Click to select the nodes that it made";
                         },
                     .paint = [this](QPainter& painter, QRect area,
                                     int row) { paintLine(painter, area, m_view.file.lines[row]); },
                     .choose =
                         [this, &selection](int row) {
                             if (const std::vector<std::string>& origins = m_view.file.lines[row].origins;
                                 !origins.empty())
                                 selection.select({origins.begin(), origins.end()}, this);
                         },
                     .showMenu =
                         [this, &selection](QPoint point) {
                             if (!m_view.file.lines[m_lines->currentRow()].origins.empty())
                                 Q_EMIT selection.menuRequested(point);
                         }});
    m_note->setObjectName("sourceNote");
    m_empty->setObjectName("sourceEmpty");
    m_empty->setAlignment(Qt::AlignCenter);
    m_empty->setWordWrap(true);
    m_locate->setObjectName("locateSource");
    m_edit->setObjectName("openInEditor");

    m_name->setObjectName("sourceName");
    m_note->setProperty("look", "caution");
    m_note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);

    const auto stacked = [](QWidget* parent, QWidget* top, QWidget* bottom) {
        auto* column = new QVBoxLayout(parent);
        column->setContentsMargins({});
        column->setSpacing(0);
        column->addWidget(top);
        column->addWidget(bottom);
        return parent;
    };
    m_content->addWidget(stacked(new QWidget, paneHeader(m_name, {m_locate, m_edit}), m_stack));
    m_content->addWidget(stacked(new QWidget, m_note, m_lines));
    m_content->setHandleWidth(1);
    m_content->setChildrenCollapsible(false);
    m_content->setSizes({3100, 6900});
    stacked(this, m_content, m_empty);

    connect(m_locate, &QPushButton::clicked, this, &SourcePanel::locateFile);
    connect(m_edit, &QPushButton::clicked, this, [this] {
        const int row = m_lines->currentRow();
        openInEditor(m_workbench, m_view.file.path, row < 0 ? 1 : m_view.file.lines[row].number);
    });
    connect(&selection, &SelectionModel::selectionChanged, this, [this](const QObject* source) {
        if (source != this)
            invalidate();
    });
    present({}, "Open a model, and select a node to see the Python that made it.");
}

void SourcePanel::setModel(std::shared_ptr<const IndexedGraph> model, const fs::path& folder) {
    m_model = std::move(model);
    m_places.modelFolder = folder;
    m_job.drop();
    present({}, {});
    invalidate();
}

void SourcePanel::refresh() {
    if (m_model)
        showSource(m_workbench.selection().selected());
}

SourcePanel::View SourcePanel::load(const IndexedGraph& model, const OriginSet& origins,
                                    std::optional<size_t> frame, const SourcePlaces& places) {
    for (const size_t position : model.nodesFrom(origins)) {
        const Node& node = model.graph().nodes[position];
        const std::optional<SourceFrame> own = userSourceLine(node);
        if (!own)
            continue;
        View view{.origin = originsOf(node).front(), .stack = sourceStack(node)};
        for (size_t at = 0; at < view.stack.size(); ++at) {
            if (frame ? at == *frame : view.stack[at].file == own->file && view.stack[at].line == own->line)
                view.frame = at;
        }
        view.file = loadSource(view.stack[view.frame], model.graph(), places);
        return view;
    }
    return {};
}

void SourcePanel::showSource(OriginSet origins, std::optional<size_t> frame) {
    const QString whyEmpty = origins.empty() ? "Select a node to see the Python that made it."
                                             : "The file records no Python source for the selection.";
    m_job.start(
        [this, model = m_model, origins = std::move(origins), frame, places = m_places,
         whyEmpty](const BackgroundJob::Context&) {
            return [this, view = load(*model, origins, frame, places), whyEmpty]() mutable {
                present(std::move(view), whyEmpty);
            };
        },
        [this](const QString& message) { present({}, message); });
}

void SourcePanel::present(View view, const QString& whyEmpty) {
    m_stack->setRowCount(0);
    m_lines->setRowCount(0);
    m_view = std::move(view);
    m_empty->setText(whyEmpty);
    m_empty->setVisible(m_view.stack.empty());
    m_content->setVisible(!m_view.stack.empty());
    if (m_view.stack.empty())
        return;
    showNote();
    // The lists need their size to centre a row.
    layout()->activate();
    m_lines->parentWidget()->layout()->activate();
    size_t longest = 0;
    for (const SourceLine& line : m_view.file.lines)
        longest = std::clamp(line.text.size(), longest, kMaxLineLength);
    const double width =
        static_cast<double>(longest + 4) * QFontMetricsF(codeFont(12)).horizontalAdvance('m');
    m_stack->setRowCount(static_cast<int>(m_view.stack.size()));
    m_stack->showRow(static_cast<int>(m_view.stack.size() - 1 - m_view.frame));
    m_lines->setRowCount(static_cast<int>(m_view.file.lines.size()), kGutterWidth + static_cast<int>(width));
    if (m_view.file.row)
        m_lines->showRow(static_cast<int>(*m_view.file.row), QAbstractItemView::PositionAtCenter);
}

void SourcePanel::showNote() {
    const SourceFrame& frame = m_view.stack[m_view.frame];
    const SourceFile& file = m_view.file;
    const std::string name = fs::path(frame.file).filename().string();
    std::string note;
    switch (file.state) {
    case State::Matches: break;
    case State::Moved:
        note = fmt::format("{} has changed since the export: line {} is now line {}.", name, frame.line,
                           file.lines[*file.row].number);
        break;
    case State::Changed:
        note = fmt::format("{} has changed since the export. Line {} was: {}", name, frame.line, frame.code);
        break;
    case State::Missing:
        note = fmt::format("{} {}. These are the lines that the model recorded.", name,
                           file.obstacle.empty() ? "was not found" : "is not shown, as " + file.obstacle);
        break;
    }
    m_note->setText(displayText(note));
    m_note->setToolTip(plainToolTip(m_note->text()));
    m_note->setVisible(!note.empty());
    m_name->setText(displayText(file.path.empty() ? name : file.path.filename().string()));
    m_name->setToolTip(plainToolTip(displayText(file.path.empty() ? frame.file : file.path.string())));
    m_locate->setVisible(file.state != State::Matches);
    m_edit->setVisible(file.state != State::Missing);
}

void SourcePanel::locateFile() {
    const std::string recorded = m_view.stack[m_view.frame].file;
    m_workbench.askForPath(
        {.title = "Locate " + displayText(recorded), .filters = {"Python (*.py)", "All files (*)"}},
        [this, recorded, origin = m_view.origin, frame = m_view.frame](const fs::path& file) {
            m_places.located[recorded] = file;
            showSource({origin}, frame);
        });
}

} // namespace fxsleuth::app
