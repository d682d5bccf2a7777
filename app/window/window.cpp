#include "app/window/window.h"

#include "app/window/desktop/desktop_feature.h"
#include "app/window/desktop/session_file.h"
#include "app/window/main_window.h"
#include "core/support/files.h"
#include "core/support/text.h"
#include "minifier/stored.h"
#include "viewers/theme.h"

#include <QApplication>
#include <QBuffer>
#include <QScreen>

#include <array>
#include <clocale>

namespace fxsleuth::app {
namespace {

/// The platforms for Qt to try, in order. It aborts if none works, so one that always does comes last.
QByteArray platformsToTry(bool needsDisplay) {
    QByteArrayList platforms;
    if (!qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        platforms += qgetenv("QT_QPA_PLATFORM");
    if (needsDisplay && !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY"))
        platforms += "wayland";
    if (needsDisplay && !qEnvironmentVariableIsEmpty("DISPLAY"))
        platforms += "xcb";
    platforms += "offscreen";
    return platforms.join(';');
}

/// Qt explains at length each platform that failed, and each thing that the offscreen one cannot do.
void printOnlyFatal(QtMsgType type, const QMessageLogContext&, const QString& text) {
    if (type == QtFatalMsg || qEnvironmentVariableIsSet("QT_DEBUG_PLUGINS"))
        fmt::print(stderr, "{}\n", text.toStdString());
}

/// Owns the arguments, which Qt refers to for as long as it lives.
class Application {
public:
    explicit Application(bool needsDisplay) : m_platforms(platformsToTry(needsDisplay)) {
        const QtMessageHandler usualHandler = qInstallMessageHandler(printOnlyFatal);
        m_application.emplace(m_count, m_arguments.data());
        if (QApplication::platformName() != "offscreen")
            qInstallMessageHandler(usualHandler);
        // Qt has just adopted the user's locale, in which C functions may write a decimal comma.
        std::setlocale(LC_NUMERIC, "C");
        if (needsDisplay && QApplication::platformName() == "offscreen" &&
            !qgetenv("QT_QPA_PLATFORM").startsWith("offscreen"))
            throw Error(
                "cannot open a window: there is no display to connect to; set DISPLAY, save a picture "
                "with --screenshot OUT.png, or use a command from --help");
    }
    Application(const Application&) = delete;
    Application& operator=(const Application&) = delete;
    ~Application() { viewers::BackgroundJob::waitForAll(); }

private:
    QByteArray m_name = "fxsleuth";
    QByteArray m_option = "-platform";
    QByteArray m_platforms;
    std::array<char*, 4> m_arguments{m_name.data(), m_option.data(), m_platforms.data(), nullptr};
    int m_count = 3;
    std::optional<QApplication> m_application;
};

/// A session brings its own, so these would have no effect.
void refuseOptionsOfModel(const WindowOptions& options) {
    minifier::HuntSettings given = options.settings;
    // --python is also for --import, which applies to a session that names no custom operators.
    if (!options.open.operators.modules.empty())
        given.converter.python.clear();
    if (minifier::encodeSettings(given) != minifier::encodeSettings({}) || !options.open.method.empty() ||
        !options.open.inputsFile.empty() || !options.artifact.empty())
        throw Error("{} is a session, which has its own converter, tolerance, timeout, method, inputs and "
                    "artifact; leave those options out, or give them with the model",
                    printable(options.file.string()));
}

void saveOnceSettled(MainWindow& window, AtomicFile& picture) {
    std::optional<QString> failure;
    const auto watch = QObject::connect(&window.session(), &Session::failed,
                                        [&](const QString&, const QString& cause) { failure = cause; });
    while (window.isBusy())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QObject::disconnect(watch);
    if (failure)
        throw Error("{}", failure->toStdString());
    QApplication::processEvents();

    QBuffer png;
    if (!window.grab().save(&png, "PNG"))
        throw Error("cannot encode the picture of the window as PNG");
    picture.write(std::string_view(png.data()));
    picture.commit();
}

} // namespace

int runWindow(const WindowOptions& options) {
    if (isSessionFile(options.file))
        refuseOptionsOfModel(options);
    // An unwritable picture is reported before any long work.
    std::optional<AtomicFile> picture;
    if (!options.screenshot.empty())
        picture.emplace(options.screenshot);

    const Application application(!picture);
    // A picture must not depend on the user's preferences, or change them.
    qApp->setProperty("forgetful", picture.has_value());
    qApp->setProperty("theme", QString::fromStdString(options.theme));
    viewers::applyTheme(options.theme == "dark" ? viewers::Theme::Dark : viewers::Theme::Light);
    MainWindow window(options.settings);
    if (options.size)
        window.resize(options.size->first, options.size->second);
    else if (!picture)
        window.resize(window.size().boundedTo(window.screen()->availableSize()));
    window.show();
    window.session().setOperators(options.open.operators);
    if (!options.file.empty())
        openFile(window.workbench(), options.file, options.open, options.artifact);
    if (!picture)
        return QApplication::exec();
    saveOnceSettled(window, *picture);
    return 0;
}

} // namespace fxsleuth::app
