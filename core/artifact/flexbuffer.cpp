#include "core/artifact/flatbuffer.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <flatbuffers/flexbuffers.h>

namespace fxsleuth::artifact {
namespace {

constexpr int kMaxDepth = 32;

Argument decode(const flexbuffers::Reference& item, Budget& budget, int depth);

std::string copyText(std::string_view text, Budget& budget) {
    budget.spendBytes(text.size());
    return std::string(text);
}

template <typename Vector>
Argument decodeList(const Vector& vector, Budget& budget, int depth) {
    ArgumentList items;
    for (size_t i = 0; i < vector.size(); ++i)
        items.push_back(decode(vector[i], budget, depth + 1));
    return items;
}

Argument decode(const flexbuffers::Reference& item, Budget& budget, int depth) {
    budget.spendItems(1);
    if (depth > kMaxDepth)
        throw Error("an operator's attributes nest more than {} deep", kMaxDepth);
    if (item.IsBool())
        return item.AsBool();
    if (item.IsIntOrUint())
        return item.AsInt64();
    if (item.IsFloat())
        return item.AsDouble();
    if (item.IsString() || item.IsKey())
        return copyText(item.AsString().c_str(), budget);
    if (item.IsMap()) {
        const flexbuffers::Map map = item.AsMap();
        ArgumentDict entries;
        for (size_t i = 0; i < std::min(map.size(), map.Keys().size()); ++i)
            entries.push_back(
                {copyText(map.Keys()[i].AsKey(), budget), decode(map.Values()[i], budget, depth + 1)});
        return entries;
    }
    if (item.IsUntypedVector())
        return decodeList(item.AsVector(), budget, depth);
    if (item.IsTypedVector())
        return decodeList(item.AsTypedVector(), budget, depth);
    if (item.IsFixedTypedVector())
        return decodeList(item.AsFixedTypedVector(), budget, depth);
    if (item.IsBlob())
        return countOf(item.AsBlob().size(), "byte");
    return {};
}

} // namespace

Argument decodeFlexbuffer(const Buffer& bytes, Budget& budget) {
    budget.spendBytes(bytes.size());
    // A copy, because the data must be aligned and the file does not promise that.
    const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
    const std::vector<uint8_t> data(first, first + bytes.size());
    std::vector<uint8_t> verifiedParts;
    if (data.size() >= FLATBUFFERS_MAX_BUFFER_SIZE ||
        !flexbuffers::VerifyBuffer(data.data(), data.size(), &verifiedParts))
        return countOf(bytes.size(), "byte");
    return decode(flexbuffers::GetRoot(data), budget, 0);
}

} // namespace fxsleuth::artifact
