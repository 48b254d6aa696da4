#include <fmt/format.h>

#include "io/bed.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

#ifdef ONCOLOOM_HTSLIB

#include <htslib/hts.h>
#include <htslib/tbx.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "io/vcf_calls.hpp"

namespace oncoloom::io {
namespace {

namespace fs = std::filesystem;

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

struct Text : kstring_t {
  Text() : kstring_t{} {}
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
  ~Text() { std::free(s); }
};

/// The index beside a file. One that is older may not fit, and reading without it gives the same result.
std::string index_beside(const std::string& path) {
  for (const char* extension : {".csi", ".tbi"}) {
    std::error_code none;
    const auto written = fs::last_write_time(path + extension, none);
    if (!none && written + std::chrono::seconds(1) >= fs::last_write_time(path, none))
      return path + extension;
  }
  return {};
}

class Converter {
 public:
  explicit Converter(const Source& source)
      // An absolute path, since htslib would take a name like "s3:x" for an address.
      : name_(source.name()), path_(fs::absolute(source.path())), file_(hts_open(path_.c_str(), "r")) {
    if (file_) header_.reset(bcf_hdr_read(file_.get()));
    if (!header_) {
      throw InputError(
          name_ + ": the VCF header is malformed",
          "it starts with ##fileformat, and ends with a tab-separated #CHROM line of distinct samples");
    }
    if (hts_check_EOF(file_.get()) == 0) {
      throw InputError(name_ + ": the compressed data are truncated", "download or copy the file again");
    }
    if (samples() == 0) throw InputError(name_ + ": the VCF has no samples");
    if (thread_count() > 1 && file_->format.compression == bgzf) {
      hts_set_threads(file_.get(), std::min(thread_count(), 4));
    }
    if (is_text()) {  // htslib would take undeclared fields for text
      bcf_hdr_append(header_.get(), R"(##FORMAT=<ID=DS,Number=A,Type=Float,Description="">)");
      bcf_hdr_append(header_.get(), R"(##FORMAT=<ID=GP,Number=G,Type=Float,Description="">)");
      if (bcf_hdr_sync(header_.get()) != 0) throw std::bad_alloc();
    }
    calls_ = std::make_unique<Calls>(samples());
  }

  /// `spans` are merged(); none stands for everywhere.
  void read_through(const std::vector<Span>& spans) {
    const auto next = [&] {
      return is_text() ? hts_getline(file_.get(), '\n', &line_)
                       : bcf_read(file_.get(), header_.get(), record_.get());
    };
    while (take(next(), spans)) {
    }
  }

  /// False if there is no usable index.
  bool read_by_index(const std::vector<Span>& spans) {
    const std::string beside = index_beside(path_);
    if (beside.empty() || file_->format.compression != bgzf) return false;
    const Handle<tbx_t, tbx_destroy> tabix(is_text() ? tbx_index_load2(path_.c_str(), beside.c_str())
                                                     : nullptr);
    const Handle<hts_idx_t, hts_idx_destroy> own(is_text() ? nullptr
                                                           : bcf_index_load2(path_.c_str(), beside.c_str()));
    if (!tabix && !own) return false;
    by_index_ = true;
    int count = 0;
    const Handle<const char*, free_list> contigs(tabix ? tbx_seqnames(tabix.get(), &count)
                                                       : bcf_hdr_seqnames(header_.get(), &count));
    for (int contig = 0; contig < count; ++contig) {
      const std::string chromosome = plain_chromosome(contigs.get()[contig]);
      for (const Span& span : std::ranges::equal_range(spans, chromosome, {}, &Span::chromosome)) {
        const hts_pos_t from = std::max<hts_pos_t>(0, span.first - 1);
        const hts_pos_t to = std::min<hts_pos_t>(span.last, HTS_POS_MAX);
        const Handle<hts_itr_t, hts_itr_destroy> place(tabix ? tbx_itr_queryi(tabix.get(), contig, from, to)
                                                             : bcf_itr_queryi(own.get(), contig, from, to));
        if (!place) reject();
        const auto next = [&] {
          return tabix ? tbx_itr_next(file_.get(), tabix.get(), place.get(), &line_)
                       : bcf_itr_next(file_.get(), place.get(), record_.get());
        };
        const std::vector<Span> only{span};  // the index also gives long alleles that start before it
        while (take(next(), only)) {
        }
      }
    }
    return true;
  }

  Bed finish(Monitor& monitor) {
    monitor.dropped(fmt::format("variants of {} that fail a FILTER", name_), failed_);
    monitor.dropped(fmt::format("symbolic alleles of {}", name_), symbolic_);
    monitor.dropped(fmt::format("variants of {} with none of GT, DS and GP", name_), uncalled_);
    Names ids(header_->samples, header_->samples + samples());
    ids.back().erase(ids.back().find_last_not_of(' ') + 1);
    return bed_.finish(std::move(ids));
  }

 private:
  [[nodiscard]] bool is_text() const { return file_->format.format == vcf; }
  [[nodiscard]] std::size_t samples() const { return bcf_hdr_nsamples(header_.get()); }

