#pragma once

#include <map>
#include <string>
#include <vector>

#include "oncoloom/io/tsv.hpp"

namespace oncoloom::report {

/// An analysis as one HTML page, which needs no network and runs no script.
struct Page {
  struct Table {
    std::string title;
    std::string file;
    io::Excerpt excerpt;
  };
  struct Figure {
    std::string file;
    std::string caption;
    std::string svg;
  };

  std::string title;
  Names findings;  ///< The result, in a sentence or two.
  Names warnings;
  std::vector<Table> tables;
  std::vector<Figure> figures;
  std::map<std::string, Names> dropped;
  Names log;
  Names arguments;
  std::map<std::string, std::string> options;
};

[[nodiscard]] std::string html(const Page& page);

/// The words as a POSIX shell would need them typed.
[[nodiscard]] std::string shell_command(const Names& words);

}  // namespace oncoloom::report
