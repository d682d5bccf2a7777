#pragma once

#include "core/builtin/tfl/tfl.h"

/// LiteRT's quantised tensors. Only operators that are made for it read or write a tensor with a grid.
namespace fxsleuth::builtin::tfl {

/// Null for a plain tensor.
const QuantisationGrid* gridOf(const Value& x);
bool isSameGrid(const QuantisationGrid& first, const QuantisationGrid& second);
QuantisationGrid uniformGrid(float scale, int64_t zeroPoint);

/// Adds "tfl.NAME" with one quantised result.
Value onGrid(std::string_view name, const Values& operands, DType dtype, const QuantisationGrid& grid);
/// `weight` is as for Builder::constant.
Value quantisedConstant(Builder& builder, const Tensor& integers, const QuantisationGrid& grid,
                        const std::string& weight = {});
Value dequantise(const Value& integers);
/// The int8 tensor that x was dequantised from, if there is one.
std::optional<Value> int8Behind(const Value& x);

/// Where a range of integers fits into one of LiteRT's quantised types.
struct Storage {
    DType dtype;
    /// Added to the integers and to their zero points: -128 for uint8, since the kernels want int8.
    int64_t shift;
};
std::optional<Storage> chooseStorage(int64_t lowest, int64_t highest, const Shape& zeroPoints);
std::pair<int64_t, int64_t> limitsOf(DType dtype);

/// The axis of a layer's filter that has its output channels. Empty for any other operator.
std::optional<int64_t> channelAxisOfFilter(const Node& node);
/// Whether a constant suits that operand of an int8 kernel: symmetric, per tensor or per output channel.
bool isSymmetricFilter(const Value& integers, int64_t channelAxis);
/// The rows that a GATHER takes from a table with a scale for each row, as real numbers. Declines unless the
/// call gathers rows.
Value lookUpRows(const Call& gather, const Value& table);

} // namespace fxsleuth::builtin::tfl
