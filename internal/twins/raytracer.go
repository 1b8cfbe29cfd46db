package twins

import (
	"fmt"
	"io"
	"math"
)

func blend(a, b vec, share float64) vec { return a.times(1 - share).add(b.times(share)) }

type ray struct{ origin, direction vec }

type sphere struct {
	centre, colour vec
	radius, shine  float64
	isChequered    bool
}

type scene struct {
	spheres []sphere
	sun     vec
}

func (s *sphere) distance(r ray) float64 {
	toCentre := s.centre.sub(r.origin)
	along := toCentre.dot(r.direction)
	squared := along*along - toCentre.dot(toCentre) + s.radius*s.radius
	if squared <= 0 {
		return math.Inf(1)
	}
	return along - math.Sqrt(squared)
}

func (s *sphere) colourAt(p vec) vec {
	if s.isChequered && (int(math.Floor(p.x))+int(math.Floor(p.z)))%2 != 0 {
		return s.colour.times(0.25)
	}
	return s.colour
}

func (s *scene) nearest(r ray) (hit *sphere, least float64) {
	least = math.Inf(1)
	for i := range s.spheres {
		if distance := s.spheres[i].distance(r); distance > 1e-6 && distance < least {
			hit, least = &s.spheres[i], distance
		}
	}
	return hit, least
}

func (s *scene) trace(r ray, bounces int) vec {
	hit, distance := s.nearest(r)
	if hit == nil {
		return blend(vec{0.9, 0.9, 1}, vec{0.2, 0.4, 0.9}, math.Abs(r.direction.y))
	}
	point := r.origin.add(r.direction.times(distance))
	normal := point.sub(hit.centre).unit()
	light := normal.dot(s.sun)
	if light < 0 {
		light = 0
	} else if blocker, _ := s.nearest(ray{point, s.sun}); blocker != nil {
		light = 0
	}
	colour := hit.colourAt(point).times(0.15 + 0.85*light)
	if bounces == 0 {
		return colour
	}
	mirrored := r.direction.sub(normal.times(2 * r.direction.dot(normal)))
	return blend(colour, s.trace(ray{point, mirrored}, bounces-1), hit.shine)
}

func newScene() *scene {
	spheres := []sphere{
		{centre: vec{0, -1000, 0}, radius: 1000, colour: vec{0.8, 0.8, 0.8}, shine: 0.15, isChequered: true},
		{centre: vec{0, 1.2, 0}, radius: 1.2, colour: vec{0.9, 0.9, 0.9}, shine: 0.8},
	}
	for row := range 4 {
		for column := range 4 {
			u, v := float64(column)/3, float64(row)/3
			spheres = append(spheres, sphere{centre: vec{7*u - 3.5, 0.4, 7*v - 3.5}, radius: 0.4, colour: vec{1 - u, v * 0.8, u}, shine: 0.25})
		}
	}
	return &scene{spheres, vec{-1, 1.5, -0.8}.unit()}
}

func level(intensity float64) byte { return byte(255 * math.Sqrt(min(intensity, 1))) }

func (s *scene) render(width, height int) []byte {
	eye, size := vec{0.6, 2.6, -9}, float64(width)
	image := fmt.Appendf(nil, "P6\n%d %d\n255\n", width, height)
	for y := range height {
		for x := range width {
			var colour vec
			for sample := range 4 {
				across, down := (float64(x)+0.5*float64(sample%2))/size, (float64(y)+0.5*float64(sample/2))/size
				colour = colour.add(s.trace(ray{eye, vec{1.2*across - 0.66, 0.16 - 1.2*down, 1}.unit()}, 4).times(0.25))
			}
			image = append(image, level(colour.x), level(colour.y), level(colour.z))
		}
	}
	return image
}

func raytracer(args []string, _ io.Reader, out io.Writer) error {
	width := intArgument(args, 0, 320)
	_, err := out.Write(newScene().render(width, width*5/8))
	return err
}
