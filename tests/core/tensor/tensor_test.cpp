#include "core/support/error.h"
#include "core/tensor/compare.h"
#include "core/tensor/encoding.h"

#include <gmock/gmock.h>

#include <cmath>

namespace fxsleuth {
namespace {

using testing::ElementsAre;
using testing::IsNan;

Tensor floats(std::vector<float> values) {
    const Shape shape{std::ssize(values)};
    return Tensor::of(shape, std::move(values));
}

template <typename Bits>
std::vector<double> decode(DType dtype, std::vector<Bits> bits) {
    const Shape shape{std::ssize(bits)};
    return Tensor(dtype, shape, Buffer::owning(std::move(bits))).toDoubles();
}

TEST(Tensor, ReadsAStridedViewInRowMajorOrder) {
    const Buffer storage = floats({0, 1, 2, 3, 4, 5, 6, 7}).storage();
    const Tensor transposed(DType::Float32, {2, 2}, {1, 4}, 1, storage);
    EXPECT_THAT(transposed.toDoubles(), ElementsAre(1, 5, 2, 6));
    EXPECT_EQ(transposed.trimmed().storage().size(), 6 * sizeof(float));
    EXPECT_THAT(transposed.trimmed().toDoubles(), ElementsAre(1, 5, 2, 6));
    EXPECT_THAT(Tensor(DType::Float32, {3}, {0}, 7, storage).toDoubles(), ElementsAre(7, 7, 7));
}

TEST(Tensor, EncodesNumbersToTheNearestNarrowFloatOrUpwards) {
    const auto stored = [](DType dtype, Rounding rounding, const std::vector<double>& numbers) {
        const int64_t count = std::ssize(numbers) / (isComplex(dtype) ? 2 : 1);
        const auto numberAt = [&](int64_t position) { return numbers.at(position); };
        return Tensor(dtype, {count}, Buffer::owning(encodeElements(dtype, count, rounding, numberAt)))
            .toDoubles();
    };
    // Between 0.5 and 1 this type has steps of 1/16. Its largest number is 448.
    const std::vector<double> numbers{0.51, -0.55, 0.5, 1000, -1000, NAN};
    EXPECT_THAT(stored(DType::Float8E4M3FN, Rounding::Nearest, numbers),
                ElementsAre(0.5, -0.5625, 0.5, 448, -448, IsNan()));
    EXPECT_THAT(stored(DType::Float8E4M3FN, Rounding::Up, numbers),
                ElementsAre(0.5625, -0.5, 0.5, 448, -448, IsNan()));
    EXPECT_THAT(stored(DType::Complex32, Rounding::Up, {1.0001, -2}), ElementsAre(1 + 0x1p-10, -2));
    EXPECT_THAT(stored(DType::Int8, Rounding::Up, {2.9, -2.9, NAN}), ElementsAre(2, -2, 0));
}

TEST(Tensor, RefusesAViewThatLeavesItsStorage) {
    const Buffer storage = floats({0, 1, 2, 3}).storage();
    EXPECT_THROW(Tensor(DType::Float32, {4}, {1}, 1, storage), Error);
    EXPECT_THROW(Tensor(DType::Float32, {2}, {-1}, 1, storage), Error);
    EXPECT_THROW(Tensor(DType::Float32, {2}, {1}, -1, storage), Error);
    EXPECT_THROW(Tensor(DType::Float32, {INT64_MAX, INT64_MAX}, {0, 0}, 0, storage), Error);
    EXPECT_THROW(Tensor(DType::Float64, {4}, storage), Error);
}

TEST(Tensor, DecodesNarrowFloats) {
    EXPECT_THAT(decode<uint16_t>(DType::Float16, {0x3c00, 0x7bff, 0x0001, 0xfc00, 0x7e00}),
                ElementsAre(1, 65504, std::ldexp(1, -24), -INFINITY, IsNan()));
    EXPECT_THAT(decode<uint16_t>(DType::BFloat16, {0x3f80, 0xc040}), ElementsAre(1, -3));
    EXPECT_THAT(decode<uint8_t>(DType::Float8E4M3FN, {0x7e, 0x7f}), ElementsAre(448, IsNan()));
    EXPECT_THAT(decode<uint8_t>(DType::Float8E5M2, {0x7b, 0x7c}), ElementsAre(57344, INFINITY));
    EXPECT_THAT(decode<uint8_t>(DType::Float8E4M3FNUZ, {0x7f, 0x80}), ElementsAre(240, IsNan()));
}

TEST(Compare, ScalesTheDefaultToleranceWithTheTensor) {
    EXPECT_EQ(compare(floats({1000, 0}), floats({1000, 0.05F}), {}).difference, Difference::None);
    EXPECT_EQ(compare(floats({1e-3F, 0}), floats({1e-3F, 1e-5F}), {}).difference, Difference::Magnitude);
    EXPECT_EQ(compare(floats({1, 0}), floats({1.0003F, 0}), {}).difference, Difference::Magnitude);
}

TEST(Compare, AMaskValueDoesNotHideOtherErrors) {
    EXPECT_EQ(compare(floats({-3e38F, 1}), floats({-3e38F, 2}), {}).difference, Difference::Magnitude);
}

TEST(Compare, TakesTheUsersToleranceAsNumPyDoes) {
    const Tolerance tolerance{.rtol = 0.1, .atol = 0};
    EXPECT_EQ(compare(floats({100, 1}), floats({109, 1}), tolerance).difference, Difference::None);
    EXPECT_EQ(compare(floats({100, 1}), floats({100, 1.2F}), tolerance).wrongElements, 1);
}

TEST(Compare, TellsTheKindsOfDifferenceApart) {
    EXPECT_EQ(compare(floats({1, 2}), floats({1}), {}).difference, Difference::Shape);
    EXPECT_EQ(compare(floats({1}), floats({NAN}), {}).difference, Difference::NonFinite);
    EXPECT_EQ(compare(floats({INFINITY}), floats({-INFINITY}), {}).difference, Difference::NonFinite);
    EXPECT_EQ(compare(floats({NAN, INFINITY}), floats({NAN, INFINITY}), {}).difference, Difference::None);
    const auto large = [](int64_t offset) { return Tensor::of<int64_t>({1}, {(int64_t{1} << 60) + offset}); };
    EXPECT_EQ(compare(large(0), large(1), {}).difference, Difference::Discrete);
}

} // namespace
} // namespace fxsleuth
