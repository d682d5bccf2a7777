#include "app/window/tool_bar.h"

#include "app/window/session.h"
#include "core/converter/registry.h"
#include "viewers/theme.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace fxsleuth::app {
namespace {

using Predicate = minifier::PredicateSettings::Kind;

constexpr int kMaxFileNameWidth = 280;

template <typename Enum>
void fill(QComboBox& box, std::initializer_list<std::pair<Enum, const char*>> choices, Enum current) {
    for (const auto& [value, text] : choices)
        box.addItem(text, static_cast<int>(value));
    box.setCurrentIndex(box.findData(static_cast<int>(current)));
}

template <typename Enum>
Enum chosen(const QComboBox& box) {
    return static_cast<Enum>(box.currentData().toInt());
}

} // namespace

ToolBar::ToolBar(Session& session)
    : m_session(session), m_fileName(viewers::plainLabel()), m_compare(new QPushButton("Compare…")),
      m_script(new QLineEdit), m_minify(new QPushButton("Minify")) {
    setMovable(false);
    toggleViewAction()->setVisible(false);
    auto* open = new QPushButton("Open…");
    open->setObjectName("open");
    open->setShortcut(QKeySequence::Open);
    open->setToolTip("Open a .pt2, .tflite, .circle or .pte file (Ctrl+O)");
    connect(open, &QPushButton::clicked, this, &ToolBar::openRequested);
    addWidget(open);
    m_fileName->setFont(viewers::textFont(14, QFont::Bold));
    m_fileName->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    addWidget(m_fileName);

    const qsizetype commonCount = actions().size();
    m_method = addChoice("method", "Method");
    connect(m_method, &QComboBox::currentIndexChanged, &session, &Session::showMethod);
    m_artifactSlots = actions().mid(commonCount);

    addConverterChoices();
    m_compare->setObjectName("compare");
    m_compare->setToolTip("Compare an artifact that you already have with this model, without converting");
    connect(m_compare, &QPushButton::clicked, this, &ToolBar::compareRequested);
    addWidget(m_compare);
    addSeparator();
    addMinifyControls();
    m_modelSlots = actions().mid(commonCount + m_artifactSlots.size());
    m_modelSlots.removeOne(m_scriptSlot);

    connect(&session, &Session::fileOpened, this, &ToolBar::refreshMethods);
    connect(&session, &Session::stateChanged, this, &ToolBar::refresh);
    refresh();
}

QComboBox* ToolBar::addChoice(const QString& name, const QString& label) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(label);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    addWidget(viewers::plainLabel(label, viewers::Ink::Muted));
    addWidget(box);
    return box;
}

void ToolBar::addConverterChoices() {
    const ConverterSettings& initial = m_session.settings().converter;
    m_converter = addChoice("converter", "Converter");
    for (const std::string& name : converterNames())
        m_converter->addItem(QString::fromStdString(name));
    if (initial.name.ends_with(".py"))
        m_converter->addItem(QString::fromStdString(initial.name));
    m_converter->setCurrentText(QString::fromStdString(initial.name));
    m_precision = addChoice("precision", "Precision");
    fill(*m_precision,
         {{Precision::Fp32, "fp32"}, {Precision::Fp16, "fp16"}, {Precision::Int8Dynamic, "int8-dynamic"}},
         initial.precision);
    m_precision->setEnabled(initial.isBuiltin());

    for (const QComboBox* box : {m_converter, m_precision}) {
        connect(box, &QComboBox::currentIndexChanged, this, [this, initial] {
            ConverterSettings settings = m_session.settings().converter;
            // A Python and options are for the converter that they were given with.
            if (const std::string name = m_converter->currentText().toStdString(); name != settings.name)
                settings = name == initial.name ? initial : ConverterSettings{.name = name};
            m_precision->setEnabled(settings.isBuiltin());
            settings.precision = m_precision->isEnabled() ? chosen<Precision>(*m_precision) : Precision::Fp32;
            m_session.setConverter(settings);
        });
    }
}

void ToolBar::addMinifyControls() {
    const minifier::PredicateSettings& initial = m_session.settings().predicate;
    m_predicate = addChoice("predicate", "Keep");
    m_predicate->setToolTip("What a smaller graph must still show");
    fill(*m_predicate,
         {{Predicate::Auto, "This failure (auto)"},
          {Predicate::Convert, "Conversion failure"},
          {Predicate::Run, "Run-time failure"},
          {Predicate::Mismatch, "Numeric mismatch"},
          {Predicate::Script, "Script failure"}},
         initial.kind);
    m_script->setObjectName("script");
    m_script->setText(QString::fromStdString(initial.script));
    m_script->setPlaceholderText("./test.sh {}");
    m_script->setToolTip("A shell command, with {} for the candidate .pt2.\n"
                         "Exit code 0 means good, 125 skip, and any other bad.");
    m_script->setFont(viewers::codeFont(12));
    m_script->setMaximumWidth(280);
    m_scriptSlot = addWidget(m_script);
    m_minify->setObjectName("minify");
    m_minify->setProperty("primary", true);
    m_minify->setShortcut(QKeySequence("Ctrl+M"));
    m_minify->setToolTip("Find the smallest subgraph that fails the same way (Ctrl+M)");
    addWidget(m_minify);

    connect(m_predicate, &QComboBox::currentIndexChanged, this, &ToolBar::refresh);
    connect(m_script, &QLineEdit::textChanged, this, &ToolBar::refresh);
    connect(m_script, &QLineEdit::returnPressed, m_minify, &QPushButton::click);
    connect(m_minify, &QPushButton::clicked, this, [this] {
        const auto kind = chosen<Predicate>(*m_predicate);
        m_session.minify(
            {.kind = kind, .script = kind == Predicate::Script ? m_script->text().toStdString() : ""});
    });
}

void ToolBar::refreshMethods() {
    const Document& document = *m_session.wholeModel();
    const QSignalBlocker quiet(m_method);
    m_method->clear();
    if (!document.artifact)
        return;
    for (const Program& method : document.artifact->methods)
        m_method->addItem(fontMetrics().elidedText(viewers::displayText(method.method), Qt::ElideMiddle,
                                                   kMaxFileNameWidth));
    m_method->setCurrentIndex(static_cast<int>(document.method));
}

void ToolBar::refresh() {
    const Document* whole = m_session.wholeModel();
    if (whole != nullptr) {
        const QString name = viewers::displayText(whole->path.filename().string());
        m_fileName->setText(m_fileName->fontMetrics().elidedText(name, Qt::ElideMiddle, kMaxFileNameWidth) +
                            (m_session.showsCulprit() ? "  ›  minified" : ""));
    }
    const bool usesScript = chosen<Predicate>(*m_predicate) == Predicate::Script;
    const bool showsArtifact = whole != nullptr && whole->artifact;
    for (QAction* slot : m_artifactSlots)
        slot->setVisible(showsArtifact);
    for (QAction* slot : m_modelSlots)
        slot->setVisible(!showsArtifact);
    m_scriptSlot->setVisible(usesScript && !showsArtifact);
    const bool isIdle = !m_session.isMinifying();
    for (QComboBox* box : {m_converter, m_predicate})
        box->setEnabled(isIdle);
    m_precision->setEnabled(isIdle && m_session.settings().converter.isBuiltin());
    m_compare->setEnabled(m_session.hasModel() && isIdle);
    m_script->setReadOnly(!isIdle);
    m_minify->setEnabled(m_session.hasModel() && isIdle &&
                         !(usesScript && m_script->text().trimmed().isEmpty()));
}

} // namespace fxsleuth::app
