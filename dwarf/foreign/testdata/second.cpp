// A second unit, in which clang only declares most classes.
#include "classes.h"

template <class T> T geo::Square::as() const { return side; }
template int geo::Square::as<int>() const;

double measure(const geo::Shape &shape, geo::Square *square) { return shape.area() + square->side; }
