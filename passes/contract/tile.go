package contract

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// A cursor is a place and a static distance from it in each array. That is added last, so that it can be part of an address.
type cursor struct {
	place
	shifts [mostArrays]int64
}

// shifted returns where a few steps of a loop lead.
func (k *kernel) shifted(c cursor, l *loop, steps int64) cursor {
	c.place = slices.Clone(c.place)
	for i, stride := range l.strides {
		if distance := k.times(stride, steps); distance.Static != ir.Dynamic {
			c.shifts[i] += distance.Static
		} else {
			c.place[i] = k.Add(c.place[i], distance)
		}
	}
	return c
}

func (k *kernel) vectorOf(t ir.Type) ir.VectorType { return ir.VectorOf(ir.ElementOf(t), k.lanes) }

// lanesIn returns how many lanes count in one vector of a panel.
func (k *kernel) lanesIn(p panel, i int64) extent {
	if i == p.vectors-1 {
		return p.lastLanes
	}
	return memref.Known(k.lanes)
}

// mask returns one for the first lanes of a vector, or nil for all.
func (k *kernel) mask(lanes extent) *ir.Value {
	t := k.vectorOf(ir.I1)
	switch {
	case lanes.Static == ir.Dynamic:
		return vector.CreateMask(k.b, t, lanes.Value)
	case lanes.Static < k.lanes:
		return vector.ConstantMask(k.b, t, []int64{max(lanes.Static, 0)})
	}
	return nil
}

// load returns some adjacent elements of a flat array, and zeros after them.
func (k *kernel) load(array *ir.Value, at, lanes extent) *ir.Value {
	t := k.vectorOf(array.Type())
	if isAtMost(lanes, zero) {
		return arith.Constant(k.b, ir.ZeroOf(t))
	} else if mask := k.mask(lanes); mask != nil {
		return vector.MaskedLoad(k.b, array, []*ir.Value{k.Value(at)}, mask, arith.Constant(k.b, ir.ZeroOf(t)))
	}
	return vector.Load(k.b, t, array, k.Value(at))
}

func (k *kernel) store(v, array *ir.Value, at, lanes extent) {
	if mask := k.mask(lanes); mask != nil {
		vector.MaskedStore(k.b, array, []*ir.Value{k.Value(at)}, mask, v)
	} else {
		vector.Store(k.b, v, array, k.Value(at))
	}
}

// loadColumns returns one vector of a panel from an array, in which the panel starts a static distance after a position.
func (k *kernel) loadColumns(array int, start extent, shift int64, p panel, i int64) *ir.Value {
	stride, lanes := k.columns.strides[array].Static, k.lanesIn(p, i)
	if shift += i * k.lanes * stride; stride == 1 {
		return k.load(k.flat[array], k.plus(start, shift), lanes)
	}
	// Every other element. The two halves overlap by one, so that the second ends with the last that is needed.
	reach := k.plus(k.times(lanes, 2), -1)
	low, high := k.load(k.flat[array], k.plus(start, shift), reach), k.load(k.flat[array], k.plus(start, shift+k.lanes-1), k.plus(reach, 1-k.lanes))
	picks := make([]int64, k.lanes)
	for lane := range k.lanes {
		picks[lane] = 2*lane + 2*lane/k.lanes
	}
	return vector.Shuffle(k.b, low, high, picks...)
}

// reduce makes the loops of the reductions within a block. Its body is given how far they have gone in each array, and how many points came before.
func (k *kernel) reduce(b block, values []*ir.Value, body func(gone place, point extent, values []*ir.Value) []*ir.Value) []*ir.Value {
	var from func(level int, gone place, point extent, values []*ir.Value) []*ir.Value
	from = func(level int, gone place, point extent, values []*ir.Value) []*ir.Value {
		if level == len(k.reductions) {
			return body(gone, point, values)
		}
		l := k.reductions[level]
		steps := l.size
		if level == 0 {
			steps = k.stepsIn(b)
		}
		return k.carry(upTo(steps, one), values, func(i extent, values []*ir.Value) []*ir.Value {
			return from(level+1, k.advanced(gone, l, i), k.Add(k.Mul(point, l.size), i), values)
		})
	}
	return from(0, make(place, len(k.arrays)), zero, values)
}

func (k *kernel) stepsIn(b block) extent { return k.sub(b.depth.end, b.depth.start) }

// cornerOf returns where a panel of a block starts in each array, given where its row does.
func (k *kernel) cornerOf(b block, p panel, row place) place {
	return k.advanced(k.advanced(row, k.columns, p.column), k.reductions[0], b.depth.start)
}

// inPanels returns where the vectors for a point of the reductions are, once they are packed.
func (k *kernel) inPanels(b block, p panel, point extent) extent {
	return k.Add(k.Mul(k.sub(p.column, b.columns.start), k.pointsIn(k.stepsIn(b))), k.times(point, p.vectors*k.lanes))
}

// pack copies a block so that each tile reads it in order, and in whole aligned vectors.
func (k *kernel) pack(b block, at place) {
	if k.packed == 0 {
		return
	}
	k.reduce(b, nil, func(gone place, point extent, _ []*ir.Value) []*ir.Value {
		k.eachPanel(b, func(p panel) {
			corner, to := k.cornerOf(b, p, at), k.inPanels(b, p, point)
			for array, panels := range b.panels {
				if panels == nil {
					continue
				}
				from := k.Add(corner[array], gone[array])
				for i := range p.vectors {
					vector.Store(k.b, k.loadColumns(array, from, 0, p, i), panels, k.Value(k.plus(to, i*k.lanes)))
				}
			}
		})
		return nil
	})
}

