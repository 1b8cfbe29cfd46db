package tensor

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
)

// selection is the slices of a whole tensor that a gather reads or a scatter writes. Each row of coordinates,
// along their last dimension, fixes some dimensions of the whole. The packed tensor holds the slices: it has
// the other dimensions of the coordinates, and then those of the whole, of which a fixed one has size one or is left out.
type selection struct {
	whole, coordinates, packed *ir.Value
	fixed                      []int64
}

func (op GatherOp) selection() selection {
	return selection{op.Source(), op.Indices(), op.Result(), op.GatherDims()}
}

func (op ScatterOp) selection() selection {
	return selection{op.Dest(), op.Indices(), op.Source(), op.ScatterDims()}
}

// batchRank returns how many dimensions of the packed tensor choose a row of coordinates.
func (s selection) batchRank() int { return len(shape.Of(s.coordinates)) - 1 }

func (s selection) keepsFixed() bool {
	return len(shape.Of(s.packed)) == s.batchRank()+len(shape.Of(s.whole))
}

// pack returns something about each dimension of the packed tensor, given that for the coordinates and the whole.
func pack[T any](s selection, coordinates, whole []T, fixed T) []T {
	packed := slices.Clone(coordinates[:s.batchRank()])
	for i, item := range whole {
		if !slices.Contains(s.fixed, int64(i)) {
			packed = append(packed, item)
		} else if s.keepsFixed() {
			packed = append(packed, fixed)
		}
	}
	return packed
}

// locate returns the indices in the whole of an element of the packed tensor.
func locate[T any](s selection, packed []T, coordinate func(row []T, column int64) T) []T {
	row, rest := slices.Clip(packed[:s.batchRank()]), packed[s.batchRank():]
	indices := make([]T, len(shape.Of(s.whole)))
	for i := range indices {
		column := slices.Index(s.fixed, int64(i))
		if column < 0 || s.keepsFixed() {
			indices[i], rest = rest[0], rest[1:]
		}
		if column >= 0 {
			indices[i] = coordinate(row, int64(column))
		}
	}
	return indices
}

func (s selection) verify(op *ir.Op) error {
	sizes, rows := shape.Of(s.whole), shape.Of(s.coordinates)
	if len(s.fixed) == 0 || len(rows) == 0 || rows[len(rows)-1] != int64(len(s.fixed)) {
		return op.Errorf("must list some dimensions, and as many as the last size of its indices")
	}
	previous := int64(-1)
	for _, dimension := range s.fixed {
		if dimension <= previous || dimension >= int64(len(sizes)) {
			return op.Errorf("must list dimensions from 0 to below %d, in rising order", len(sizes))
		}
		previous = dimension
	}
	if expected := withSizes(s.whole, pack(s, rows, sizes, 1)); s.packed.Type() != expected {
		return op.Errorf("needs its slices in a '%s', but has a '%s'", expected, s.packed.Type())
	}
	return nil
}
