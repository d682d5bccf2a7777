#include "app/window/numbers/activations.h"
#include "app/window/numbers/measurement.h"
#include "core/archive/npz.h"
#include "core/tensor/pieces.h"
#include "minifier/numerics/diagnosis_codec.h"
#include "viewers/plot/chart.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <numeric>
#include <random>

namespace fxsleuth::app {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::NanSensitiveDoubleEq;
using testing::Pointwise;

TensorSummary summaryOf(const TensorPair& pair) {
    return summarise(pair, [](double) {});
}

/// Random bits, seen with any strides: transposed, overlapping or broadcast.
Tensor randomView(std::mt19937& random, DType dtype) {
    Shape shape(random() % 5);
    Shape strides;
    for (int64_t& size : shape) {
        size = random() % 6;
        strides.push_back(random() % 9);
    }
    std::vector<uint8_t> bytes(200 * sizeOf(dtype));
    std::ranges::generate(bytes, std::ref(random));
    return {dtype, shape, strides, static_cast<int64_t>(random() % 7), Buffer::owning(std::move(bytes))};
}

TEST(TensorPieces, AnyViewOfAnyTypeIsReadSummarisedAndExportedWhole) {
    std::mt19937 random(1);
    for (const DTypeInfo& type : allDTypes()) {
        for (int trial = 0; trial < 40; ++trial) {
            const Tensor tensor = randomView(random, type.dtype);
            SCOPED_TRACE(std::string(type.name) + formatShape(tensor.shape()));
            const std::vector<double> values = tensor.toDoubles();
            std::vector<double> pieces;
            const int64_t most = 1 + random() % 30;
            for (int64_t position = 0; position < tensor.count();) {
                const Tensor piece = pieceAt(tensor, position, most);
                ASSERT_LE(piece.count(), most);
                std::ranges::copy(piece.toDoubles(), std::back_inserter(pieces));
                position += piece.count();
            }
            ASSERT_THAT(pieces, Pointwise(NanSensitiveDoubleEq(), values));

            std::vector<std::byte> file;
            writeNpy(tensor, [&](Bytes bytes) { file.insert(file.end(), bytes.begin(), bytes.end()); });
            const Tensor read = parseNpy(Buffer::owning(std::move(file)));
            ASSERT_EQ(read.shape(), tensor.shape());
            ASSERT_THAT(read.toDoubles(), Pointwise(NanSensitiveDoubleEq(), values));

            const TensorSummary summary = summaryOf({tensor, read});
            ASSERT_EQ(summary.reference.nans,
                      std::ranges::count_if(values, [](double x) { return std::isnan(x); }));
            ASSERT_EQ(summary.reference.zeros, std::ranges::count(values, 0.0));
            ASSERT_EQ(summary.reference.histogram, summary.converted->histogram);
            ASSERT_EQ(summary.error->largestAbsolute, 0);
            ASSERT_FALSE(summary.worst);
        }
    }
}

TEST(TensorSummary, KeepsItsDigitsFarFromZeroAndFindsTheWorstElementInAnyPiece) {
    constexpr int64_t kSide = 400;
    std::vector<double> values(kSide * kSide);
    for (size_t i = 0; i < values.size(); ++i)
        values[i] = 1e12 + (i % 2 == 0 ? 3 : -3);
    std::vector<double> changed = values;
    changed[7] += 1;
    changed[399 * kSide + 5] -= 2;
    const Tensor reference = Tensor::of({kSide, kSide}, values);
    const TensorSummary summary = summaryOf({reference, Tensor::of({kSide, kSide}, changed)});
    EXPECT_EQ(summary.reference.mean, 1e12);
    EXPECT_DOUBLE_EQ(summary.reference.deviation, 3);
    EXPECT_EQ(summary.worst, (Shape{399, 5}));
    EXPECT_EQ(summary.error->largestAbsolute, 2);
    EXPECT_EQ(summary.converted->histogram.front(), 1);

    changed[kSide + 2] = NAN;
    EXPECT_EQ(summaryOf({reference, Tensor::of({kSide, kSide}, changed)}).worst, (Shape{1, 2}));
    EXPECT_FALSE(summaryOf({reference, Tensor::of({kSide * kSide}, changed)}).error);
    EXPECT_THROW(summarise({reference}, [](double) { throw Cancelled(); }), Cancelled);
}

TEST(TensorSummary, GivesEachIntegerABinAndLeavesAMaskOut) {
    EXPECT_THAT(summaryOf({Tensor::of<int8_t>({4}, {-1, 2, 2, 0})}).reference.histogram,
                ElementsAre(1, 1, 0, 2));
    const TensorSummary masked = summaryOf({Tensor::of<float>({4}, {-3e38F, 1, 2, -INFINITY})});
    EXPECT_EQ(masked.reference.min, -3e38F);
    EXPECT_EQ(masked.low, 1);
    EXPECT_EQ(std::reduce(masked.reference.histogram.begin(), masked.reference.histogram.end()), 2);
}

TEST(TapCache, DropsWhatWasUsedLongestAgo) {
    const auto run = [](size_t node, int64_t bytes) {
        return TapCache::Run{{{node, "x"}, Tensor::of({bytes}, std::vector<uint8_t>(bytes))}};
    };
    TapCache cache(100);
    cache.add(run(0, 40));
    cache.add(run(1, 40));
    EXPECT_NE(cache.find({0, "x"}), nullptr);
    cache.add(run(2, 40));
    EXPECT_EQ(cache.find({1, "x"}), nullptr);
    EXPECT_NE(cache.find({0, "x"}), nullptr);
    cache.add(run(3, 500));
    EXPECT_NE(cache.find({3, "x"}), nullptr);
    EXPECT_EQ(cache.find({0, "x"}), nullptr);
}

minifier::Diagnosis diagnosisWithNan() {
    const ErrorStatistics mask{.infinities = 4, .expectedInfinities = 4};
    const ErrorStatistics nan{.largestRelative = INFINITY, .noiseRatio = 0.1 + 0.2, .cosine = NAN, .nans = 2};
    return {.cause = minifier::Diagnosis::Cause::Operator,
            .suspects = {"c"},
            .conversions = 2,
            .nodes = {{.node = "a", .value = "a", .inherited = mask, .own = mask},
                      {.node = "b",
                       .value = "b",
                       .inherited = ErrorStatistics{.noiseRatio = 1e-6},
                       .own = ErrorStatistics{.noiseRatio = 1},
                       .comparison = {.excuse = Excuse::Randomness}},
                      {.node = "c", .value = "c0", .inherited = ErrorStatistics(), .own = ErrorStatistics()},
                      {.node = "c",
                       .op = "aten.log.default",
                       .value = "c1",
                       .covers = {"view"},
                       .inherited = nan,
                       .own = nan,
                       .comparison = {Difference::NonFinite, Excuse::None, -INFINITY, 3, 2, 8, "2 of 8"},
                       .share = 0.5},
                      {.node = "d", .value = "d", .comparison = {.difference = Difference::Shape}}},
            .outputsDiffer = true,
            .notes = {"A note."}};
}

TEST(Measurement, TellsAFaultFromAMaskAndFromADraw) {
    const Measurement measurement(diagnosisWithNan(), Graph(), "builtin");
    EXPECT_EQ(measurement.firstNonFinite, 3);
    EXPECT_EQ(measurement.firstDivergence, 3);
    EXPECT_EQ(measurement.worst, 3);
    const Measurement::HeatMap& own = measurement.heat.at(ErrorKind::Own);
    EXPECT_EQ(own.at("a").level, 0);
    EXPECT_EQ(own.at("b").label, "random");
    EXPECT_EQ(own.at("c").label, "NaN");
    EXPECT_EQ(own.at("c").level, 1);
    EXPECT_EQ(own.at("d").label, "shape");
    EXPECT_EQ(measurement.heat.at(ErrorKind::Inherited).at("b").label, "1e-3");
    EXPECT_NEAR(measurement.heat.at(ErrorKind::Inherited).at("b").level, 0.5, 1e-9);
}

TEST(Measurement, OrdersErrorsBeyondTheEndsOfTheHeatScale) {
    const std::array<double, 7> errors{0, 1e-8, 1e-7, 1e-3, 2, 300, NAN};
    for (size_t i = 1; i < errors.size(); ++i)
        EXPECT_LT(heatLevel(errors[i - 1]), heatLevel(errors[i])) << errors[i];
}

TEST(Measurement, IsStoredWithoutLossAndRefusedIfDamaged) {
    const minifier::Diagnosis original = diagnosisWithNan();
    Json stored = Json::parse(minifier::encodeDiagnosis(original).dump());
    const minifier::Diagnosis read = minifier::decodeDiagnosis(stored);
    EXPECT_EQ(minifier::toJson(read).dump(), minifier::toJson(original).dump());
    EXPECT_EQ(minifier::encodeDiagnosis(read), stored);
    EXPECT_TRUE(std::isnan(read.nodes[3].own->cosine));
    EXPECT_EQ(read.nodes[3].own->noiseRatio, 0.1 + 0.2);
    EXPECT_EQ(read.nodes[3].comparison.largestError, -INFINITY);
    stored["nodes"][0]["excuse"] = "luck";
    EXPECT_THROW(minifier::decodeDiagnosis(stored), Error);
    EXPECT_THROW(minifier::decodeDiagnosis(3), Error);
}

TEST(Axis, HasFewAndRoundTicks) {
    EXPECT_THAT((viewers::Axis{.low = -0.25, .high = 0.45}.ticks(5)), ElementsAre(-0.2, 0, 0.2, 0.4));
    EXPECT_THAT((viewers::Axis{.low = 0.5, .high = 3.5, .isWhole = true}.ticks(20)), ElementsAre(1, 2, 3));
    EXPECT_THAT((viewers::Axis{.low = 1e-8, .high = 1, .isLogarithmic = true}.ticks(3)),
                ElementsAre(DoubleEq(1e-6), DoubleEq(1e-3), 1));
    EXPECT_THAT((viewers::Axis{.low = -1.7e308, .high = 1.7e308}.ticks(5)), testing::Contains(0));
}

} // namespace
} // namespace fxsleuth::app
