#include <memory>
#include <string>
#include <string_view>
#include <vector>

static int alive;
int living() { return alive; }

struct Leaf { int weight; explicit Leaf(int weight); ~Leaf(); };
Leaf::Leaf(int weight) : weight(weight) { alive++; }
Leaf::~Leaf() { alive--; }

struct Tree { std::unique_ptr<Leaf> leaf; std::vector<Tree> branches; };
Tree grown(int depth) {
  Tree tree{std::make_unique<Leaf>(depth), {}};
  for (int i = 0; i < depth; i++) tree.branches.push_back(grown(depth - 1));
  return tree;
}
std::unique_ptr<Leaf> newLeaf(int weight) { return weight ? std::make_unique<Leaf>(weight) : nullptr; }

std::vector<double> scaled(const std::vector<double> &xs, double by) { auto ys = xs; for (auto &y : ys) y *= by; return ys; }
std::vector<std::string> doubled(std::vector<std::string> words) { for (auto &w : words) w += w; return words; }
void pushOne(std::vector<int> &xs) { xs.push_back(1); }
std::string_view tail(std::string_view text) { return text.substr(1); }

struct Person { std::string name; std::vector<int> scores; int age; double samples[3]; };
std::string summary(const Person &p) { return p.name + " " + std::to_string(p.scores.size() + p.age + int(p.samples[0])); }
int setter(const std::string &text) { return text.size() + !text.c_str()[text.size()]; }
int setter(std::string &&) { return -1; }

struct Fraction { int top, bottom; bool operator==(const Fraction &other) const; };
bool Fraction::operator==(const Fraction &other) const { return top * other.bottom == other.top * bottom; }
Fraction operator*(Fraction a, Fraction b) { return {a.top * b.top, a.bottom * b.bottom}; }

struct Pooled { int n; static void operator delete(void *); };
static Pooled pool;
void Pooled::operator delete(void *p) { static_cast<Pooled *>(p)->n = -1; }
Pooled *pooled() { return &pool; }

int table[4] = {3, 1, 4, 2};
