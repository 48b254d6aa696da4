#include "io/vcf.hpp"

#include <fmt/format.h>

#include "oncoloom/core/error.hpp"

#ifdef ONCOLOOM_HTSLIB

#include <htslib/hts.h>
#include <htslib/vcf.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

namespace oncoloom::io {
namespace {

template <auto Close>
struct Closer {
  template <class T>
  void operator()(T* handle) const {
    Close(handle);
  }
};

/// A FORMAT field of every sample, in a buffer that htslib grows.
template <class T>
class FormatField {
 public:
  FormatField() = default;
  FormatField(const FormatField&) = delete;
  FormatField& operator=(const FormatField&) = delete;
  ~FormatField() { std::free(values_); }

  bool load(const bcf_hdr_t* header, bcf1_t* record, const char* tag, int type) {
    const int count = bcf_get_format_values(header, record, tag, &values_, &capacity_, type);
    per_sample_ = count > 0 ? count / bcf_hdr_nsamples(header) : 0;
    return per_sample_ > 0;
  }
  [[nodiscard]] std::span<const T> of(std::size_t sample) const {
    return {static_cast<const T*>(values_) + sample * per_sample_, per_sample_};
  }

 private:
  void* values_ = nullptr;
  int capacity_ = 0;
  std::size_t per_sample_ = 0;
};

BedCode code_of_call(std::span<const std::int32_t> call, int allele) {
  BedCode code = BedCode::missing;
  for (const std::int32_t copy : call) {
    if (copy == bcf_int32_vector_end) break;
    if (copy == bcf_int32_missing || bcf_gt_is_missing(copy)) continue;
    if (bcf_gt_allele(copy) == allele) return BedCode::one_copy;
    code = BedCode::no_copy;
  }
  return code;
}

BedCode code_of_dosage(std::span<const float> dosages, int allele) {
  // htslib marks missing and absent values with NaNs.
  if (std::ssize(dosages) < allele || std::isnan(dosages[allele - 1])) return BedCode::missing;
  return dosages[allele - 1] >= 0.5F ? BedCode::one_copy : BedCode::no_copy;
}

bool is_sequence(std::string_view allele) {
  return allele.find_first_not_of("ACGTNacgtn") == std::string_view::npos;
}

}  // namespace

VcfContents convert_vcf(const Source& source, const ScratchFile& bed, Monitor& monitor) {
  hts_set_log_level(HTS_LOG_ERROR);
  // An absolute path, since htslib would take a name like "s3:x" for an address.
  const std::unique_ptr<htsFile, Closer<hts_close>> file(
      hts_open(std::filesystem::absolute(source.path()).c_str(), "r"));
  const std::unique_ptr<bcf_hdr_t, Closer<bcf_hdr_destroy>> header(file ? bcf_hdr_read(file.get()) : nullptr);
  if (!header) throw InputError(source.name() + ": the VCF header is malformed");
  if (hts_check_EOF(file.get()) == 0) {
    throw InputError(source.name() + ": the compressed data are truncated",
                     "download or copy the file again");
  }
  VcfContents contents{.samples = Names(header->samples, header->samples + bcf_hdr_nsamples(header))};
  if (contents.samples.empty()) throw InputError(source.name() + ": the VCF has no samples");

  const std::unique_ptr<bcf1_t, Closer<bcf_destroy>> record(bcf_init());
  const int pass = bcf_hdr_id2int(header.get(), BCF_DT_ID, "PASS");
  FormatField<std::int32_t> calls;
  FormatField<float> dosages;
  std::vector<BedCode> codes(contents.samples.size());
  std::string bytes(bed_magic);
  Names failed;
  Names symbolic;
  Names uncalled;
  for (std::size_t number = 1;; ++number) {
    const int status = bcf_read(file.get(), header.get(), record.get());
    if (status == -1 && record->errcode == 0) break;
    // Contigs and tags that the header does not declare are common, and harmless.
    if (status < 0 || (record->errcode & ~(BCF_ERR_CTG_UNDEF | BCF_ERR_TAG_UNDEF)) != 0 ||
        record->n_sample != codes.size() || record->pos < 0 || bcf_unpack(record.get(), BCF_UN_FLT) != 0) {
      const std::string where = file->format.format == vcf ? fmt::format(":{}", file->lineno) : "";
      throw InputError(fmt::format("{}{}: record {} is malformed or cut short", source.name(), where, number),
                       fmt::format("each record needs nine columns and {} samples", codes.size()));
    }
    record->errcode = 0;
    const bool passes =
        std::all_of(record->d.flt, record->d.flt + record->d.n_flt, [&](int id) { return id == pass; });
    const bool called = calls.load(header.get(), record.get(), "GT", BCF_HT_INT);
    const bool known = called || dosages.load(header.get(), record.get(), "DS", BCF_HT_REAL);
    const char* chromosome = bcf_seqname_safe(header.get(), record.get());
    for (int allele = 1; allele < record->n_allele; ++allele) {
      std::string id = fmt::format("{}:{}:{}:{}", chromosome, record->pos + 1, record->d.allele[0],
                                   record->d.allele[allele]);
      if (!passes || !known || !is_sequence(record->d.allele[allele])) {
        (!passes ? failed : !known ? uncalled : symbolic).push_back(std::move(id));
        continue;
      }
      for (std::size_t i = 0; i < codes.size(); ++i) {
        codes[i] = called ? code_of_call(calls.of(i), allele) : code_of_dosage(dosages.of(i), allele);
      }
      append_bed_row(codes, bytes);
      contents.variants.push_back({plain_chromosome(chromosome), record->pos + 1, std::move(id)});
    }
    if (bytes.size() > std::size_t{1} << 20) {
      bed.append(bytes);
      bytes.clear();
    }
  }
  bed.append(bytes);
  monitor.dropped(fmt::format("variants of {} that fail a FILTER", source.name()), failed);
  monitor.dropped(fmt::format("symbolic alleles of {}", source.name()), symbolic);
  monitor.dropped(fmt::format("variants of {} with neither GT nor DS", source.name()), uncalled);
  return contents;
}

}  // namespace oncoloom::io

#else

oncoloom::io::VcfContents oncoloom::io::convert_vcf(const Source& source, const ScratchFile& /*bed*/,
                                                    Monitor& /*monitor*/) {
  throw InputError(source.name() + ": this build cannot read VCF or BCF, as it was made without htslib",
                   "convert the file with plink2 --make-bed, or install htslib and build again");
}

#endif
