package twins

import (
	"fmt"
	"io"
	"math"
)

// splitMix gives the numbers that Kaleidoscope's library does.
type splitMix uint64

func (s *splitMix) random() float64 {
	*s += 0x9e3779b97f4a7c15
	z := (*s ^ *s>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return float64((z^z>>31)>>11) / (1 << 53)
}

type matrix struct {
	rows, columns int
	all           []float64
}

func zeros(rows, columns int) matrix { return matrix{rows, columns, make([]float64, rows*columns)} }

func (m matrix) row(i int) []float64 { return m.all[i*m.columns : (i+1)*m.columns] }

// times goes along the rows of both, as caches like.
func (m matrix) times(other matrix) matrix {
	product := zeros(m.rows, other.columns)
	for i := range m.rows {
		sums := product.row(i)
		for k, x := range m.row(i) {
			for j, y := range other.row(k) {
				sums[j] += x * y
			}
		}
	}
	return product
}

func (m matrix) transposed() matrix {
	t := zeros(m.columns, m.rows)
	for i := range m.rows {
		for j, x := range m.row(i) {
			t.all[j*m.rows+i] = x
		}
	}
	return t
}

func (m matrix) tanh() matrix {
	for i, x := range m.all {
		m.all[i] = math.Tanh(x)
	}
	return m
}

func (m matrix) softmax() matrix {
	for i := range m.rows {
		row, total := m.row(i), 0.0
		for j, x := range row {
			row[j] = math.Exp(x)
			total += row[j]
		}
		for j := range row {
			row[j] /= total
		}
	}
	return m
}

type layer struct {
	weights matrix
	bias    []float64
}

func newLayer(source *splitMix, inputs, outputs int) layer {
	weights := zeros(inputs, outputs)
	for i := range weights.all {
		weights.all[i] = (2*source.random() - 1) * math.Sqrt(6/float64(inputs+outputs))
	}
	return layer{weights, make([]float64, outputs)}
}

func (l layer) apply(x matrix) matrix {
	y := x.times(l.weights)
	for i := range y.rows {
		row := y.row(i)
		for j, b := range l.bias {
			row[j] += b
		}
	}
	return y
}

// slopeBefore returns the slope of the loss in front of the tanh that gave the layer's input.
func (l layer) slopeBefore(x, slope matrix) matrix {
	before := slope.times(l.weights.transposed())
	for i, a := range x.all {
		before.all[i] *= 1 - a*a
	}
	return before
}

func (l layer) learn(x, slope matrix, rate float64) {
	for i, change := range x.transposed().times(slope).all {
		l.weights.all[i] -= rate * change
	}
	sums := make([]float64, len(l.bias))
	for i := range slope.rows {
		for j, s := range slope.row(i) {
			sums[j] += s
		}
	}
	for j, sum := range sums {
		l.bias[j] -= rate * sum
	}
}

func spirals(source *splitMix, count int) (points, labels matrix) {
	points, labels = zeros(count, 2), zeros(count, 3)
	for i := range count {
		arm, radius := i%3, 0.2+1.8*source.random()
		angle := 2*math.Pi*float64(arm)/3 + 2.5*radius + 0.8*source.random()
		points.row(i)[0], points.row(i)[1] = radius*math.Cos(angle), radius*math.Sin(angle)
		labels.row(i)[arm] = 1
	}
	return points, labels
}

func report(out io.Writer, step int, chances, labels matrix) {
	loss, right, count := 0.0, 0.0, float64(labels.rows)
	for i, label := range labels.all {
		if label == 1 {
			loss -= math.Log(chances.all[i])
			if chances.all[i] > 0.5 {
				right++
			}
		}
	}
	fmt.Fprintf(out, "step %5d  loss %.4f  right %.1f%%\n", step, loss/count, 100*right/count)
}

func network(args []string, _ io.Reader, out io.Writer) error {
	steps, width, source := intArgument(args, 0, 400), intArgument(args, 1, 32), new(splitMix)
	points, labels := spirals(source, 384)
	first, second, last := newLayer(source, 2, width), newLayer(source, width, width), newLayer(source, width, 3)
	rate := 0.25 / float64(points.rows)
	for step := range steps + 1 {
		a := first.apply(points).tanh()
		b := second.apply(a).tanh()
		chances := last.apply(b).softmax()
		if step%max(steps/5, 1) == 0 {
			report(out, step, chances, labels)
		}

		atLast := chances
		for i, label := range labels.all {
			atLast.all[i] -= label
		}
		atSecond := last.slopeBefore(b, atLast)
		atFirst := second.slopeBefore(a, atSecond)
		last.learn(b, atLast, rate)
		second.learn(a, atSecond, rate)
		first.learn(points, atFirst, rate)
	}
	return nil
}
