#pragma once

#include <functional>

#include "io/bed.hpp"

/// What is left to htslib: BCF, and indexes. A build without it refuses the first, and uses no index.
namespace oncoloom::io {

/// As convert_vcf().
[[nodiscard]] Bed convert_bcf(const Source& source, const std::vector<Span>& spans, Monitor& monitor);

/// Calls use(line) for the records of a bgzipped VCF that start in the spans, which are merged().
/// False if there is no usable index.
[[nodiscard]] bool for_each_indexed_line(const Source& source, const std::vector<Span>& spans,
                                         const std::function<void(std::string_view)>& use);

/// Throws InputError: what an index led to is no record.
[[noreturn]] void reject_indexed(const Source& source);

}  // namespace oncoloom::io
