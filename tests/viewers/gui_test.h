#pragma once

#include "viewers/background_job.h"
#include "viewers/theme.h"

#include <QApplication>
#include <QtTest/qtestkeyboard.h>
#include <QtTest/qtestmouse.h>
#include <gtest/gtest.h>

#include <array>

namespace fxsleuth::test {

/// Gives each test an application, which draws offscreen by default.
class GuiTest : public testing::Test {
protected:
    explicit GuiTest(const char* platform = "offscreen") : m_words{"test", "-platform", platform} {
        viewers::applyTheme();
    }
    ~GuiTest() override { viewers::BackgroundJob::waitForAll(); }

    /// The limit only turns a hang into a failure.
    [[nodiscard]] static bool eventually(const std::function<bool()>& condition) {
        return QTest::qWaitFor(condition, std::chrono::minutes(2));
    }

    static void click(QWidget* widget, QPointF point, Qt::KeyboardModifiers modifiers = {}) {
        ASSERT_TRUE(widget->isVisible());
        ASSERT_TRUE(widget->rect().contains(point.toPoint())) << "the point is out of view";
        QTest::mouseClick(widget, Qt::LeftButton, modifiers, point.toPoint());
    }

private:
    std::array<std::string, 3> m_words;
    std::array<char*, 4> m_arguments{m_words[0].data(), m_words[1].data(), m_words[2].data(), nullptr};
    int m_count = 3;
    QApplication m_application{m_count, m_arguments.data()};
};

} // namespace fxsleuth::test
