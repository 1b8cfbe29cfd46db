import "./libgeo.so";

println(distance(Point{0, 0}, Point{3, 4}));          #=> 5
{
  var circle = Circle(Point{0, 0}, 1);
  circle.radius *= 2;
  println(describe(circle));                          #=> a shape of area 12.566371

  var last = Point{2, 0}, length = 0;
  circle.trace(6, def(p) { length += distance(last, p); last = p });
  println(fixed(length, 3))                           #=> 12.000
};                                                    # Here the circle's destructor runs.
try { Circle(Point{0, 0}, -1); } catch e { println(e) };  #=> a radius cannot be negative
