#include "viewers/graph/overlays.h"

#include "viewers/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QPainter>
#include <QProgressBar>
#include <QPushButton>

#include <cmath>

namespace fxsleuth::viewers {
namespace {

constexpr int kGap = 8;
constexpr int kPadding = 5;
constexpr double kPlateHeight = 22;
constexpr QSizeF kMaxMapSize(120, 260);
constexpr double kMaxMapScale = 0.13;
constexpr double kMinMapSide = 36;

void paintPlate(QPainter& painter, const QRectF& rect) {
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colors().border, 1));
    painter.setBrush(colors().paper);
    painter.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
}

void paintHeatLegend(QPainter& painter, const Frame& frame, const QRectF& view) {
    constexpr double kBarWidth = 56;
    const QString before = "Error: low";
    const QString after = "high";
    const double left = std::ceil(widthOf(before, Face::Caption));
    const double right = std::ceil(widthOf(after, Face::Caption));
    const QRectF plate(kGap, view.bottom() - kGap - kPlateHeight, left + kBarWidth + right + 4 * kGap,
                       kPlateHeight);
    paintPlate(painter, plate);
    const QRectF row = plate.adjusted(kGap, 0, -kGap, 0);
    frame.lettering.draw(painter, row, Qt::AlignLeft, before, Face::Caption, colors().muted);
    frame.lettering.draw(painter, row, Qt::AlignRight, after, Face::Caption, colors().muted);
    const QRectF bar(row.left() + left + kGap, row.center().y() - 4, kBarWidth, 8);
    QLinearGradient scale(bar.topLeft(), bar.topRight());
    for (const double level : {0.0, 0.25, 0.5, 0.75, 1.0})
        scale.setColorAt(level, heatColor(level));
    painter.setPen(QPen(colors().border, 1));
    painter.setBrush(scale);
    painter.drawRoundedRect(bar.translated(0.5, 0.5), 3, 3);
}

void paintWhereabouts(QPainter& painter, const Frame& frame, const QRectF& view) {
    const QPointF probe(frame.visible.center().x(), frame.visible.top() + kPlateHeight / frame.zoom);
    QStringList titles;
    for (const Scene::Box& box : frame.drawing.scene.boxes) {
        if (box.isOpen && box.rect.top() < frame.visible.top() && box.rect.contains(probe))
            titles += shortLabel((*frame.drawing.tree)[box.item].title);
    }
    if (titles.isEmpty())
        return;
    const QRectF strip(0, 0, view.width(), kPlateHeight);
    painter.fillRect(strip, colors().paper);
    painter.fillRect(QRectF(strip.bottomLeft(), QSizeF(strip.width(), 1)), colors().border);
    frame.lettering.draw(painter, strip.adjusted(12, 0, -12, 0), Qt::AlignLeft, titles.join("  ›  "),
                         Face::Caption, colors().muted);
}

} // namespace

void paintLegends(QPainter& painter, const Frame& frame, const QRectF& view) {
    paintWhereabouts(painter, frame, view);
    if (frame.marks.heatOf(kRootItem) != nullptr)
        paintHeatLegend(painter, frame, view);
}

Minimap::Minimap(QWidget* view, std::function<const GraphMarks&()> marks, std::function<void(QPointF)> goTo)
    : QWidget(view), m_marks(std::move(marks)), m_goTo(std::move(goTo)) {
    setObjectName("minimap");
    setAccessibleName("Minimap");
    setCursor(Qt::PointingHandCursor);
    setContextMenuPolicy(Qt::PreventContextMenu);
    hide();
    onThemeChange(this, [this] { forgetPicture(); });
}

void Minimap::follow(std::shared_ptr<const Drawing> drawing, const QRectF& visible) {
    if (drawing != m_drawing)
        forgetPicture();
    m_drawing = std::move(drawing);
    m_visible = visible;
    constexpr double kSlack = 16;
    setVisible(m_drawing && !visible.adjusted(-kSlack, -kSlack, kSlack, kSlack).contains(m_drawing->bounds));
    if (isHidden())
        return;
    // Most models are so much longer than wide that a true picture would be a hair.
    const QSizeF view = parentWidget()->size();
    const QSizeF room = kMaxMapSize.boundedTo({view.width() / 5, view.height() * 0.4})
                            .boundedTo(m_drawing->bounds.size() * kMaxMapScale);
    const QSizeF map =
        m_drawing->bounds.size().scaled(room, Qt::KeepAspectRatio).expandedTo({kMinMapSide, kMinMapSide});
    resize(map.toSize() + 2 * QSize(kPadding, kPadding));
    move(parentWidget()->width() - width() - kGap, parentWidget()->height() - height() - kGap);
    update();
}

void Minimap::forgetPicture() {
    m_picture = {};
    update();
}

