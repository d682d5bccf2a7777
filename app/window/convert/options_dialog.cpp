#include "app/window/convert/options_dialog.h"

#include "app/window/workbench/session.h"
#include "core/support/text.h"
#include "viewers/theme.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <fmt/ranges.h>

namespace fxsleuth::app {
namespace {

std::vector<std::string> wordsOf(const QString& text, char separator) {
    const std::string bytes = text.toStdString();
    std::vector<std::string> words;
    for (const std::string_view word : split(bytes, separator)) {
        if (!trim(word).empty())
            words.emplace_back(trim(word));
    }
    return words;
}

std::optional<double> numberIn(const QLineEdit& field) {
    if (field.text().trimmed().isEmpty())
        return std::nullopt;
    bool isNumber = false;
    const double number = field.text().toDouble(&isNumber);
    if (!isNumber || !std::isfinite(number) || number < 0)
        throw Error("{} takes a number from 0 up, or nothing for the default",
                    field.accessibleName().toStdString());
    return number;
}

std::string textOf(std::optional<double> number) {
    return number ? fmt::to_string(*number) : "";
}

class OptionsDialog : public QDialog {
public:
    OptionsDialog(Session& session, QWidget* parent)
        : QDialog(parent), m_session(session), m_settings(session.settings()), m_form(new QFormLayout(this)),
          m_problem(viewers::plainLabel({}, viewers::Ink::Failure)) {
        setObjectName("optionsDialog");
        setWindowTitle("Options of " + viewers::displayText(m_settings.converter.name));
        setAttribute(Qt::WA_DeleteOnClose);
        setMinimumWidth(540);
        if (m_settings.converter.isBuiltin())
            addBuiltinOptions();
        else
            addPassedOptions();
        addLimits();
        m_problem->setObjectName("optionsProblem");
        m_problem->setWordWrap(true);
        m_form->addRow(m_problem);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        buttons->button(QDialogButtonBox::Ok)->setObjectName("applyOptions");
        buttons->button(QDialogButtonBox::Ok)->setProperty("primary", true);
        m_form->addRow(buttons);
        connect(buttons, &QDialogButtonBox::accepted, this, &OptionsDialog::apply);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    }

private:
    void addBuiltinOptions() {
        BuiltinOptions& builtin = m_settings.converter.builtin;
        addSwitch("channelsLastIo", "Inputs and outputs with four axes are NHWC", builtin.hasChannelsLastIo);
        addSwitch("composites", "Keep attention and marked patterns as composites", builtin.keepsComposites);
        addSwitch("fixedSizes", "Fix dynamic sizes to the example's", builtin.fixesSizes);
        addField("disabledPasses", "Leave out", fmt::to_string(fmt::join(builtin.disabledPasses, ", ")),
                 "Passes from the list of stages, with commas between them",
                 [&builtin](const QLineEdit& field) { builtin.disabledPasses = wordsOf(field.text(), ','); });
        addField(
            "lastPass", "Stop after", builtin.lastPass, "The last pass",
            [&builtin](const QLineEdit& field) { builtin.lastPass = field.text().trimmed().toStdString(); });
    }

    void addPassedOptions() {
        std::vector<std::string>& options = m_settings.converter.options;
        auto* lines = new QPlainTextEdit(QString::fromStdString(fmt::to_string(fmt::join(options, "\n"))));
        lines->setObjectName("passedOptions");
        lines->setPlaceholderText("KEY=VALUE, one a line. The value is a Python literal, or else a string.");
        lines->setTabChangesFocus(true);
        m_form->addRow("Options", lines);
        m_readers.emplace_back([lines, &options] {
            options = wordsOf(lines->toPlainText(), '\n');
            for (const std::string& option : options) {
                if (option.find('=') == std::string::npos || option.starts_with('='))
                    throw Error("An option is KEY=VALUE, not {}", printable(option));
            }
        });
    }

    void addLimits() {
        Tolerance& tolerance = m_settings.tolerance;
        std::optional<Seconds>& timeout = m_settings.timeout;
        addField("rtol", "Relative tolerance", textOf(tolerance.rtol), "By dtype and precision",
                 [&tolerance](const QLineEdit& field) { tolerance.rtol = numberIn(field); });
        addField("atol", "Absolute tolerance", textOf(tolerance.atol),
                 "The relative one times the largest expected value",
                 [&tolerance](const QLineEdit& field) { tolerance.atol = numberIn(field); });
        addField("timeout", "Timeout", timeout ? textOf(timeout->count()) : "",
                 "Seconds for any one step; no limit", [&timeout](const QLineEdit& field) {
                     const double seconds = numberIn(field).value_or(0);
                     timeout = seconds > 0 ? std::optional(Seconds(seconds)) : std::nullopt;
                 });
    }

    void addSwitch(const QString& name, const QString& text, bool& target) {
        auto* box = new QCheckBox(text);
        box->setObjectName(name);
        box->setChecked(target);
        m_form->addRow(box);
        m_readers.emplace_back([box, &target] { target = box->isChecked(); });
    }

    void addField(const QString& name, const QString& label, const std::string& text, const QString& hint,
                  const std::function<void(const QLineEdit&)>& read) {
        auto* field = new QLineEdit(QString::fromStdString(text));
        field->setObjectName(name);
        field->setAccessibleName(label);
        field->setPlaceholderText(hint);
        m_form->addRow(label, field);
        m_readers.emplace_back([field, read] { read(*field); });
    }

    void apply() {
        try {
            for (const auto& read : m_readers)
                read();
        } catch (const Error& error) {
            m_problem->setText(error.what());
            return;
        }
        m_session.setSettings(m_settings);
        m_session.checkAfresh();
        accept();
    }

    Session& m_session;
    minifier::HuntSettings m_settings;
    QFormLayout* m_form;
    QLabel* m_problem;
    /// Each copies one control into the settings, or throws Error.
    std::vector<std::function<void()>> m_readers;
};

} // namespace

void askForOptions(Session& session, QWidget* parent) {
    (new OptionsDialog(session, parent))->open();
}

} // namespace fxsleuth::app
