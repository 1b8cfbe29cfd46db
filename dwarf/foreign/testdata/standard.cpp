// Uses of the standard library, of which compilers describe little.
#include <stdexcept>
#include <string>

struct Person {
  std::string name;
  int age;
};
struct Failure : std::runtime_error {
  Failure(int code);
  ~Failure();
  int code;
};

std::string greet(const std::string &name) { return "hello " + name; }
Person born(const char *name) { return {name, 0}; }
Failure::Failure(int code) : std::runtime_error("failed"), code(code) {}
Failure::~Failure() {}
void fail(int code) { throw Failure(code); }
