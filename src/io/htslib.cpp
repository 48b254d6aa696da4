#include "io/htslib.hpp"

#include "oncoloom/core/error.hpp"

void oncoloom::io::reject_indexed(const Source& source) {
  throw InputError(source.name() + ": a record is malformed, or the index belongs to another file",
                   "index the file again, or remove the index to learn which record it is");
}

#ifdef ONCOLOOM_HTSLIB

#include <fmt/format.h>
#include <htslib/bgzf.h>
#include <htslib/tbx.h>
#include <htslib/vcf.h>

#include <algorithm>
#include <filesystem>

#include "io/vcf_sites.hpp"
#include "oncoloom/core/parallel.hpp"

namespace oncoloom::io {
namespace {

template <auto Close>
struct Closer {
  template <class T>
  void operator()(T* handle) const {
    Close(handle);
  }
};
template <class T, auto Close>
using Handle = std::unique_ptr<T, Closer<Close>>;

void free_list(const char** names) { std::free(static_cast<void*>(names)); }

/// A file that we have opened. htslib only ever gets this name for it, since it would take a user's "s3:x"
/// for an address, and cut "a##idx##b" in two.
class LocalFile {
 public:
  explicit LocalFile(const std::string& path)
      : file_(open_for_reading(path)), name_(fmt::format("/proc/self/fd/{}", file_->number())) {
    [[maybe_unused]] static const bool quietened = (hts_set_log_level(HTS_LOG_OFF), true);
  }

  [[nodiscard]] const char* name() const { return name_.c_str(); }