// tile makes the code for one, whose vectors are listed row by row.
func (k *kernel) tile(b block, p panel, rows []cursor) {
	offset, result := k.cornerOf(b, p, make(place, len(k.arrays))), k.result()
	eachVector := func(visit func(n int64, at, lanes extent)) {
		for r, row := range rows {
			start := k.Add(row.place[result], offset[result])
			for i := range p.vectors {
				visit(int64(r)*p.vectors+i, k.plus(start, row.shifts[result]+i*k.lanes), k.lanesIn(p, i))
			}
		}
	}
	loaded := func() (sums []*ir.Value) {
		eachVector(func(_ int64, at, lanes extent) { sums = append(sums, k.load(k.flat[result], at, lanes)) })
		return sums
	}
	filled := func() []*ir.Value {
		return slices.Repeat([]*ir.Value{vector.Broadcast(k.b, k.vectorOf(k.initial.Type()), k.initial)}, len(rows)*int(p.vectors))
	}
	var sums []*ir.Value
	switch {
	case k.initial == nil:
		sums = loaded()
	case b.depth.start == zero:
		sums = filled()
	default:
		sums = scf.IfElse(k.b, k.compare(arith.IntEQ, b.depth.start, zero), filled, loaded)
	}
	sums = k.reduce(b, sums, func(gone place, point extent, sums []*ir.Value) []*ir.Value {
		s := step{kernel: k, block: b, panel: p, cursors: rows, offset: offset, gone: gone, sums: slices.Clone(sums),
			made: make([]*ir.Value, len(k.formula)*len(sums)), starts: map[start]extent{}, movingDown: k.height.moves(), movingAcross: k.columns.moves()}
		if k.packed != 0 {
			s.inPanel = k.inPanels(b, p, point)
		}
		for n := range sums {
			sums[n] = s.vector(len(k.formula)-1, int64(n)/p.vectors, int64(n)%p.vectors)
		}
		return sums
	})
	eachVector(func(n int64, at, lanes extent) { k.store(sums[n], k.flat[result], at, lanes) })
}

// A step applies the formula to a tile, at one point of the reductions. It makes each term when it is
// first needed, and only once for all the vectors that it is the same for.
type step struct {
	*kernel
	block
	panel
	cursors                  []cursor
	offset, gone             place
	inPanel                  extent
	movingDown, movingAcross arraySet
	sums                     []*ir.Value
	made                     []*ir.Value // By term, row and vector.
	starts                   map[start]extent
}

// A start is where a row is in one array.
type start struct {
	array int
	row   extent
}

// vector returns a term for one vector of the tile.
func (s *step) vector(term int, row, i int64) *ir.Value {
	t := s.formula[term]
	if t.kind == element && t.array == s.result() {
		return s.sums[row*s.panel.vectors+i]
	}
	if t.reads&s.movingDown == 0 {
		row = 0
	}
	if t.reads&s.movingAcross == 0 {
		i = 0
	}
	made := &s.made[int64(term*len(s.sums))+row*s.panel.vectors+i]
	switch {
	case *made != nil:
	case s.staysScalar(t):
		*made = vector.Broadcast(s.b, s.vectorOf(t.value.Type()), s.scalar(term, row))
	case t.kind == operation:
		operands := make([]*ir.Value, len(t.inputs))
		for n, input := range t.inputs {
			operands[n] = s.vector(input, row, i)
		}
		*made = t.apply(s.b, s.vectorOf(t.value.Type()), operands)
	case s.packed.has(t.array):
		*made = s.load(s.panels[t.array], s.plus(s.inPanel, i*s.lanes), memref.Known(s.lanes))
	default:
		*made = s.loadColumns(t.array, s.position(t.array, row), s.cursors[row].shifts[t.array], s.panel, i)
	}
	return *made
}

// staysScalar reports whether a term is best made once and then put in every lane. A load can do that for
// nothing, so other ops are done on vectors, except one that widens a narrow integer as it is loaded.
func (s *step) staysScalar(t term) bool {
	if t.reads&s.movingAcross != 0 {
		return false
	}
	return t.kind != operation || len(t.inputs) == 0 ||
		(t.value.Op().Def() == arith.ExtSIDef || t.value.Op().Def() == arith.ExtUIDef) && s.formula[t.inputs[0]].kind == element
}

func (s *step) scalar(term int, row int64) *ir.Value {
	switch t := s.formula[term]; t.kind {
	case element:
		return memref.Load(s.b, s.flat[t.array], s.Value(s.plus(s.position(t.array, row), s.cursors[row].shifts[t.array])))
	case outside:
		return t.value
	default:
		operands := make([]*ir.Value, len(t.inputs))
		for n, input := range t.inputs {
			operands[n] = s.scalar(input, row)
		}
		return t.apply(s.b, t.value.Type(), operands)
	}
}

// position returns where a row has got to in an array, less its static shift.
func (s *step) position(array int, row int64) extent {
	key := start{array, s.cursors[row].place[array]}
	at, ok := s.starts[key]
	if !ok {
		at = s.Add(s.Add(key.row, s.offset[array]), s.gone[array])
		s.starts[key] = at
	}
	return at
}
