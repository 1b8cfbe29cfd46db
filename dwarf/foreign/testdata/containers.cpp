// Classes of the standard library, some of which compilers only declare, and classes that hold them.
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <vector>

namespace geo {
struct Point {
  double x, y;
};
} // namespace geo
struct Hidden;
struct File {};
template <> struct std::default_delete<File> {
  void operator()(File *) const {}
};
struct Closer {
  void operator()(int *) const {}
};
template <class T> struct Arena : std::allocator<T> {
  template <class U> struct rebind {
    using other = Arena<U>;
  };
};

void declared(std::vector<unsigned long> &, std::vector<geo::Point> &, std::vector<const char *> &, std::vector<std::string> &,
              std::vector<std::vector<unsigned long>> &, std::unique_ptr<const float> &, std::unique_ptr<Hidden> &, std::string_view &,
              geo::Point, Hidden *, std::string &) {}
void others(std::vector<bool> &, std::vector<int, Arena<int>> &, std::unique_ptr<int[]> &, std::unique_ptr<int, Closer> &,
            std::wstring_view &, std::unique_ptr<File> file) {}
std::string_view tail(std::string_view text) { return text.substr(1); }
std::vector<short> make(int n) { return std::vector<short>(n); }

struct Node {
  Node();
  std::vector<Node> children;
  std::unique_ptr<Node> next;
};
Node::Node() {}

struct Passed {
  std::vector<double> values;
  int count;
};
int count(Passed p) { return p.count; }

struct Counter {
  Counter();
  std::mutex mutex;
  std::recursive_mutex recursive;
  std::timed_mutex timed;
  std::shared_mutex shared;
  std::once_flag once;
  std::atomic<int> n;
  std::atomic<bool> flag;
  std::atomic<Node *> head;
  std::array<std::atomic<long>, 2> both;
  std::pair<std::atomic<int>, int> pair;
  std::optional<std::atomic<int>> optional;
};
Counter::Counter() {}

struct Labelled {
  Labelled();
  std::pair<std::string, int> pair;
  std::optional<std::string> optional;
};
Labelled::Labelled() {}

struct Defaulted {
  Defaulted();
  ~Defaulted() = default;
  std::string name;
};
Defaulted::Defaulted() {}
