package main

import (
	"math"

	p "github.com/ksc/ksc/internal/precise"
)

// A sample is a point at which a polynomial should come close to a value. Its weight
// turns a miss into the error that this causes in the end.
type sample struct {
	at, value p.Number
	weight    float64
}

// sampled returns Chebyshev's points of an interval, which lie closest where a polynomial strays most.
func sampled(from, to float64, goal func(p.Number) (p.Number, float64)) []sample {
	samples := make([]sample, 200)
	for i := range samples {
		at := p.Of((from+to)/2 + (to-from)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(len(samples))))
		value, weight := goal(at)
		samples[i] = sample{at, value, weight}
	}
	return samples
}

// fit returns count coefficients, the lowest first, and their worst error. Each is rounded
// before the rest are fitted, so that these make up for it.
func fit(samples []sample, count int, round func(float64) float64) (coefficients []float64, worst float64) {
	rest := append([]sample(nil), samples...)
	emphasis := make([]float64, len(rest))
	for i := range emphasis {
		emphasis[i] = 1
	}
	for ; count > 0; count-- {
		c := round(p.Float64(minimax(rest, emphasis, count)[0]))
		coefficients, worst = append(coefficients, c), 0
		for i, s := range rest {
			left := p.Sub(s.value, p.Of(c))
			rest[i] = sample{s.at, p.Div(left, s.at), s.weight * math.Abs(p.Float64(s.at))}
			worst = max(worst, math.Abs(p.Float64(left))*s.weight)
		}
	}
	return coefficients, worst
}

// minimax is Lawson's method: least squares, again and again, with more emphasis wherever the error is larger.
func minimax(samples []sample, emphasis []float64, count int) (coefficients []p.Number) {
	const rounds, leastEmphasis = 12, 1e-6
	for range rounds {
		coefficients = leastSquares(samples, emphasis, count)
		most := 0.0
		for i, s := range samples {
			y := p.Of(0)
			for k := count - 1; k >= 0; k-- {
				y = p.Add(p.Mul(y, s.at), coefficients[k])
			}
			emphasis[i] *= math.Abs(p.Float64(p.Sub(y, s.value))) * s.weight
			most = max(most, emphasis[i])
		}
		for i := range emphasis {
			emphasis[i] = max(emphasis[i]/most, leastEmphasis)
		}
	}
	return coefficients
}

// leastSquares solves the normal equations, whose bad condition does no harm at this precision.
func leastSquares(samples []sample, emphasis []float64, count int) []p.Number {
	moments, sums := zeros(2*count-1), zeros(count)
	for i, s := range samples {
		power := p.Of(emphasis[i] * s.weight * s.weight)
		for k := range moments {
			if moments[k] = p.Add(moments[k], power); k < count {
				sums[k] = p.Add(sums[k], p.Mul(power, s.value))
			}
			power = p.Mul(power, s.at)
		}
	}
	rows := make([][]p.Number, count)
	for i := range rows {
		rows[i] = append(moments[i:i+count:i+count], sums[i])
	}
	for i, pivot := range rows {
		for j, row := range rows {
			if j == i {
				continue
			}
			factor := p.Div(row[i], pivot[i])
			for k := i; k <= count; k++ {
				row[k] = p.Sub(row[k], p.Mul(factor, pivot[k]))
			}
		}
	}
	for i, row := range rows {
		sums[i] = p.Div(row[count], row[i])
	}
	return sums
}

func zeros(count int) []p.Number {
	numbers := make([]p.Number, count)
	for i := range numbers {
		numbers[i] = p.Of(0)
	}
	return numbers
}
