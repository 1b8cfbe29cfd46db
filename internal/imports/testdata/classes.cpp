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
  static int corners();
};
Square::Square(double side) : side(side) {}
Square::~Square() { events += "-square"; }
double Square::area() const { return side * side; }
std::string Square::name() const { return "a square with a long name, of side " + std::to_string(int(side)); }
double &Square::edge() { return side; }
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

struct Failure : Named, std::runtime_error { using runtime_error::runtime_error; };
void fail(int how) {
  Tracer first('x'), second('y');
  if (how == 0) throw std::out_of_range("too far");
  if (how == 1) throw Failure("through a second base");
  throw 42;
}
void failAfter(void (*f)()) { f(); fail(0); }

} // namespace zoo
