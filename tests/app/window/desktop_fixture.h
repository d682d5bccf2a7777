#pragma once

#include "tests/app/window/window_fixture.h"

#include <QDialog>
#include <QDropEvent>
#include <QMimeData>
#include <QWindow>

namespace fxsleuth::app {

/// A feature whose findings are one word, so that these tests need no hunt.
class Notes : public Feature {
public:
    explicit Notes(Session& session) : Feature("notes") {
        connect(&session, &Session::fileOpened, this, [this] { word = savedWord = ""; });
    }

    bool hasUnsavedWork() const override { return word != savedWord; }
    Saver saver() const override {
        return [this, state = word] {
            return SavedPart{.state = state, .onSaved = [this, state] { savedWord = state; }};
        };
    }
    Loader loader() override {
        return [this](const SavedPart& part, const Document&) {
            return [this, state = part.state.get<std::string>()] { word = savedWord = state; };
        };
    }

    std::string word;
    mutable std::string savedWord;
};

class Variable {
public:
    Variable(const char* name, const std::string& value) : m_name(name), m_before(qgetenv(name)) {
        qputenv(name, value);
    }
    ~Variable() { qputenv(m_name, m_before); }

private:
    const char* m_name;
    QByteArray m_before;
};

class Desktop : public Window {
protected:
    void SetUp() override {
        // With no converters installed, choosing one of them opens models at no cost.
        home.emplace("FXSLEUTH_HOME", inFolder("home"));
        Window::SetUp();
        prepare();
        fs::create_directory(inFolder("work"));
        fs::copy_file(example(), model);
    }

    void prepare() {
        notes = new Notes(session());
        window->workbench().addFeature(std::unique_ptr<Feature>(notes));
        session().setSettings({.converter = {.name = "onnx"}});
    }

    void restart() {
        window->close();
        reopenWindow();
        prepare();
    }

    /// Presses a button of a question, and waits for what follows.
    void answer(const QString& button) {
        press(button);
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        settle();
    }

    bool drop(const std::vector<fs::path>& files) {
        QList<QUrl> urls;
        for (const fs::path& file : files)
            urls += QUrl::fromLocalFile(fromPath(file));
        QMimeData data;
        data.setUrls(urls);
        // Qt finds the widget there, which must not keep the drop from the window.
        const QPointF point(window->width() / 4.0, window->height() / 2.0);
        QDragEnterEvent enter(point, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(window->windowHandle(), &enter);
        QDropEvent release(point, Qt::CopyAction, &data, Qt::LeftButton, {});
        if (enter.isAccepted())
            QApplication::sendEvent(window->windowHandle(), &release);
        settle();
        return enter.isAccepted();
    }

    void saveWithFindings() {
        open(model);
        notes->word = "found";
        key("Ctrl+S");
        answerDialog(saved);
        ASSERT_TRUE(fs::exists(saved));
    }

    void writeProgram(const fs::path& file, const std::string& script) {
        writeFile(file, "#!/bin/sh\n" + script);
        fs::permissions(file, fs::perms::owner_all);
    }

    bool asks(const QString& name) const { return window->findChild<QDialog*>(name) != nullptr; }

    fs::path inFolder(const fs::path& name) const { return fs::canonical(folder.path()) / name; }
    Session& session() const { return window->session(); }
    fs::path openPath() const {
        return session().wholeModel() != nullptr ? session().wholeModel()->path : "";
    }
    std::string firstNode() const { return session().wholeModel()->model->graph().nodes.front().name; }
    size_t nodeCount() const { return session().wholeModel()->model->graph().nodes.size(); }

    std::optional<Variable> home;
    const fs::path model = inFolder("work/net.pt2");
    const fs::path saved = inFolder("work/net.fxsleuth");
    const fs::path otherModel = test::featureProgram("attention");
    const fs::path preferences = inFolder("config/fxsleuth/window.json");
    Notes* notes = nullptr;
};

} // namespace fxsleuth::app
