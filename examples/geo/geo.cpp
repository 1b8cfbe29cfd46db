#include <cmath>
#include <stdexcept>
#include <string>

struct Point { double x, y; };

double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

struct Shape {
  virtual ~Shape();
  virtual double area() const = 0;
};

struct Circle : Shape {
  Point center;
  double radius;
  Circle(Point center, double radius);
  ~Circle() override;
  double area() const override;
  void trace(int steps, void (*visit)(Point)) const;
};

Shape::~Shape() {}
Circle::~Circle() {}
Circle::Circle(Point center, double radius) : center(center), radius(radius) {
  if (radius < 0) throw std::invalid_argument("a radius cannot be negative");
}
double Circle::area() const { return M_PI * radius * radius; }
void Circle::trace(int steps, void (*visit)(Point)) const {
  for (int i = 1; i <= steps; i++)
    visit({center.x + radius * std::cos(2 * M_PI * i / steps), center.y + radius * std::sin(2 * M_PI * i / steps)});
}

std::string describe(const Shape &shape) { return "a shape of area " + std::to_string(shape.area()); }
