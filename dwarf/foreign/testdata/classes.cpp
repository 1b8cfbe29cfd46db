// Classes whose functions are called in awkward ways.
#include "classes.h"

namespace geo {
Shape::Shape() : id(1) {}
Shape::~Shape() {}
int Shape::sides() const { return 0; }
int Shape::count = 0;
int Shape::total() { return count; }
int Shape::secret() { return 0; }

Named::Named(const char *name) : name(name) {}
const char *Named::label() const { return name; }
Named::~Named() {}

Square::Square(double side) : Named("square"), side(side) {}
Square::Square(int width, int height) : Named("oblong"), side(width * height) {}
double Square::area() const { return side * side; }
const char *Square::label() const { return "a square"; }
void Square::scale(double by) { side *= by; }

Vec Vec::operator+(const Vec &other) const { return {x + other.x, y + other.y}; }
double &Vec::operator[](int i) { return i ? y : x; }
bool Vec::operator==(const Vec &other) const { return x == other.x; }
Vec::operator bool() const { return x != 0; }
Vec operator*(Vec v, double by) { return {v.x * by, v.y * by}; }

double norm(Vec v) { return v.x; }
double norm(double x, double y) { return x + y; }
int paint(Color color, Mode mode, Shape::Kind kind) { return int(color) + int(mode) + kind; }
inline namespace v2 {
int version() { return 2; }
}
template struct Box<int>;
template struct Box<unsigned long>;
template struct Box<Vec *>;
template <class... T> int sum(T... terms) { return (terms + ...); }
template int sum(int, char);
auto deduced(int x) { return x * 0.5; }
} // namespace geo

namespace other {
int version() { return 1; }
} // namespace other

Root::Root() : value(0) {}
int Root::get() { return value; }
Root::~Root() {}
Left::Left(int left) : left(left) {}
int Left::get() { return left; }
Right::Right() : right(2) {}
Diamond::Diamond() : Left(1) {}
Diamond::~Diamond() {}

int Plain::first() { return 1; }
int Late::second() { return 2; }
Late::~Late() {}
int Late::third() { return 3; }
int Mixed::fourth() { return 4; }
Mixed *mixed() { return new Mixed; }

Owner::~Owner() {}
int useHolder(Holder *holder, Inline *object) { return holder->owner.handle + object->x; }
C2x::C2x() {}
C1x::C1x() {}
Refined::Refined() {}
int Refined::sides() const { return 1; }

int member(int geo::Shape::*field) { return field != nullptr; }
int take(geo::Vec &&v, decltype(nullptr)) { return v.x; }
extern "C" void nothing() {}