  [[noreturn]] void reject() const {
    if (by_index_) {
      throw InputError(name_ + ": a record is malformed, or the index belongs to another file",
                       "index the file again, or remove the index to learn which record it is");
    }
    throw InputError(
        fmt::format("{}{}: record {} is malformed or cut short", name_,
                    is_text() ? fmt::format(":{}", file_->lineno) : "", records_),
        fmt::format("each record needs nine columns and {} samples, with tabs between", samples()));
  }

  /// Converts what was just read, if it is wanted. False at the end.
  bool take(int status, const std::vector<Span>& spans) {
    if (status == -1 && record_->errcode == 0) return false;
    ++records_;
    if (status < 0) reject();
    while (line_.l > 0 && line_.s[line_.l - 1] == ' ') line_.s[--line_.l] = '\0';
    if (is_text() && line_.l == 0) return true;
    const std::string_view columns = is_text() ? parse_site() : "";
    check_record();
    const char* chromosome = bcf_seqname_safe(header_.get(), record_.get());
    if (!is_within(chromosome, record_->pos + 1, spans)) return true;
    const bool plain = calls_->load_plain(columns);
    if (!plain && is_text()) {
      if (vcf_parse(&line_, header_.get(), record_.get()) != 0) reject();
      check_record();
    }
    if (!plain && record_->n_sample != samples()) reject();
    add_alleles(chromosome, plain || calls_->load(header_.get(), record_.get()));
    return true;
  }

  /// Parses the line's first seven columns. Returns its samples' columns if they hold only GT.
  std::string_view parse_site() {
    const std::string_view line(line_.s, line_.l);
    std::array<std::size_t, 10> starts{};
    for (std::size_t column = 1; column < starts.size(); ++column) {
      starts[column] = line.find('\t', starts[column - 1]) + 1;
      if (starts[column] == 0) reject();
    }
    if (line.find_first_not_of("0123456789", starts[1]) + 1 != starts[2]) reject();  // htslib reads 1e5 as 1
    site_.l = 0;
    kputsn(line_.s, starts[7], &site_);
    kputc('.', &site_);
    if (vcf_parse(&site_, header_.get(), record_.get()) != 0) reject();
    return line.substr(starts[8]).starts_with("GT\t") ? line.substr(starts[9]) : "";
  }

  void check_record() {
    // Contigs and tags that the header does not declare are common, and harmless.
    if ((record_->errcode & ~(BCF_ERR_CTG_UNDEF | BCF_ERR_TAG_UNDEF)) != 0 || record_->pos < -1 ||
        bcf_unpack(record_.get(), BCF_UN_FLT) != 0) {
      reject();
    }
    record_->errcode = 0;
  }

  static bool is_within(const char* name, std::int64_t position, const std::vector<Span>& spans) {
    const std::string chromosome = plain_chromosome(name);
    const auto next =
        std::ranges::lower_bound(spans, std::tie(chromosome, position), {},
                                 [](const Span& span) { return std::tie(span.chromosome, span.last); });
    return spans.empty() ||
           (next != spans.end() && next->chromosome == chromosome && next->first <= position);
  }

  void add_alleles(const char* chromosome, bool known) {
    const bcf_dec_t& fields = record_->d;
    const int pass = bcf_hdr_id2int(header_.get(), BCF_DT_ID, "PASS");
    const bool passes =
        std::all_of(fields.flt, fields.flt + fields.n_flt, [&](int id) { return id == pass; });
    for (int allele = 1; allele < record_->n_allele; ++allele) {
      const std::string_view alt = fields.allele[allele];
      std::string id = fmt::format("{}:{}:{}:{}", chromosome, record_->pos + 1, fields.allele[0], alt);
      if (!passes || !known || alt.find_first_not_of("ACGTNacgtn") != std::string_view::npos) {
        (!passes ? failed_ : !known ? uncalled_ : symbolic_).push_back(std::move(id));
        continue;
      }
      const std::string_view alias = fields.id;
      bed_.add({chromosome, record_->pos + 1, id, fields.allele[0], alt, alias == "." ? "" : alias},
               calls_->codes(allele));
    }
  }

  std::string name_;
  std::string path_;
  Handle<htsFile, hts_close> file_;
  Handle<bcf_hdr_t, bcf_hdr_destroy> header_;
  Handle<bcf1_t, bcf_destroy> record_{bcf_init()};
  Text line_;
  Text site_;
  std::unique_ptr<Calls> calls_;
  std::size_t records_ = 0;
  bool by_index_ = false;
  BedWriter bed_;
  Names failed_;
  Names symbolic_;
  Names uncalled_;
};

}  // namespace

Bed convert_vcf(const Source& source, const std::vector<Span>& spans, Monitor& monitor) {
  [[maybe_unused]] static const bool quietened = (hts_set_log_level(HTS_LOG_ERROR), true);
  Converter converter(source);
  const std::vector<Span> wanted = merged(spans);
  if (wanted.empty() || !converter.read_by_index(wanted)) converter.read_through(wanted);
  return converter.finish(monitor);
}

}  // namespace oncoloom::io

#else

oncoloom::io::Bed oncoloom::io::convert_vcf(const Source& source, const std::vector<Span>& /*spans*/,
                                            Monitor& /*monitor*/) {
  throw InputError(source.name() + ": this build cannot read VCF or BCF, as it was made without htslib",
                   "convert the file with plink2 --make-bed, or install htslib and build again");
}

#endif
