#include "viewers/elision.h"

#include <QEvent>
#include <QLabel>
#include <QPainter>

namespace fxsleuth::viewers {
namespace {

class Elider : public QObject {
public:
    explicit Elider(QLabel& label) : QObject(&label), m_label(label) {}

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() != QEvent::Paint)
            return false;
        const QRect room = m_label.contentsRect();
        const QString shown = m_label.fontMetrics().elidedText(m_label.text(), Qt::ElideRight, room.width());
        if (shown == m_label.text())
            return false;
        QPainter(&m_label).drawText(room, Qt::AlignVCenter, shown);
        return true;
    }

private:
    QLabel& m_label;
};

} // namespace

void elideWhenShort(QLabel& label) {
    label.installEventFilter(new Elider(label));
}

} // namespace fxsleuth::viewers
