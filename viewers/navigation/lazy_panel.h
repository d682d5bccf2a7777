#pragma once

#include <QWidget>

#include <utility>

namespace fxsleuth::viewers {

/// A panel that catches up only while it can be seen. A dock behind another's tab still counts as visible
/// to Qt, so its owner must tell it.
class LazyPanel : public QWidget {
public:
    using QWidget::QWidget;

    bool isInView() const { return m_isInView; }
    virtual void setInView(bool isInView) {
        m_isInView = isInView;
        if (m_isStale)
            invalidate();
    }

protected:
    void invalidate() {
        m_isStale = !m_isInView;
        if (m_isInView)
            refresh();
    }

private:
    virtual void refresh() = 0;

    bool m_isInView = true;
    bool m_isStale = false;
};

} // namespace fxsleuth::viewers