 private:
  std::unique_ptr<Descriptor> file_;
  std::string name_;
};

/// The index beside a file. One that is older may not fit, and reading without it gives the same result.
std::optional<LocalFile> index_beside(const std::string& path) {
  namespace fs = std::filesystem;
  for (const char* extension : {".csi", ".tbi"}) {
    std::error_code none;
    const auto written = fs::last_write_time(path + extension, none);
    if (none || written + std::chrono::seconds(1) < fs::last_write_time(path, none)) continue;
    try {
      return LocalFile(path + extension);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }
  return std::nullopt;
}

void share_inflating(BGZF* file) {
  constexpr int most = 8;  // more would wait for the thread that takes their blocks
  if (thread_count() > 1 && bgzf_compression(file) == bgzf) bgzf_mt(file, std::min(thread_count(), most), 0);
}

/// Calls use() for each record that starts in the spans, once `next` has read it.
template <class Next, class Use>
void seek_spans(const Source& source, const std::vector<Span>& spans, const hts_idx_t* index,
                std::span<const char* const> contigs, hts_readrec_func* read, Next next, Use use) {
  for (std::size_t contig = 0; contig < contigs.size(); ++contig) {
    const std::string chromosome = plain_chromosome(contigs[contig]);
    for (const Span& span : std::ranges::equal_range(spans, chromosome, {}, &Span::chromosome)) {
      const hts_pos_t from = std::max<hts_pos_t>(0, span.first - 1);
      const Handle<hts_itr_t, hts_itr_destroy> place(hts_itr_query(
          index, static_cast<int>(contig), from, std::min<hts_pos_t>(span.last, HTS_POS_MAX), read));
      int status = place ? 0 : -2;
      while (status >= 0 && (status = next(place.get())) >= 0) {
        if (from == 0 || place->curr_beg >= from) use();  // long alleles that start earlier come too
      }
      if (status < -1) reject_indexed(source);
    }
  }
}

/// What each sample has of a record's alleles: by GT, or else by DS, or else by GP.
class BinaryCalls {
 public:
  explicit BinaryCalls(std::size_t samples) : codes_(samples) {}
  BinaryCalls(const BinaryCalls&) = delete;
  BinaryCalls& operator=(const BinaryCalls&) = delete;
  ~BinaryCalls() { std::free(values_); }

  /// False if the record has none of the three fields.
  bool load(const bcf_hdr_t* header, bcf1_t* record) {
    alleles_ = record->n_allele;
    const bcf_fmt_t* calls = bcf_get_fmt(header, record, "GT");
    kind_ = Kind::pairs;
    if (calls != nullptr && calls->type == BCF_BT_INT8 && calls->n == 2 && alleles_ < 63) {
      pairs_ = reinterpret_cast<const std::int8_t*>(calls->p);
      return true;
    }
    const auto has = [&](const char* tag, int type, Kind kind) {
      const int count = bcf_get_format_values(header, record, tag, &values_, &capacity_, type);
      per_sample_ = count > 0 ? count / codes_.size() : 0;
      kind_ = kind;
      return per_sample_ > 0;
    };
    return has("GT", BCF_HT_INT, Kind::calls) || has("DS", BCF_HT_REAL, Kind::dosages) ||
           has("GP", BCF_HT_REAL, Kind::probabilities);
  }

  std::span<const BedCode> codes(int allele) {
    const auto alt = static_cast<std::size_t>(allele);
    if (kind_ == Kind::pairs) {
      fill([allele, pairs = pairs_](std::size_t i) {
        return code_of(std::span<const std::int8_t, 2>(pairs + 2 * i, 2), allele);
      });
    } else if (kind_ == Kind::calls) {
      fill([&](std::size_t i) { return code_of(of<std::int32_t>(i), allele); });
    } else if (kind_ == Kind::dosages) {  // htslib marks missing and absent values with NaNs
      fill([&](std::size_t i) {
        return code_of_dosage(alt <= per_sample_ ? of<float>(i)[alt - 1] : not_available);
      });
    } else {
      fill([&](std::size_t i) { return code_of_probabilities(of<float>(i), alleles_, alt); });
    }
    return codes_;
  }

 private:
  enum class Kind : unsigned char { pairs, calls, dosages, probabilities };

  /// A copy is twice one more than its allele, plus its phase; missing and absent ones are below 2.
  template <class T, std::size_t Ploidy>
  static BedCode code_of(std::span<const T, Ploidy> call, int allele) {
    const auto phased = static_cast<T>(bcf_gt_phased(allele));
    unsigned char alt = 0;
    unsigned char other = 0;
    for (const T copy : call) {
      const unsigned char same = static_cast<T>(copy | 1) == phased ? 1 : 0;
      alt |= same;
      other |= (copy > 1 ? 1 : 0) ^ same;
    }
    return code_of_call(alt != 0, other != 0);
  }

  template <class Code>
  void fill(Code code_of_sample) {
    BedCode* out = codes_.data();
    for (std::size_t i = 0, count = codes_.size(); i < count; ++i) out[i] = code_of_sample(i);
  }

  template <class T>
  [[nodiscard]] std::span<const T> of(std::size_t sample) const {
    return {static_cast<const T*>(values_) + sample * per_sample_, per_sample_};
  }

  Kind kind_ = Kind::pairs;
  const std::int8_t* pairs_ = nullptr;  ///< Diploid calls of few alleles are read where they lie.
  void* values_ = nullptr;              ///< htslib grows it. Integers and floats both take four bytes.
  int capacity_ = 0;
  std::size_t per_sample_ = 0;
  std::size_t alleles_ = 0;
  std::vector<BedCode> codes_;
};

class Converter {
 public:
  Converter(const Source& source, const std::vector<Span>& spans)
      : source_(source), spans_(spans), local_(source.path()), file_(hts_open(local_.name(), "r")) {
    if (file_ && file_->format.format == bcf) header_.reset(bcf_hdr_read(file_.get()));
    if (!header_) throw InputError(source.name() + ": the BCF header is malformed");
    if (hts_check_EOF(file_.get()) == 0) {
      throw InputError(source.name() + ": the compressed data are truncated",
                       "download or copy the file again");
    }
    samples_.assign(header_->samples, header_->samples + bcf_hdr_nsamples(header_.get()));
    require_samples(samples_, source.name());
    calls_ = std::make_unique<BinaryCalls>(samples_.size());
    share_inflating(file_->fp.bgzf);
  }

  Bed run(Monitor& monitor) {
    if (spans_.empty() || !read_by_index()) read_through();
    sites_.move_to(bed_);
    sites_.report_dropped(source_.name(), monitor);
    return bed_.finish(std::move(samples_));
  }

 private:
  void read_through() {
    for (std::size_t number = 1;; ++number) {
      const int status = bcf_read(file_.get(), header_.get(), record_.get());
      if (status == -1 && record_->errcode == 0) return;
      if (status < 0 || !convert()) {
        throw InputError(fmt::format("{}: record {} is malformed or cut short", source_.name(), number));
      }
    }
  }

  bool read_by_index() {
    const std::optional<LocalFile> beside = index_beside(source_.path());
    if (!beside || file_->format.compression != bgzf) return false;
    const Handle<hts_idx_t, hts_idx_destroy> index(bcf_index_load2(local_.name(), beside->name()));
    if (!index) return false;
    int count = 0;
    const Handle<const char*, free_list> contigs(bcf_hdr_seqnames(header_.get(), &count));
    seek_spans(
        source_, spans_, index.get(), {contigs.get(), static_cast<std::size_t>(count)}, bcf_readrec,
        [&](hts_itr_t* place) { return bcf_itr_next(file_.get(), place, record_.get()); },
        [&] {
          if (!convert()) reject_indexed(source_);
        });
    return true;
  }

  /// False if the record that was just read is malformed.
  bool convert() {
    if (record_->errcode != 0 || record_->pos < -1 || record_->n_sample != samples_.size() ||
        bcf_unpack(record_.get(), BCF_UN_FLT) != 0) {
      return false;
    }
    site_.chromosome = bcf_seqname_safe(header_.get(), record_.get());
    site_.position = record_->pos + 1;
    if (!site_.is_within(spans_)) return true;
    const bcf_dec_t& fields = record_->d;
    site_.id = fields.id;
    site_.alleles.assign(fields.allele, fields.allele + record_->n_allele);
    site_.passes =
        std::all_of(fields.flt, fields.flt + fields.n_flt, [](int id) { return id == 0; });  // PASS
    site_.called = calls_->load(header_.get(), record_.get());
    sites_.add(site_, [&](int allele) { return calls_->codes(allele); });
    if (sites_.bytes() >= std::size_t{1} << 16) sites_.move_to(bed_);
    return true;
  }

  const Source& source_;
  const std::vector<Span>& spans_;
  LocalFile local_;
  Handle<htsFile, hts_close> file_;
  Handle<bcf_hdr_t, bcf_hdr_destroy> header_;
  Handle<bcf1_t, bcf_destroy> record_{bcf_init()};
  Names samples_;
  Site site_;
  std::unique_ptr<BinaryCalls> calls_;
  Sites sites_;
  BedWriter bed_;
};

}  // namespace

Bed convert_bcf(const Source& source, const std::vector<Span>& spans, Monitor& monitor) {
  return Converter(source, spans).run(monitor);
}

bool for_each_indexed_line(const Source& source, const std::vector<Span>& spans,
                           const std::function<void(std::string_view)>& use) {
  const std::optional<LocalFile> beside = index_beside(source.path());
  if (!beside) return false;
  const LocalFile local(source.path());
  const Handle<BGZF, bgzf_close> file(bgzf_open(local.name(), "r"));
  if (!file || bgzf_compression(file.get()) != bgzf || bgzf_check_EOF(file.get()) != 1) return false;
  const Handle<tbx_t, tbx_destroy> tabix(tbx_index_load2(local.name(), beside->name()));
  if (!tabix) return false;
  share_inflating(file.get());
  int count = 0;
  const Handle<const char*, free_list> contigs(tbx_seqnames(tabix.get(), &count));
  kstring_t line{};
  const Handle<kstring_t, ks_free> freed(&line);
  seek_spans(
      source, spans, tabix->idx, {contigs.get(), static_cast<std::size_t>(count)}, tbx_readrec,
      [&](hts_itr_t* place) { return hts_itr_next(file.get(), place, &line, tabix.get()); },
      [&] { use({line.s, line.l}); });
  return true;
}

}  // namespace oncoloom::io

#else

namespace oncoloom::io {

Bed convert_bcf(const Source& source, const std::vector<Span>& /*spans*/, Monitor& /*monitor*/) {
  throw InputError(source.name() + ": this build cannot read BCF, as it was made without htslib",
                   "convert the file with bcftools view -Oz, or install htslib and build again");
}

bool for_each_indexed_line(const Source& /*source*/, const std::vector<Span>& /*spans*/,
                           const std::function<void(std::string_view)>& /*use*/) {
  return false;
}

}  // namespace oncoloom::io

#endif
