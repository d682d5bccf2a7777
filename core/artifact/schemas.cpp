#include "core/artifact/flatbuffer.h"
#include "core/support/error.h"
#include "pte_bfbs_generated.h"
#include "pte_generated.h"
#include "tflite_bfbs_generated.h"
#include "tflite_generated.h"
#include "xnnpack_bfbs_generated.h"
#include "xnnpack_generated.h"

#include <flatbuffers/reflection_generated.h>

namespace fxsleuth::artifact {
namespace {

template <typename Root, typename SchemaRoot = Root>
Flatbuffer verifyAs(Buffer bytes, Budget& budget) {
    if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint64_t) != 0) {
        budget.spendBytes(bytes.size());
        bytes = Buffer::copyOf(bytes.bytes());
    }
    // Weights can follow the flatbuffer, and take the file past the verifier's limit.
    const size_t size = std::min<size_t>(bytes.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
    flatbuffers::Verifier::Options options;
    options.max_tables += size / sizeof(flatbuffers::uoffset_t);
    flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(bytes.data()), size, options);
    if (!verifier.VerifyBuffer<Root>(nullptr))
        throw Error("the FlatBuffers verifier rejects it, so it is cut short or damaged");
    const reflection::Schema* schema = reflection::GetSchema(SchemaRoot::BinarySchema::data());
    return {std::move(bytes), schema, schema->objects()->LookupByKey(Root::GetFullyQualifiedName()), &budget};
}

} // namespace

Flatbuffer verify(const Buffer& bytes, SchemaName name, Budget& budget) {
    switch (name) {
    case SchemaName::Tflite: return verifyAs<tflite::Model>(bytes, budget);
    case SchemaName::Pte: return verifyAs<pte::Program>(bytes, budget);
    case SchemaName::Ptd: return verifyAs<pte::WeightFile, pte::Program>(bytes, budget);
    case SchemaName::Xnnpack: return verifyAs<xnnpack::Graph>(bytes, budget);
    }
    return {};
}

} // namespace fxsleuth::artifact
