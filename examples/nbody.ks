# The sun and the four giant planets, moved in small steps. Their energy should hardly change.
#
#   ksc run examples/nbody.ks -- [STEPS]

struct Vec { x, y, z };

def binary+ (a: Vec, b: Vec): Vec Vec{a.x + b.x, a.y + b.y, a.z + b.z};
def binary- (a: Vec, b: Vec): Vec Vec{a.x - b.x, a.y - b.y, a.z - b.z};
def binary* (a: Vec, k: double): Vec Vec{a.x * k, a.y * k, a.z * k};
def dot(a: Vec, b: Vec) a.x * b.x + a.y * b.y + a.z * b.z;

# The units are astronomical units and years, and a mass includes the constant of gravity.
struct Body { position: Vec, velocity: Vec, mass: double };

def body(position: Vec, perDay: Vec, solarMasses): Body Body{position, perDay * 365.24, solarMasses * (4 * pi * pi)};

def solarSystem(): [Body] {
  var bodies = [
    body(Vec{}, Vec{}, 1),
    body(Vec{4.84143144246, -1.16032004403, -0.103622044471}, Vec{1.66007664274e-3, 7.69901118420e-3, -6.90460016972e-5}, 9.54791938424e-4),
    body(Vec{8.34336671824, 4.12479856412, -0.403523417114}, Vec{-2.76742510727e-3, 4.99852801235e-3, 2.30417297574e-5}, 2.85885980666e-4),
    body(Vec{12.8943695621, -15.1111514017, -0.223307578893}, Vec{2.96460137565e-3, 2.37847173959e-3, -2.96589568540e-5}, 4.36624404335e-5),
    body(Vec{15.3796971149, -25.9193146100, 0.179258772950}, Vec{2.68067772490e-3, 1.62824170038e-3, -9.51592254520e-5}, 5.15138902047e-5)
  ];
  # The sun moves so that the whole does not drift.
  var momentum: Vec;
  for b in bodies { momentum = momentum + b.velocity * b.mass };
  bodies[0].velocity = momentum * (-1 / bodies[0].mass);
  bodies
};

def energy(bodies: [Body]) {
  var total = 0.0;
  for i, a in bodies {
    total += 0.5 * a.mass * dot(a.velocity, a.velocity);
    for b in bodies[i + 1..] {
      var apart = a.position - b.position;
      total -= a.mass * b.mass / sqrt(dot(apart, apart))
    }
  };
  total
};

def advance(bodies: [Body], dt): void {
  for i in 0..len(bodies) {
    var a = &bodies[i];
    for j in i + 1..len(bodies) {
      var b = &bodies[j];
      var apart = a.position - b.position, squared = dot(apart, apart);
      var pull = dt / (squared * sqrt(squared));
      a.velocity = a.velocity - apart * (b.mass * pull);
      b.velocity = b.velocity + apart * (a.mass * pull)
    }
  };
  for i, b in bodies { bodies[i].position = b.position + b.velocity * dt }
};

def run(): void {
  var bodies = solarSystem();
  println("energy before:", fixed(energy(bodies), 9));
  for _ in 0..int(argument(0, "100000")) { advance(bodies, 0.01) };
  println("energy after: ", fixed(energy(bodies), 9))
};

run();
