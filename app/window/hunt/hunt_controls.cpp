#include "app/window/hunt/hunt_controls.h"

#include "minifier/arguments.h"
#include "viewers/theme.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QCompleter>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QStringListModel>

namespace fxsleuth::app {
namespace {

using minifier::HuntSettings;
using minifier::namesOperator;
using Kind = minifier::PredicateSettings::Kind;

constexpr int kFieldWidth = 140;

struct Choice {
    Kind kind;
    const char* text;
    const char* help;
};

constexpr std::array kChoices{
    Choice{Kind::Auto, "This failure (auto)", "It fails at the step at which the whole model does"},
    Choice{Kind::Convert, "Conversion failure", "The converter rejects it, crashes or times out"},
    Choice{Kind::Run, "Run-time failure", "It converts, and the runtime rejects it, crashes or times out"},
    Choice{Kind::Mismatch, "Numeric mismatch", "It runs, and its outputs differ from LibTorch's"},
    Choice{Kind::Script, "Script failure", "Your own command calls it bad"},
    Choice{Kind::Op, "Has operator", "It contains the operator that you name"},
    Choice{Kind::Emits, "Emits operator", "Its artifact contains the operator that you name"},
    Choice{Kind::Undelegated, "Undelegated", "Its artifact has an operator outside the delegate"}};

/// Leaves the cursor of someone who is typing where it is.
void showText(QLineEdit& field, const std::string& text) {
    if (const QString wanted = QString::fromStdString(text); field.text().trimmed() != wanted.trimmed()) {
        field.setText(wanted);
        field.home(false);
    }
}

/// The options of a hunt, in a popup. Each change is stored at once.
class OptionsPopup : public QFrame {
public:
    OptionsPopup(Session& session, QWidget* parent)
        : QFrame(parent, Qt::Popup), m_session(session), m_form(new QFormLayout(this)) {
        setObjectName("huntOptionsPopup");
        setFrameShape(QFrame::StyledPanel);
        setAttribute(Qt::WA_NoMouseReplay);
        m_form->setContentsMargins(14, 12, 14, 12);
        addSwitch("findAll", "Find all culprits, until the rest of the model passes",
                  &HuntSettings::findsAll);
        addSwitch("shrink", "Shrink sizes and simplify values", &HuntSettings::shrinks);
        addSwitch("anonymize", "Anonymise names and weights", &HuntSettings::anonymizes);
        addSwitch("replay", "Run repro.py to confirm it", &HuntSettings::replays);
        addMatch();
        addCount(
            "budgetTrials", "Most trials", "No limit", 1'000'000,
            [](const HuntSettings& settings) { return settings.budget.trials; },
            [](HuntSettings& settings, std::optional<int> count) { settings.budget.trials = count; });
        addTimeBudget();
        addCount(
            "jobs", "Trials at a time", "By cores and memory", 256,
            [](const HuntSettings& settings) { return settings.jobs; },
            [](HuntSettings& settings, std::optional<int> count) { settings.jobs = count; });
    }

private:
    void edit(const std::function<void(HuntSettings&)>& change) {
        HuntSettings settings = m_session.settings();
        change(settings);
        m_session.setSettings(std::move(settings));
    }

    void follow(QWidget* control, const std::function<void(const HuntSettings&)>& show) {
        const auto refresh = [this, control, show] {
            const QSignalBlocker quiet(control);
            show(m_session.settings());
        };
        connect(&m_session, &Session::settingsChanged, control, refresh);
        refresh();
    }

    void addSwitch(const QString& name, const QString& text, bool HuntSettings::* field) {
        auto* box = new QCheckBox(text);
        box->setObjectName(name);
        m_form->addRow(box);
        follow(box, [=](const HuntSettings& settings) { box->setChecked(settings.*field); });
        connect(box, &QCheckBox::toggled, this,
                [this, field](bool isOn) { edit([&](HuntSettings& settings) { settings.*field = isOn; }); });
    }

    void addMatch() {
        auto* field = new QLineEdit;
        field->setObjectName("match");
        field->setPlaceholderText("Regular expression");
        field->setToolTip("Keep only failures whose message or log matches");
        m_form->addRow("Message matches", field);
        follow(field, [=](const HuntSettings& settings) { showText(*field, settings.predicate.match); });
        connect(field, &QLineEdit::textChanged, this, [this](const QString& text) {
            edit([&](HuntSettings& settings) { settings.predicate.match = text.toStdString(); });
        });
    }

    /// Zero stands for no value.
    QSpinBox* addCount(const QString& name, const QString& label, const QString& whenUnset, int maximum,
                       const std::function<std::optional<int>(const HuntSettings&)>& read,
                       const std::function<void(HuntSettings&, std::optional<int>)>& write) {
        auto* box = new QSpinBox;
        box->setObjectName(name);
        box->setRange(0, maximum);
        box->setSpecialValueText(whenUnset);
        m_form->addRow(label, box);
        follow(box, [=](const HuntSettings& settings) {
            if (const int count = read(settings).value_or(0); count != box->value())
                box->setValue(count);
        });
        connect(box, &QSpinBox::valueChanged, this, [this, write](int count) {
            edit([&](HuntSettings& settings) {
                write(settings, count > 0 ? std::optional(count) : std::nullopt);
            });
        });
        return box;
    }

