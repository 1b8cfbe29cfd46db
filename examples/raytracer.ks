# Shiny balls on a chequered floor, with shadows and reflections. The image is in the PPM format.
#
#   ksc run examples/raytracer.ks -- [WIDTH [FILE]]      (standard output, if there is no file)

struct Vec { x, y, z };

def binary+ (a: Vec, b: Vec): Vec Vec{a.x + b.x, a.y + b.y, a.z + b.z};
def binary- (a: Vec, b: Vec): Vec Vec{a.x - b.x, a.y - b.y, a.z - b.z};
def binary* (a: Vec, k: double): Vec Vec{a.x * k, a.y * k, a.z * k};
def dot(a: Vec, b: Vec) a.x * b.x + a.y * b.y + a.z * b.z;
def (v: Vec) unit(): Vec v * (1 / sqrt(dot(v, v)));
def blend(a: Vec, b: Vec, share): Vec a * (1 - share) + b * share;

struct Ray { origin: Vec, direction: Vec };
struct Sphere { centre: Vec, radius: double, colour: Vec, shine: double, isChequered: bool };
struct Scene { spheres: [Sphere], sun: Vec };

# A ray that meets nothing has no sphere.
struct Hit { distance: double, sphere: *Sphere };

def (s: *Sphere) distance(ray: Ray) {
  var toCentre = s.centre - ray.origin, along = dot(toCentre, ray.direction);
  var squared = along * along - dot(toCentre, toCentre) + s.radius * s.radius;
  if squared <= 0 then inf else along - sqrt(squared)
};

def (s: *Sphere) colourAt(p: Vec): Vec
  if s.isChequered && (int(floor(p.x)) + int(floor(p.z))) % 2 != 0 then s.colour * 0.25 else s.colour;

def (scene: *Scene) nearest(ray: Ray): Hit {
  var hit = Hit{inf, nil};
  for i in 0..len(scene.spheres) {
    var distance = scene.spheres[i].distance(ray);
    if distance > 1e-6 && distance < hit.distance then hit = Hit{distance, &scene.spheres[i]}
  };
  hit
};

def (scene: *Scene) trace(ray: Ray, bounces: int): Vec {
  var hit = scene.nearest(ray);
  if hit.sphere == nil then return blend(Vec{0.9, 0.9, 1}, Vec{0.2, 0.4, 0.9}, abs(ray.direction.y));
  var point = ray.origin + ray.direction * hit.distance;
  var normal = (point - hit.sphere.centre).unit();
  var light = dot(normal, scene.sun);
  if light < 0 || scene.nearest(Ray{point, scene.sun}).sphere != nil then light = 0;
  var colour = hit.sphere.colourAt(point) * (0.15 + 0.85 * light);
  if bounces == 0 then return colour;
  var mirrored = ray.direction - normal * (2 * dot(ray.direction, normal));
  blend(colour, scene.trace(Ray{point, mirrored}, bounces - 1), hit.sphere.shine)
};

def newScene(): *Scene {
  var spheres = [Sphere]{
    {centre: {0, -1000, 0}, radius: 1000, colour: {0.8, 0.8, 0.8}, shine: 0.15, isChequered: true},
    {centre: {0, 1.2, 0}, radius: 1.2, colour: {0.9, 0.9, 0.9}, shine: 0.8}
  };
  for row in 0..4 {
    for column in 0..4 {
      var u = double(column) / 3, v = double(row) / 3;
      spheres = append(spheres, Sphere{centre: {7 * u - 3.5, 0.4, 7 * v - 3.5}, radius: 0.4, colour: {1 - u, v * 0.8, u}, shine: 0.25})
    }
  };
  &Scene{spheres, Vec{-1, 1.5, -0.8}.unit()}
};

def level(intensity): u8 u8(255 * sqrt(min(intensity, 1)));

# Each pixel is the mean of four rays.
def render(scene: *Scene, width: int, height: int): string {
  var eye = Vec{0.6, 2.6, -9}, size = double(width);
  var image = bytes("P6\n" + string(width) + " " + string(height) + "\n255\n");
  for y in 0..height {
    for x in 0..width {
      var colour: Vec;
      for sample in 0..4 {
        var across = (double(x) + 0.5 * double(sample % 2)) / size, down = (double(y) + 0.5 * double(sample / 2)) / size;
        colour = colour + scene.trace(Ray{eye, Vec{1.2 * across - 0.66, 0.16 - 1.2 * down, 1}.unit()}, 4) * 0.25
      };
      image = append(image, level(colour.x), level(colour.y), level(colour.z))
    }
  };
  string(image)
};

def run(): void {
  var scene = newScene(), width = int(argument(0, "320")), path = argument(1, "");
  var image = render(scene, width, width * 5 / 8);
  if path == "" then print(image) else writeFile(path, image)
};

run();