QTransform Minimap::fromScene() const {
    const QRectF& bounds = m_drawing->bounds;
    return QTransform::fromTranslate(kPadding, kPadding)
        .scale((width() - 2 * kPadding) / bounds.width(), (height() - 2 * kPadding) / bounds.height())
        .translate(-bounds.left(), -bounds.top());
}

void Minimap::paintPicture() {
    m_picture = QPixmap(size() * devicePixelRatio());
    m_picture.setDevicePixelRatio(devicePixelRatio());
    m_picture.fill(Qt::transparent);
    QPainter painter(&m_picture);
    paintPlate(painter, rect());
    painter.setRenderHint(QPainter::Antialiasing, false);

    const QTransform transform = fromScene();
    std::vector<const Scene::Box*> closed;
    for (const Scene::Box& box : m_drawing->scene.boxes) {
        if (box.isOpen)
            painter.fillRect(transform.mapRect(box.rect),
                             m_drawing->depths[box.item] % 2 == 1 ? colors().chrome : colors().canvas);
        else
            closed.push_back(&box);
    }
    for (const Speck& speck : specksOf(m_marks(), closed)) {
        const QSizeF least = speck.urgency > 1   ? QSizeF(8, 3)
                             : speck.urgency > 0 ? QSizeF(4, 2)
                                                 : QSizeF(1, 1);
        const QRectF exact = transform.mapRect(speck.rect);
        QRectF place({}, exact.size().expandedTo(least));
        place.moveCenter(exact.center());
        painter.fillRect(place, speck.color);
    }
}

void Minimap::paintEvent(QPaintEvent*) {
    if (!m_drawing)
        return;
    if (m_picture.size() != size() * devicePixelRatio())
        paintPicture();
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_picture);
    QRectF lens = fromScene().mapRect(m_visible);
    const double lack = std::max(0.0, kPadding - lens.height()) / 2;
    lens = QRectF(lens.adjusted(0, -lack, 0, lack).toRect() & rect().adjusted(2, 2, -3, -3))
               .translated(0.5, 0.5);
    QColor wash = colors().accent;
    wash.setAlpha(24);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colors().accent, 1));
    painter.setBrush(wash);
    painter.drawRoundedRect(lens, 3, 3);
}

void Minimap::mousePressEvent(QMouseEvent* event) {
    mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
    if (!m_drawing || !event->buttons().testFlag(Qt::LeftButton))
        return;
    const QRectF& bounds = m_drawing->bounds;
    const QPointF share = event->position() - QPointF(kPadding, kPadding);
    const QPointF point(bounds.left() + bounds.width() * share.x() / (width() - 2 * kPadding),
                        bounds.top() + bounds.height() * share.y() / (height() - 2 * kPadding));
    m_goTo({m_visible.width() >= bounds.width() ? bounds.center().x() : point.x(), point.y()});
}

Notice::Notice(QWidget* view)
    : QWidget(view), m_label(plainLabel()), m_bar(new QProgressBar), m_button(new QPushButton) {
    setObjectName("graphNotice");
    m_label->setWordWrap(true);
    m_bar->setRange(0, 0);
    m_bar->setFixedSize(48, 8);
    m_bar->setAccessibleName("Progress");
    m_button->setObjectName("graphNoticeButton");
    m_button->setFocusPolicy(Qt::TabFocus);
    connect(m_button, &QPushButton::clicked, this, [this] { std::exchange(m_act, [] {})(); });
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 6, 6, 6);
    row->setSpacing(10);
    row->addWidget(m_bar);
    row->addWidget(m_label, 1);
    row->addWidget(m_button);
    hide();
}

void Notice::showProgress(const QString& text, std::function<void()> cancel) {
    present(text, true, std::move(cancel));
}

void Notice::showProblem(const QString& text, std::function<void()> retry) {
    present(text, false, std::move(retry));
}

void Notice::present(const QString& text, bool isProgress, std::function<void()> act) {
    m_label->setText(text);
    m_bar->setVisible(isProgress);
    m_button->setText(isProgress ? "Cancel" : "Try again");
    m_button->setToolTip(isProgress ? "Esc" : "");
    m_act = std::move(act);
    show();
    place();
}

void Notice::place() {
    const int wanted = m_label->fontMetrics().horizontalAdvance(m_label->text()) +
                       m_button->sizeHint().width() + 32 + (m_bar->isHidden() ? 0 : m_bar->width() + 10);
    const int fitting = std::min(wanted, parentWidget()->width() - 2 * kGap);
    setGeometry((parentWidget()->width() - fitting) / 2, 2 * kGap, fitting, heightForWidth(fitting));
}

void Notice::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    paintPlate(painter, rect());
}

} // namespace fxsleuth::viewers
