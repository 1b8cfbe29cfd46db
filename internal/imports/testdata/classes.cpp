#include <stdexcept>
#include <string>

namespace zoo {

std::string events;
std::string history() { std::string all; all.swap(events); return all; }

struct Tracer {
  char name;
  explicit Tracer(char name);
  Tracer(const Tracer &other);
  ~Tracer();
  char initial() const;
};
Tracer::Tracer(char name) : name(name) {
  if (name == '!') throw std::invalid_argument("no such tracer");
  events += {'+', name};
}
Tracer::Tracer(const Tracer &other) : name(other.name - 32) { events += {'+', name}; }
Tracer::~Tracer() { events += {'-', name}; }
char Tracer::initial() const { return name; }
Tracer made(char name) { return Tracer(name); }
char taken(Tracer t) { return t.name; }

struct Troop { std::string name; Tracer leader, rest[2]; int size; };
Troop troop() { return {"a name that is too long to stay inside", Tracer('l'), {Tracer('1'), Tracer('2')}, 3}; }

struct Counting {
  int *count;
  explicit Counting(int *count);
  ~Counting();
};
Counting::Counting(int *count) : count(count) {}
Counting::~Counting() { ++*count; }

struct Shape {
  virtual double area() const = 0;
  virtual ~Shape();
  double doubled() const;
};
Shape::~Shape() { events += "-shape"; }
double Shape::doubled() const { return 2 * area(); }

struct Named {
  int id = 7;
  virtual ~Named();
  virtual std::string name() const;
};
Named::~Named() {}
std::string Named::name() const { return "nameless"; }

class Square : public Shape, public Named {
  double side;

public:
  explicit Square(double side);
  ~Square() override;
  double area() const override;
  std::string name() const override;
  double &edge();
  Square &itself();
  static int corners();
};
Square::Square(double side) : side(side) {}
Square::~Square() { events += "-square"; }
double Square::area() const { return side * side; }
std::string Square::name() const { return "a square with a long name, of side " + std::to_string(int(side)); }
double &Square::edge() { return side; }
Square &Square::itself() { return *this; }
int Square::corners() { return 4; }
Named *newNamed() { return new Square(3); }
int idOf(const Named &n) { return n.id; }

struct Animal { long legs = 4; virtual ~Animal(); virtual long steps(long n); };
struct Swimmer : virtual Animal { long fins = 2; ~Swimmer() override; };
struct Walker : virtual Animal { long shoes = 1; long steps(long n) override; };
struct Otter : Swimmer, Walker { Otter(); ~Otter() override; };
Animal::~Animal() {}
Swimmer::~Swimmer() {}
long Animal::steps(long n) { return n * legs; }
long Walker::steps(long n) { return n * legs + shoes; }
Otter::Otter() { shoes = 3; }
Otter::~Otter() {}
Swimmer *asSwimmer(Otter *o) { return o; }

struct Pair {
  float a, b;
  Pair(float a, float b);
  Pair swapped() const;
  void scale(float by);
};
Pair::Pair(float a, float b) : a(a), b(b) {}
Pair Pair::swapped() const { return {b, a}; }
void Pair::scale(float by) { a *= by, b *= by; }

enum class Kind : unsigned char { Whole, Real, Text, Both };
Kind kind(int) { return Kind::Whole; }
Kind kind(double) { return Kind::Real; }
Kind kind(const std::string &) { return Kind::Text; }
Kind kind(const Pair &) { return Kind::Both; }
void increment(int &n) { n++; }
void shout(std::string &text, std::string end) { text += end; }

enum Side { Left, Right };
int chosen(int) { return 1; }
int chosen(long) { return 2; }
int chosen(long long) { return 3; }
int chosen(char) { return 4; }
int chosen(Kind) { return 5; }
int chosen(Side) { return 6; }
int chosen(unsigned) { return 7; }

struct Tree { int depth = 0; Tree(); Tree(Tree *parent); Tree(const Tree &); };
Tree::Tree() {}
Tree::Tree(Tree *parent) : depth(parent->depth + 1) {}
Tree::Tree(const Tree &other) : depth(other.depth) {}
int depthOf(Tree t) { return t.depth; }

struct Unique { Unique(); Unique(Unique &&); };
Unique::Unique() {}
Unique::Unique(Unique &&) {}
void sink(Unique) {}

struct Eager { explicit Eager(void (*f)()); ~Eager(); };
Eager::Eager(void (*f)()) { f(); }
Eager::~Eager() { events += "-eager"; }

struct Padded { int whole; Padded(); private: char part; };
struct Filling : Padded { char inPadding; };
Padded::Padded() : whole(1), part(2) {}
Padded *asPadded(Filling *f) { return f; }
Filling filling() { Filling f; f.inPadding = 7; return f; }


struct Empty {};
struct Crowded { [[no_unique_address]] Empty nothing; int n; };
struct First { int x; };
struct Second { int x, y; };
struct Twice : First, Second {};
Crowded crowded() { return {{}, 77}; }
Twice twice() { return {{1}, {2, 3}}; }
std::string &itself(std::string &text) { return text; }

struct Hook { void (*atEnd)(); explicit Hook(void (*atEnd)()); ~Hook(); };
Hook::Hook(void (*atEnd)()) : atEnd(atEnd) {}
Hook::~Hook() { atEnd(); }

struct Failure : Named, std::runtime_error { using runtime_error::runtime_error; };
void fail(int how) {
  Tracer first('x'), second('y');
  if (how == 0) throw std::out_of_range("too far");
  if (how == 1) throw Failure("through a second base");
  throw 42;
}
void failAfter(void (*f)()) { f(); fail(0); }

} // namespace zoo
