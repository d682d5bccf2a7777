#include "viewers/theme.h"

#include "core/support/text.h"
#include "viewers/style_sheet.h"

#include <QApplication>
#include <QBoxLayout>
#include <QLabel>
#include <QPointer>
#include <QStyle>

#include <atomic>

namespace fxsleuth::viewers {
namespace {

constexpr int kPaneHeaderHeight = 32;

constexpr QColor rgb(QRgb value) {
    return {qRed(value), qGreen(value), qBlue(value)};
}

// The categories are Okabe and Ito's hues. Their blue comes last, as it is close to the selection's.
constexpr Colors kLight{
    .text = rgb(0x1f2633),
    .muted = rgb(0x5c6676),
    .faint = rgb(0x9aa3b1),
    .border = rgb(0xd5dae2),
    .paper = rgb(0xffffff),
    .canvas = rgb(0xf8f9fb),
    .chrome = rgb(0xeff1f5),
    .group = rgb(0xe6e9f2),
    .accent = rgb(0x1f5ce0),
    .accentWash = rgb(0xdfeaff),
    .failure = rgb(0xb42b12),
    .failureWash = rgb(0xfde8e4),
    .warning = rgb(0x8a6400),
    .warningWash = rgb(0xfff4d1),
    .success = rgb(0x00756c),
    .successWash = rgb(0xdcf4f1),
    .op = rgb(0x7435c0),
    .type = rgb(0x0b7285),
    .categories = {rgb(0x009e73), rgb(0xcc79a7), rgb(0x56b4e9), rgb(0xe69f00), rgb(0xd55e00), rgb(0x0072b2)}};

constexpr Colors kDark{.text = rgb(0xe3e7ee),
                       .muted = rgb(0xa0a9b8),
                       .faint = rgb(0x697384),
                       .border = rgb(0x394150),
                       .paper = rgb(0x1b1f27),
                       .canvas = rgb(0x14171d),
                       .chrome = rgb(0x242933),
                       .group = rgb(0x2d3443),
                       .accent = rgb(0x7aaaff),
                       .accentWash = rgb(0x1f3358),
                       .failure = rgb(0xff8568),
                       .failureWash = rgb(0x47241f),
                       .warning = rgb(0xf2d15c),
                       .warningWash = rgb(0x3b3318),
                       .success = rgb(0x55d2c4),
                       .successWash = rgb(0x143834),
                       .op = rgb(0xc5a1f7),
                       .type = rgb(0x63c6d9),
                       .categories = kLight.categories};

/// Pictures are also painted off the GUI thread.
std::atomic<Theme> current = Theme::Light;

std::vector<std::pair<QPointer<QObject>, std::function<void()>>>& listeners() {
    static std::vector<std::pair<QPointer<QObject>, std::function<void()>>> all;
    std::erase_if(all, [](const auto& listener) { return listener.first.isNull(); });
    return all;
}

} // namespace

const Colors& colors() {
    return current == Theme::Dark ? kDark : kLight;
}

Theme currentTheme() {
    return current;
}

void applyTheme(Theme theme) {
    current = theme;
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle("Fusion");
        QApplication::setFont(textFont(13));
    }
    QApplication::setPalette(paletteFor(colors()));
    qApp->setStyleSheet(styleSheetFor(colors()));
    // A listener may add others.
    for (const auto& [owner, restyle] : std::vector(listeners())) {
        if (owner)
            restyle();
    }
    for (QWidget* widget : QApplication::allWidgets())
        widget->update();
}

void onThemeChange(QObject* owner, std::function<void()> restyle) {
    listeners().emplace_back(owner, std::move(restyle));
}

QColor blend(QColor from, QColor to, double share) {
    const auto mix = [share](float a, float b) { return std::lerp(a, b, static_cast<float>(share)); };
    return QColor::fromRgbF(mix(from.redF(), to.redF()), mix(from.greenF(), to.greenF()),
                            mix(from.blueF(), to.blueF()));
}

QColor heatColor(double level) {
    // Either way, the worst stands out most from the canvas.
    constexpr std::array kOnLight{rgb(0xfffdf0), rgb(0xfee391), rgb(0xfb9a39), rgb(0xcc4c12), rgb(0x7a1f0c)};
    constexpr std::array kOnDark{rgb(0x232238), rgb(0x5c2a66), rgb(0xad3f57), rgb(0xee822e), rgb(0xfbe06a)};
    const auto& stops = current == Theme::Dark ? kOnDark : kOnLight;
    const double position = (std::isnan(level) ? 1 : std::clamp(level, 0.0, 1.0)) * (stops.size() - 1);
    const size_t below = std::min(static_cast<size_t>(position), stops.size() - 2);
    return blend(stops[below], stops[below + 1], position - below);
}

QColor inkOn(QColor fill) {
    constexpr int kMiddleGrey = 136;
    return qGray(fill.rgb()) > kMiddleGrey ? kDark.canvas : kLight.paper;
}

QFont textFont(int pixelSize, QFont::Weight weight) {
    QFont font;
    font.setFamilies({"Ubuntu", "sans-serif"});
    font.setPixelSize(pixelSize);
    font.setWeight(weight);
    // Hinted glyphs change width with the zoom, and would outgrow their boxes.
    font.setHintingPreference(QFont::PreferVerticalHinting);
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

QFont codeFont(int pixelSize) {
    QFont font = textFont(pixelSize);
    font.setFamilies({"Source Code Pro", "monospace"});
    font.setStyleHint(QFont::Monospace);
    return font;
}

QString displayText(std::string_view text) {
    return QString::fromStdString(printable(text));
}

QString plainToolTip(const QString& text) {
    return "<p style='white-space: pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QLabel* plainLabel(const QString& text, Ink ink) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    setInk(*label, ink);
    return label;
}

void setInk(QLabel& label, Ink ink) {
    constexpr std::array kNames{"text", "muted", "accent", "success", "warning", "failure"};
    label.setProperty("ink", kNames.at(static_cast<size_t>(ink)));
    if (label.testAttribute(Qt::WA_WState_Polished))
        label.style()->polish(&label);
}

QWidget* paneHeader(QLabel* note, std::initializer_list<QWidget*> controls) {
    auto* header = new QWidget;
    header->setObjectName("paneHeader");
    header->setFixedHeight(kPaneHeaderHeight);
    note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* row = new QHBoxLayout(header);
    row->setContentsMargins(12, 0, 6, 0);
    row->setSpacing(2);
    row->addWidget(note, 1);
    for (QWidget* control : controls)
        row->addWidget(control);
    return header;
}

} // namespace fxsleuth::viewers