    void addTimeBudget() {
        constexpr int kMostSeconds = 1'000'000;
        const auto read = [](const HuntSettings& settings) {
            const double seconds = std::ceil(settings.budget.time.value_or(Seconds()).count());
            return std::optional(static_cast<int>(std::clamp<double>(seconds, 0, kMostSeconds)));
        };
        const auto write = [](HuntSettings& settings, std::optional<int> seconds) {
            settings.budget.time = seconds ? std::optional(Seconds(*seconds)) : std::nullopt;
        };
        QSpinBox* box = addCount("budgetSeconds", "Most time", "No limit", kMostSeconds, read, write);
        box->setSuffix(" s");
        box->setSingleStep(30);
    }

    Session& m_session;
    QFormLayout* m_form;
};

} // namespace

HuntControls::HuntControls(Session& session, QAction* minify)
    : m_session(session), m_predicate(new QComboBox), m_operators(new QStringListModel(this)),
      m_optionsButton(new QPushButton("…")), m_options(new OptionsPopup(session, this)) {
    setObjectName("huntControls");
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Preferred);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(6);
    row->addWidget(viewers::plainLabel("Keep", viewers::Ink::Muted));
    row->addWidget(m_predicate);
    m_predicate->setObjectName("predicate");
    m_predicate->setAccessibleName("Keep");
    m_predicate->setToolTip("What a smaller graph must still show");
    for (const auto& [kind, text, help] : kChoices) {
        m_predicate->addItem(text, static_cast<int>(kind));
        m_predicate->setItemData(m_predicate->count() - 1, help, Qt::ToolTipRole);
    }

    auto* start = new QPushButton("Minify");
    m_script = addField("script", "Script", start);
    m_script->setPlaceholderText("./test.sh {}");
    m_script->setToolTip("A shell command, with {} for the candidate .pt2.\n"
                         "Exit code 0 means good, 125 skip, and any other bad.");
    m_operator = addField("operator", "Operator", start);
    m_operator->setToolTip("The namespace and the overload may be left out, and case does not matter");
    auto* completer = new QCompleter(m_operators, this);
    completer->setFilterMode(Qt::MatchContains);
    completer->setCaseSensitivity(Qt::CaseInsensitive);
    m_operator->setCompleter(completer);

    m_optionsButton->setObjectName("huntOptions");
    m_optionsButton->setAccessibleName("Hunt options");
    m_optionsButton->setToolTip("Hunt options: find all, match, budget and more");
    row->addWidget(m_optionsButton);
    start->setObjectName("minify");
    start->setProperty("primary", true);
    start->setToolTip("Find the smallest subgraph that fails the same way (Ctrl+M)");
    start->setEnabled(minify->isEnabled());
    row->addWidget(start);

    showPredicate();
    connect(start, &QPushButton::clicked, minify, &QAction::trigger);
    connect(minify, &QAction::enabledChanged, start, &QWidget::setEnabled);
    connect(m_optionsButton, &QPushButton::clicked, this, &HuntControls::showOptions);
    connect(m_predicate, &QComboBox::currentIndexChanged, this, &HuntControls::storePredicate);
    connect(&session, &Session::settingsChanged, this, &HuntControls::showPredicate);
    connect(&session, &Session::fileOpened, this, &HuntControls::listOperators);
}

void HuntControls::showOptions() {
    m_options->adjustSize();
    m_options->move(mapToGlobal(QPoint(width() - m_options->width(), height() + 4)));
    m_options->show();
}

QLineEdit* HuntControls::addField(const QString& name, const QString& accessibleName, QPushButton* minify) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setAccessibleName(accessibleName);
    field->setFont(viewers::codeFont(12));
    field->setFixedWidth(kFieldWidth);
    layout()->addWidget(field);
    connect(field, &QLineEdit::textChanged, this, &HuntControls::storePredicate);
    // A long command is known by its start.
    connect(field, &QLineEdit::editingFinished, field, [field] { field->home(false); });
    connect(field, &QLineEdit::returnPressed, minify, &QPushButton::click);
    return field;
}

void HuntControls::storePredicate() {
    HuntSettings settings = m_session.settings();
    const auto kind = static_cast<Kind>(m_predicate->currentData().toInt());
    settings.predicate.kind = kind;
    settings.predicate.script = kind == Kind::Script ? m_script->text().trimmed().toStdString() : "";
    settings.predicate.operatorName = namesOperator(kind) ? m_operator->text().trimmed().toStdString() : "";
    const bool hasNewKind = kind != m_session.settings().predicate.kind;
    m_session.setSettings(std::move(settings));
    for (QLineEdit* field : {m_script, m_operator}) {
        if (hasNewKind && field->isVisible() && field->text().isEmpty())
            field->setFocus();
    }
}

/// A hidden field keeps its text, for when its predicate is chosen again.
void HuntControls::showPredicate() {
    const minifier::PredicateSettings& predicate = m_session.settings().predicate;
    const std::array quiet{QSignalBlocker(m_predicate), QSignalBlocker(m_script), QSignalBlocker(m_operator)};
    m_predicate->setCurrentIndex(m_predicate->findData(static_cast<int>(predicate.kind)));
    if (predicate.kind == Kind::Script)
        showText(*m_script, predicate.script);
    if (namesOperator(predicate.kind))
        showText(*m_operator, predicate.operatorName);
    m_script->setVisible(predicate.kind == Kind::Script);
    m_operator->setVisible(namesOperator(predicate.kind));
    m_operator->setPlaceholderText(predicate.kind == Kind::Op ? "aten.add" : "TRANSPOSE");
}

void HuntControls::listOperators() {
    std::set<std::string_view> operators;
    if (m_session.hasModel()) {
        for (const Node& node : m_session.wholeModel()->model->graph().nodes)
            operators.insert(node.op);
    }
    QStringList names;
    for (const std::string_view name : operators)
        names += viewers::displayText(name);
    m_operators->setStringList(names);
}

} // namespace fxsleuth::app
