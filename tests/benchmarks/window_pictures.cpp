#include "app/window/main_window.h"
#include "tests/benchmarks/window_probe.h"
#include "viewers/theme.h"

#include <QListWidget>
#include <QtTest/qtestmouse.h>

namespace fxsleuth::benchmark {
namespace {

/// Brings the real window into a state, and saves it in both themes and at two sizes.
class Photographer {
public:
    Photographer(const fs::path& model, const std::string& converter)
        : m_window({.converter = {.name = converter}}) {
        m_window.resize(kSizes.front());
        m_window.show();
        m_window.activateWindow();
        m_window.session().open(model);
        settle();
        if (m_window.session().shown() == nullptr)
            throw Error("cannot open {}", model.string());
    }

    void select(const std::string& node) {
        m_window.workbench().selection().select({node});
        settle();
    }

    void showDiff(const std::string& stage) {
        auto* list = m_window.findChild<QWidget*>("rightPane")->findChild<QListWidget*>("stages");
        list->setFocus();
        list->setCurrentItem(list->findItems(QString::fromStdString(stage), Qt::MatchExactly).at(0));
        trigger({"toggleDiff", "nextChange"});
    }

    void trigger(const QStringList& actions) {
        for (const QString& action : actions) {
            m_window.findChild<QAction*>(action)->trigger();
            settle();
        }
    }

    /// Leaves it running.
    void huntFor(int trials) {
        QTest::mouseClick(m_window.findChild<QAbstractButton*>("minify"), Qt::LeftButton);
        const auto* list = m_window.findChild<QAbstractItemView*>("trials");
        m_probe.waitUntil([&] { return list->model()->rowCount() >= trials; });
    }

    void save(const std::string& prefix) {
        for (const QSize size : kSizes) {
            for (const auto& [theme, name] :
                 {std::pair(viewers::Theme::Dark, "dark"), std::pair(viewers::Theme::Light, "light")}) {
                m_window.resize(size);
                viewers::applyTheme(theme);
                const double start = Time::now().wall;
                m_probe.waitUntil([&] { return Time::now().wall - start > 200; });
                const std::string file = fmt::format("{}-{}-{}.png", prefix, size.width(), name);
                if (!m_window.grab().save(QString::fromStdString(file)))
                    throw Error("cannot write {}", file);
            }
        }
    }

private:
    static constexpr std::array kSizes{QSize(1366, 768), QSize(1920, 1080)};

    void settle() {
        m_probe.waitWhile([&] { return m_window.isBusy(); });
    }

    app::MainWindow m_window;
    Probe m_probe;
};

void photograph(const std::vector<std::string>& arguments) {
    Photographer photographer(arguments.at(1), arguments.at(2));
    const std::string scene = arguments.size() > 3 ? arguments[3] : "";
    if (scene == "node")
        photographer.select(arguments.at(4));
    else if (scene == "diff")
        photographer.showDiff(arguments.at(4));
    else if (scene == "heat")
        photographer.trigger({"measureErrors", "firstDivergence"});
    else if (scene == "hunt")
        photographer.huntFor(std::stoi(arguments.at(4)));
    photographer.save(arguments.at(0));
}

} // namespace
} // namespace fxsleuth::benchmark

// usage: window_pictures PREFIX MODEL CONVERTER [node NAME | diff STAGE | heat | hunt TRIALS]
int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    qApp->setProperty("forgetful", true);
    fxsleuth::viewers::applyTheme();
    fxsleuth::benchmark::photograph({argv + 1, argv + argc});
    fxsleuth::viewers::BackgroundJob::waitForAll();
}
