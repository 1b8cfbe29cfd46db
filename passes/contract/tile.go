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
	return vector.ShuffleBy(k.b, low, high, k.lanes, func(lane int64) int64 { return 2*lane + 2*lane/k.lanes })
}

// reduce makes the loops of the reductions within a block. Its body is given how far they have gone in some arrays, and in a panel.
func (k *kernel) reduce(b block, arrays arraySet, values []*ir.Value, body func(gone place, inPanel extent, values []*ir.Value) []*ir.Value) []*ir.Value {
	panel, levels, pitch := len(k.arrays), make([]*loop, len(k.reductions)), b.panels.pointStride
	for i, l := range slices.Backward(k.reductions) {
		levels[i] = &loop{size: l.size, strides: append(make([]extent, panel), pitch)}
		for array, stride := range l.strides {
			if arrays.has(array) {
				levels[i].strides[array] = stride
			}
		}
		if i > 0 {
			pitch = k.Mul(pitch, l.size)
		}
	}
	levels[0].size = b.steps
	return k.walk(levels, make(place, panel+1), values, func(gone place, values []*ir.Value) []*ir.Value { return body(gone[:panel], gone[panel], values) })
}

// walk makes nested loops. The innermost carries each position that its counter alone does not give, which saves a multiplication.
func (k *kernel) walk(levels []*loop, from place, values []*ir.Value, body func(at place, values []*ir.Value) []*ir.Value) []*ir.Value {
	if len(levels) == 0 {
		return body(from, values)
	}
	l, count := levels[0], len(values)
	if len(levels) > 1 {
		return k.carry(upTo(l.size, one), values, func(i extent, values []*ir.Value) []*ir.Value {
			return k.walk(levels[1:], k.advanced(from, l, i), values, body)
		})
	}
	var carried []extent // By stride.
	for _, stride := range l.strides {
		if stride != zero && stride != one && !slices.Contains(carried, stride) {
			carried, values = append(carried, stride), append(values, k.Value(zero))
		}
	}
	return k.carry(upTo(l.size, one), values, func(i extent, values []*ir.Value) []*ir.Value {
		at, distances := slices.Clone(from), values[count:]
		for array, stride := range l.strides {
			if n := slices.Index(carried, stride); n >= 0 {
				at[array] = k.Add(at[array], memref.ExtentOf(distances[n]))
			} else if stride == one {
				at[array] = k.Add(at[array], i)
			}
		}
		values = body(at, values[:count:count])
		for n, stride := range carried {
			values = append(values, k.Value(k.Add(memref.ExtentOf(distances[n]), stride)))
		}
		return values
	})[:count]
}

// cornerOf returns where a panel of a block starts in each array, given where its row does.
func (k *kernel) cornerOf(b block, p panel, row place) place {
	return k.advanced(k.advanced(row, k.columns, p.column), k.reductions[0], b.depth.start)
}

// A tile is a panel's columns in some rows. Its vectors are listed row by row.
type tile struct {
	*kernel
	block      block
	panel      panel
	rows       []cursor
	offset     place // From the start of a row to that of the tile.
	movingDown arraySet
}

func (k *kernel) emitTile(b block, p panel, rows []cursor, slides bool) {
	nowhere := make(place, len(k.arrays))
	t := tile{k, b, p, rows, k.cornerOf(b, p, nowhere), k.height.moves() | 1<<result}
	through := func(stages []stage, sums []*ir.Value) []*ir.Value {
		for _, s := range stages {
			sums = t.apply(s.formula, sums, nowhere, zero)
		}
		return sums
	}
	if k.prefetches {
		t.eachVector(func(n int64, at, _ extent) {
			if n%p.vectors*k.lanes*k.bytesOf(1<<result)%cacheLine == 0 {
				memref.Prefetch(k.b, true, 3, true, k.flat[result], k.Value(k.plus(at, k.width())))
			}
		})
	}
	sums := k.ifEqual(k.opening != nil, b.depth.start, zero, func() []*ir.Value {
		if k.startsAfresh() {
			return through(k.opening, nil)
		}
		return through(k.opening, t.loadResult())
	}, t.loadResult)
	if slides {
		t.slide(sums)
	} else {
		sums = k.reduce(b, k.formula.reads()&^k.packed, sums, func(gone place, inPanel extent, sums []*ir.Value) []*ir.Value {
			if k.packed != 0 {
				inPanel = k.Add(k.panelAt(b, p.column), inPanel)
			}
			return t.apply(k.formula, sums, gone, inPanel)
		})
	}
	storing := func(stages []stage) func() []*ir.Value {
		return func() []*ir.Value {
			values := through(stages, sums)
			t.eachVector(func(n int64, at, lanes extent) { k.store(values[n], k.flat[result], at, lanes) })
			return nil
		}
	}
	k.ifEqual(k.closing != nil, b.depth.end, k.reductions[0].size, storing(k.closing), storing(nil))
}

