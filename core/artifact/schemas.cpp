#include "core/artifact/flatbuffer.h"
#include "core/support/error.h"
#include "tflite_bfbs_generated.h"
#include "tflite_generated.h"

#include <flatbuffers/reflection_generated.h>

namespace fxsleuth::artifact {
namespace {

template <typename Root>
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
    return {std::move(bytes), reflection::GetSchema(Root::BinarySchema::data()), &budget};
}

} // namespace

Flatbuffer verify(const Buffer& bytes, SchemaName name, Budget& budget) {
    (void)name;
    return verifyAs<tflite::Model>(bytes, budget);
}

} // namespace fxsleuth::artifact
