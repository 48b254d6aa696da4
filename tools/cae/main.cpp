#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace oncoloom;
  cli::Tool tool("oncoloom-cae", "A small panel of features that rebuilds the whole profile");
  cae::add_select(tool);
  cae::add_simulate(tool);
  return tool.main(argc, argv);
}