// ifEqual makes code that runs one branch if two extents are equal, and otherwise, or if that does not matter, the other.
func (k *kernel) ifEqual(matters bool, x, y extent, then, otherwise func() []*ir.Value) []*ir.Value {
	switch {
	case !matters:
		return otherwise()
	case x == y:
		return then()
	}
	return scf.IfElse(k.b, k.compare(arith.IntEQ, x, y), then, otherwise)
}

// eachVector visits the place of each in the result.
func (t *tile) eachVector(visit func(n int64, at, lanes extent)) {
	for r, row := range t.rows {
		start := t.Add(row.place[result], t.offset[result])
		for i := range t.panel.vectors {
			visit(int64(r)*t.panel.vectors+i, t.plus(start, row.shifts[result]+i*t.lanes), t.lanesIn(t.panel, i))
		}
	}
}

func (t *tile) loadResult() (sums []*ir.Value) {
	t.eachVector(func(_ int64, at, lanes extent) { sums = append(sums, t.load(t.flat[result], at, lanes)) })
	return sums
}

// apply returns what a formula makes of the tile, at one point of the reductions.
func (t *tile) apply(f formula, sums []*ir.Value, gone place, inPanel extent) []*ir.Value {
	values := make([]*ir.Value, len(t.rows)*int(t.panel.vectors))
	s := step{tile: t, formula: f, gone: gone, inPanel: inPanel, movingAcross: t.columns.moves(),
		sums: sums, made: make([]*ir.Value, len(f)*len(values)), starts: map[start]extent{}}
	for n := range values {
		values[n] = s.vector(len(f)-1, int64(n)/t.panel.vectors, int64(n)%t.panel.vectors)
	}
	return values
}

// A step makes each term of a formula when it is first needed, and only once for all the vectors that it is the same for.
type step struct {
	*tile
	formula      formula
	gone         place
	inPanel      extent
	movingAcross arraySet
	sums         []*ir.Value
	made         []*ir.Value // By term, row and vector.
	starts       map[start]extent
}

// A start is where a row is in one array.
type start struct {
	array int
	row   extent
}

// vector returns a term for one vector of the tile.
func (s *step) vector(term int, row, i int64) *ir.Value {
	t := s.formula[term]
	if t.kind == element && t.array == result {
		return s.sums[row*s.panel.vectors+i]
	}
	if t.reads&s.movingDown == 0 {
		row = 0
	}
	if t.reads&s.movingAcross == 0 {
		i = 0
	}
	made := &s.made[(int64(term*len(s.rows))+row)*s.panel.vectors+i]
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
		lanes := memref.Known(s.lanes)
		if s.mayNotPack && s.masksLoads(s.bytesOf(s.packed)) {
			lanes = s.lanesIn(s.panel, i)
		}
		*made = s.load(s.block.panels.arrays[t.array], s.plus(s.inPanel, i*s.lanes), lanes)
	default:
		*made = s.loadColumns(t.array, s.position(t.array, row), s.rows[row].shifts[t.array], s.panel, i)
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
		return memref.Load(s.b, s.flat[t.array], s.Value(s.plus(s.position(t.array, row), s.rows[row].shifts[t.array])))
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
	key := start{array, s.rows[row].place[array]}
	at, ok := s.starts[key]
	if !ok {
		at = s.Add(s.Add(key.row, s.offset[array]), s.gone[array])
		s.starts[key] = at
	}
	return at
}
