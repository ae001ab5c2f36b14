// Device code that writes a queue's failure record and output.
#include "contract/report.hpp"
#include "contract/formatted_detail.hpp"

using std::uint32_t;
using std::uint64_t;
using namespace weft::image;

const LaunchContext* context() asm("weft.context");
uint32_t group_id(uint32_t axis) asm("weft.group_id");
uint32_t local_id(uint32_t axis) asm("weft.local_id");

namespace {

FailureRecord& failure_record() { return *reinterpret_cast<FailureRecord*>(context()->failure); }

void name_failure(FailureRecord& record, uint32_t text) {
  record.kernel = context()->kernel;
  record.text = text;
#pragma unroll
  for (uint32_t axis = 0; axis < 3; ++axis) {
    record.group[axis] = group_id(axis);
    record.thread[axis] = local_id(axis);
  }
}

}  // namespace

extern "C" {

void weft_report_failure(uint32_t text, const char* detail) {
  FailureRecord& record = failure_record();
  __atomic_store_n(&record.failed_launch, context()->launch, __ATOMIC_RELAXED);
  if (__atomic_exchange_n(&record.claimed, 1, __ATOMIC_RELAXED) != 0) return;
  name_failure(record, text);
  if (detail == nullptr) return;
#pragma nounroll
  for (uint32_t i = 0; i + 1 < sizeof record.detail && detail[i] != 0; ++i) record.detail[i] = detail[i];
}

/// Reports a failure whose detail the host formats, unless `format` is `inline_text`.
void weft_report_formatted_failure(uint32_t text, const char* detail, uint32_t format, uint64_t first, uint64_t second,
                                   uint64_t third, uint64_t fourth, uint64_t fifth, uint64_t sixth) {
  FailureRecord& record = failure_record();
  __atomic_store_n(&record.failed_launch, context()->launch, __ATOMIC_RELAXED);
  if (__atomic_exchange_n(&record.claimed, 1, __ATOMIC_RELAXED) != 0) return;
  name_failure(record, text);
  auto& formatted = *reinterpret_cast<FormattedDetail*>(record.detail);
  uint32_t start = 0;
  if (format != inline_text) {
    formatted.mark = FormattedDetail::expected_mark;
    formatted.format = format;
    const uint64_t numbers[FormattedDetail::max_numbers] = {first, second, third, fourth, fifth, sixth};
#pragma unroll
    for (uint32_t i = 0; i < FormattedDetail::max_numbers; ++i) {
      formatted.numbers[i][0] = static_cast<uint32_t>(numbers[i]);
      formatted.numbers[i][1] = static_cast<uint32_t>(numbers[i] >> 32);
    }
    start = sizeof formatted - sizeof formatted.text;
  }
  if (detail == nullptr) return;
#pragma nounroll
  for (uint32_t i = 0; start + i + 1 < sizeof record.detail && detail[i] != 0; ++i)
    record.detail[start + i] = detail[i];
}

uint32_t weft_report_launch_failed() {
  return __atomic_load_n(&failure_record().failed_launch, __ATOMIC_RELAXED) == context()->launch;
}

/// Returns where the record's `words` go, after its heading; null if it does not fit.
uint32_t* weft_report_reserve(uint32_t words) {
  auto* const header = reinterpret_cast<OutputHeader*>(context()->output);
  auto* const records = reinterpret_cast<uint32_t*>(header + 1);
  words += 2;
  // Once the output is full it stops growing, so that `used` cannot wrap.
  uint32_t start = __atomic_load_n(&header->used, __ATOMIC_RELAXED);
  if (start < output_capacity) start = __atomic_fetch_add(&header->used, words, __ATOMIC_RELAXED);
  if (start >= output_capacity || words > output_capacity - start) {
    if (start < output_capacity) records[start] = 0;
    __atomic_fetch_add(&header->dropped, 1, __ATOMIC_RELAXED);
    return nullptr;
  }
  records[start] = words;
  records[start + 1] = context()->kernel;
  return records + start + 2;
}

uint32_t weft_report_text_length(const char* text, uint32_t limit) {
  uint32_t length = 0;
#pragma nounroll
  while (text != nullptr && length < limit && text[length] != 0) ++length;
  return length;
}

uint32_t* weft_report_word(uint32_t* at, uint32_t word) {
  *at = word;
  return at + 1;
}

/// The bits of the double that equals a float, for devices that have no doubles.
uint64_t weft_report_double_bits(uint32_t float_bits) {
  constexpr uint32_t infinity = 0x7f800000, bias_difference = 1023 - 127;
  const uint32_t magnitude = float_bits & 0x7fffffff;
  const uint64_t sign = uint64_t{float_bits >> 31} << 63;
  if (magnitude == 0) return sign;
  // This moves a denormal's leading bit to where the exponent starts.
  const uint32_t shift = magnitude < 0x800000 ? __builtin_clz(magnitude) - 8 : 0;
  const uint64_t added = magnitude >= infinity ? 2047 - 255 : bias_difference - shift;
  return sign | ((uint64_t{magnitude << shift} << 29) + (added << 52));
}

uint32_t* weft_report_number(uint32_t* at, uint64_t number) {
  at[0] = static_cast<uint32_t>(number);
  at[1] = static_cast<uint32_t>(number >> 32);
  return at + 2;
}

uint32_t* weft_report_text(uint32_t* at, const char* text, uint32_t length) {
  at[0] = inline_text;
  at[1] = length;
  char* const bytes = reinterpret_cast<char*>(at + 2);
#pragma nounroll
  for (uint32_t i = 0; i < length; ++i) bytes[i] = text[i];
  return at + 2 + (length + 3) / 4;
}
}
