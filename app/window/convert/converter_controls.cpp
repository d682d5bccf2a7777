#include "app/window/convert/converter_controls.h"

#include "app/window/workbench/prompts.h"
#include "core/converter/registry.h"
#include "viewers/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

namespace fxsleuth::app {
namespace {

constexpr int kMaxMethodWidth = 280;

QHBoxLayout* makeRow(QWidget* owner) {
    auto* row = new QHBoxLayout(owner);
    row->setContentsMargins({});
    row->setSpacing(8);
    return row;
}

void addChoice(QHBoxLayout* row, QComboBox* box, const QString& name, const QString& label) {
    box->setObjectName(name);
    box->setAccessibleName(label);
    box->setToolTip(label);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    row->addWidget(box);
}

template <typename Receiver>
QPushButton* buttonCalling(Receiver* receiver, void (Receiver::*act)(), const QString& name,
                           const QString& text, const QString& toolTip) {
    QPushButton* button = makeButton(name, text, receiver, std::bind_front(act, receiver));
    button->setToolTip(toolTip);
    return button;
}

} // namespace

ConverterControls::ConverterControls(Workbench& workbench, QAction* showOptions, QAction* compare)
    : m_session(workbench.session()), m_fileName(viewers::plainLabel()), m_forArtifact(new QWidget),
      m_forModel(new QWidget), m_method(new QComboBox), m_converter(new QComboBox),
      m_precision(new QComboBox),
      m_options(buttonCalling(showOptions, &QAction::trigger, "options", "Options…",
                              "The converter's options, the tolerance and the timeout")),
      m_compare(
          buttonCalling(compare, &QAction::trigger, "compare", "Compare…",
                        "Compare an artifact that you already have with this model, without converting")) {
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_fileName->setFont(viewers::textFont(14, QFont::Bold));
    m_fileName->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QHBoxLayout* row = makeRow(this);
    row->addWidget(buttonCalling(&workbench, &Workbench::openRequested, "open", "Open…",
                                 "Open a model, an artifact or a session (Ctrl+O)"));
    row->addWidget(m_fileName, 1);
    row->addWidget(m_forArtifact);
    row->addWidget(m_forModel);

    row = makeRow(m_forArtifact);
    row->addWidget(viewers::plainLabel("Method", viewers::Ink::Muted));
    addChoice(row, m_method, "method", "Method");

    row = makeRow(m_forModel);
    row->addWidget(viewers::plainLabel("Converter", viewers::Ink::Muted));
    addChoice(row, m_converter, "converter", "Converter");
    addChoice(row, m_precision, "precision", "Precision");
    row->addWidget(m_options);
    row->addWidget(m_compare);
    for (const std::string& name : converterNames())
        m_converter->addItem(QString::fromStdString(name), QByteArray::fromStdString(name));
    for (const Precision precision : {Precision::Fp32, Precision::Fp16, Precision::Int8Dynamic})
        m_precision->addItem(viewers::displayText(nameOf(precision)), static_cast<int>(precision));
    refreshSettings();
    refresh();

    connect(m_method, &QComboBox::currentIndexChanged, &m_session, &Session::showMethod);
    connect(m_converter, &QComboBox::currentIndexChanged, this, &ConverterControls::chooseConverter);
    connect(m_precision, &QComboBox::currentIndexChanged, this, [this] {
        ConverterSettings settings = m_session.settings().converter;
        settings.precision = static_cast<Precision>(m_precision->currentData().toInt());
        m_session.setConverter(settings);
    });
    connect(&m_session, &Session::fileOpened, this, &ConverterControls::refreshMethods);
    connect(&m_session, &Session::settingsChanged, this, &ConverterControls::refreshSettings);
    connect(&m_session, &Session::stateChanged, this, &ConverterControls::refresh);
}

void ConverterControls::chooseConverter() {
    m_session.setConverter(m_session.settingsFor(m_converter->currentData().toByteArray().toStdString()));
}

void ConverterControls::refreshSettings() {
    const ConverterSettings& settings = m_session.settings().converter;
    const QSignalBlocker quietConverter(m_converter);
    const QSignalBlocker quietPrecision(m_precision);
    const QByteArray name = QByteArray::fromStdString(settings.name);
    if (m_converter->findData(name) < 0)
        m_converter->addItem(viewers::displayText(fs::path(settings.name).filename().string()), name);
    m_converter->setCurrentIndex(m_converter->findData(name));
    m_precision->setCurrentIndex(m_precision->findData(static_cast<int>(settings.precision)));
    m_precision->setVisible(settings.isBuiltin());
}

void ConverterControls::refreshMethods() {
    const Document& document = *m_session.wholeModel();
    const QSignalBlocker quiet(m_method);
    m_method->clear();
    if (!document.artifact)
        return;
    for (const Program& method : document.artifact->methods)
        m_method->addItem(
            fontMetrics().elidedText(viewers::displayText(method.method), Qt::ElideMiddle, kMaxMethodWidth));
    m_method->setCurrentIndex(static_cast<int>(document.method));
}

void ConverterControls::refresh() {
    const Document* whole = m_session.wholeModel();
    const bool showsArtifact = whole != nullptr && whole->artifact;
    m_forArtifact->setVisible(showsArtifact);
    m_forModel->setVisible(!showsArtifact);
    m_compare->setEnabled(m_session.hasModel());
    refreshFileName();
}

void ConverterControls::refreshFileName() {
    const Document* whole = m_session.wholeModel();
    if (whole == nullptr)
        return;
    const QString name = viewers::displayText(whole->path.filename().string()) +
                         (m_session.showsSubgraph() ? "  ›  subgraph" : "");
    m_fileName->setText(m_fileName->fontMetrics().elidedText(name, Qt::ElideMiddle, m_fileName->width()));
    m_fileName->setToolTip(viewers::plainToolTip(viewers::displayText(whole->path.string())));
}

void ConverterControls::resizeEvent(QResizeEvent*) {
    refreshFileName();
}

} // namespace fxsleuth::app
