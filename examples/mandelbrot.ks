# Draws the Mandelbrot set. Kaleidoscope starts with only + - * < and =,
# so the program first defines the other operators that it wants.
extern putchard(c);

def unary - (x) 0 - x;
def binary : 1 (first second) second;
def binary & 6 (a b) if a then b else 0;

# How many times z -> z*z + c can be applied before z leaves the disc of radius 2.
def escape(cr ci limit)
  var zr, zi, steps in
    (for i = 0, i < limit & zr * zr + zi * zi < 4 in
      var next = zr * zr - zi * zi + cr in
        zi = 2 * zr * zi + ci :
        zr = next :
        steps = i + 1) :
    steps;

def shade(steps limit)
  if steps < 4 then 32            # space
  else if steps < 6 then 46       # .
  else if steps < 10 then 58      # :
  else if steps < limit then 43   # +
  else 35;                        # #

def draw(left top width height limit)
  for row = 0, row < 25 in
    (for column = 0, column < 72 in
      putchard(shade(escape(left + column * width, top + row * height, limit), limit))) :
    putchard(10);

draw(-2.2, -1.2, 0.042, 0.1, 200);
