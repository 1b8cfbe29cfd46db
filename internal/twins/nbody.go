package twins

import (
	"fmt"
	"io"
	"math"
)

type body struct {
	position, velocity vec
	mass               float64
}

func newBody(position, perDay vec, solarMasses float64) body {
	return body{position, perDay.times(365.24), solarMasses * (4 * math.Pi * math.Pi)}
}

func solarSystem() []body {
	bodies := []body{
		newBody(vec{}, vec{}, 1),
		newBody(vec{4.84143144246, -1.16032004403, -0.103622044471}, vec{1.66007664274e-3, 7.69901118420e-3, -6.90460016972e-5}, 9.54791938424e-4),
		newBody(vec{8.34336671824, 4.12479856412, -0.403523417114}, vec{-2.76742510727e-3, 4.99852801235e-3, 2.30417297574e-5}, 2.85885980666e-4),
		newBody(vec{12.8943695621, -15.1111514017, -0.223307578893}, vec{2.96460137565e-3, 2.37847173959e-3, -2.96589568540e-5}, 4.36624404335e-5),
		newBody(vec{15.3796971149, -25.9193146100, 0.179258772950}, vec{2.68067772490e-3, 1.62824170038e-3, -9.51592254520e-5}, 5.15138902047e-5),
	}
	var momentum vec
	for _, b := range bodies {
		momentum = momentum.add(b.velocity.times(b.mass))
	}
	bodies[0].velocity = momentum.times(-1 / bodies[0].mass)
	return bodies
}

func energy(bodies []body) (total float64) {
	for i, a := range bodies {
		total += 0.5 * a.mass * a.velocity.dot(a.velocity)
		for _, b := range bodies[i+1:] {
			apart := a.position.sub(b.position)
			total -= a.mass * b.mass / math.Sqrt(apart.dot(apart))
		}
	}
	return total
}

func advance(bodies []body, dt float64) {
	for i := range bodies {
		a := &bodies[i]
		for j := i + 1; j < len(bodies); j++ {
			b := &bodies[j]
			apart := a.position.sub(b.position)
			squared := apart.dot(apart)
			pull := dt / (squared * math.Sqrt(squared))
			a.velocity = a.velocity.sub(apart.times(b.mass * pull))
			b.velocity = b.velocity.add(apart.times(a.mass * pull))
		}
	}
	for i := range bodies {
		b := &bodies[i]
		b.position = b.position.add(b.velocity.times(dt))
	}
}

func nbody(args []string, _ io.Reader, out io.Writer) error {
	bodies := solarSystem()
	fmt.Fprintf(out, "energy before: %.9f\n", energy(bodies))
	for range intArgument(args, 0, 100000) {
		advance(bodies, 0.01)
	}
	fmt.Fprintf(out, "energy after:  %.9f\n", energy(bodies))
	return nil
}
