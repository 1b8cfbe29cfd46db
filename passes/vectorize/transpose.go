package vectorize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// Where an inner loop takes each lane along a row of its own, that loop goes in blocks of a few iterations. A block has
// a piece of each row, and is transposed in registers. The pieces are as long as the parts of a register within which
// shuffles are cheap, so the rest of the transposition is done by where each piece is loaded to.
const pieceBits = 128

// longestBlock bounds the ops of a block. A body that is too long for it spends little of its time on memory.
const longestBlock = 1024

func (a *access) pieceLength() int64 { return pieceBits / int64(widthOf(a.Element().Type())) }

// canTranspose reports whether an access goes along a row, and can be made a few iterations early if it loads, or late if it stores.
func (p *plan) canTranspose(a *access, loop scf.ForOp) bool {
	place, changes := a.Place(), depend.ChangesIn(loop.Op)
	if step := depend.LinearOf(loop.Step()); !step.IsConstant() || step.Constant != 1 || loop.Counter().Type() != ir.Index || !a.HasUnitStride() || changes(a.Array()) {
		return false
	}
	for i := 1; i < len(place); i++ {
		slope, rest := depend.LinearOf(place[i].Value()).Split(loop.Counter())
		if isLast := i == len(place)-1; !slope.IsConstant() || rest.Uses(changes) || isLast && slope.Constant != 1 || !isLast && slope.Constant != 0 {
			return false
		}
	}
	holdsLoops, isLater, ops := false, false, int64(0)
	loop.Body().Walk(func(op *ir.Op) { holdsLoops, ops = holdsLoops || op.Has(ir.Loop), ops+1 })
	for _, other := range p.accesses {
		if other.Op == a.Op {
			isLater = true
		} else if other.Array() == a.Array() && (a.IsStore() || other.IsStore()) && other.IsWithin(loop.Op) &&
			(!other.IsAt(a.Access) || a.IsStore() == isLater || other.IsStore() != isLater) {
			return false
		}
	}
	return !holdsLoops && ops*a.pieceLength() <= longestBlock
}

// blockLength returns how many iterations of an inner loop go in a block, which is one if it transposes nothing.
func (p *plan) blockLength(loop *ir.Op, lanes int64) int64 {
	length := int64(1)
	for _, a := range p.accesses {
		if a.kind == transposed && a.Parent() == loop {
			length = max(length, a.pieceLength())
		}
	}
	if length > lanes {
		return 1
	}
	return length
}

// A block is the state of the block of iterations that is being emitted.
type block struct {
	iteration int64
	vectors   map[*access][]*ir.Value // By iteration, within the present pieces.
}

func (b block) isOpen() bool { return b.vectors != nil }

// inBlocks makes as many iterations of an inner loop as fill whole blocks. It returns the counter and the carried values after them.
func (e *emitter) inBlocks(loop scf.ForOp, length int64, state []*ir.Value) (*ir.Value, []*ir.Value) {
	b, lower, upper := &e.b, e.scalar(loop.LowerBound()), e.scalar(loop.UpperBound())
	count := arith.Select(b, arith.CmpI(b, below(loop), lower, upper), arith.SubI(b, upper, lower), e.index(0))
	end := arith.AddI(b, lower, arith.AndI(b, count, e.index(-length)))
	return end, e.forLike(loop, lower, end, e.index(length), state, func(counter *ir.Value, state []*ir.Value) []*ir.Value {
		current := block{vectors: map[*access][]*ir.Value{}}
		for ; current.iteration < length; current.iteration++ {
			e.block = current
			state = e.innerIteration(loop, e.moved([]*ir.Value{counter}, current.iteration)[0], state)
		}
		e.block = block{}
		return state
	})
}

func (e *emitter) transposed(a *access) *ir.Value {
	b, length := &e.b, a.pieceLength()
	iteration, pieceType := e.block.iteration%length, ir.VectorOf(a.Element().Type(), length)
	if a.IsStore() {
		if e.block.vectors[a] = append(e.block.vectors[a][:iteration], e.stored(a)); iteration < length-1 {
			return nil
		}
		rows := transposePieces(b, e.block.vectors[a])
		for lane := range e.lanes {
			array, indices := e.placeIn(a, lane)
			piece := vector.ExtractStridedSlice(b, rows[lane%length], []int64{lane - lane%length}, []int64{length})
			vector.Store(b, piece, array, e.moved(indices, -iteration)...)
		}
		return nil
	}
	if iteration == 0 {
		rows := make([]*ir.Value, length)
		for row := range length {
			var pieces []*ir.Value
			for lane := row; lane < e.lanes; lane += length {
				array, indices := e.placeIn(a, lane)
				pieces = append(pieces, vector.Load(b, pieceType, array, indices...))
			}
			rows[row] = concatenate(b, pieces)
		}
		e.block.vectors[a] = transposePieces(b, rows)
	}
	return e.block.vectors[a][iteration]
}

func concatenate(b *ir.Builder, pieces []*ir.Value) *ir.Value {
	if len(pieces) == 1 {
		return pieces[0]
	}
	low, high := concatenate(b, pieces[:len(pieces)/2]), concatenate(b, pieces[len(pieces)/2:])
	return vector.ShuffleBy(b, low, high, 2*vector.ShapeOf(low)[0], func(lane int64) int64 { return lane })
}

// transposePieces transposes each square that the first pieces of the rows make, then the second pieces, and so on.
// Each round interleaves the upper half of the rows with the lower.
func transposePieces(b *ir.Builder, rows []*ir.Value) []*ir.Value {
	length, lanes := int64(len(rows)), vector.ShapeOf(rows[0])[0]
	for round := int64(1); round < length; round *= 2 {
		old := slices.Clone(rows)
		for i := range length {
			rows[i] = vector.ShuffleBy(b, old[i/2], old[i/2+length/2], lanes, func(lane int64) int64 {
				within := lane % length
				return within%2*lanes + lane - within + i%2*length/2 + within/2
			})
		}
	}
	return rows
}
