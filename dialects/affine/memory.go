package affine

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

var memoryOps = []*ir.OpDef{
	loadOp("load", "reads an element of a memref", ir.AnyType),
	storeOp("store", "writes an element of a memref", ir.AnyType),
	loadOp("vector_load", "reads a vector that starts at an element of a memref", rankedVector),
	storeOp("vector_store", "writes a vector that starts at an element of a memref", rankedVector),
	{
		Name:     "prefetch",
		Summary:  "hints that an element of a memref will be used",
		Operands: element(),
		Attrs: []ir.AttrDef{
			mapAttr("map"),
			{Name: "isWrite", Kind: ir.BoolKind},
			{Name: "localityHint", Kind: ir.I32Kind, Summary: "an i32 from 0 to 3", Accepts: func(a ir.Attribute) bool {
				return ir.BitsOf(a).Unsigned() <= 3
			}},
			{Name: "isDataCache", Kind: ir.BoolKind},
		},
		Traits: ir.NeedsAffineScope,
	},
	// MLIR keeps the maps of these two as discardable attributes.
	{
		Name:     "dma_start",
		Summary:  "starts a transfer between two memrefs, whose end an element of a third will signal",
		Operands: ir.Many(ir.AnyType, "arguments"),
		Traits:   ir.NeedsAffineScope,
	},
	{
		Name:     "dma_wait",
		Summary:  "waits for the end of a transfer",
		Operands: ir.Many(ir.AnyType, "arguments"),
		Traits:   ir.NeedsAffineScope,
	},
}

var rankedVector = ir.Constraint{Summary: "vector of any type values", Accepts: func(t ir.Type) bool {
	vector, ok := t.(ir.VectorType)
	return ok && rankOf(vector) > 0
}}

func rankOf(t ir.Shaped) int {
	sizes, _ := t.Sizes()
	return len(sizes)
}

func element() []ir.ValueDef {
	return []ir.ValueDef{{Name: "memref", Type: ir.AnyMemRef}, {Name: "indices", Type: ir.IndexLike, Count: ir.Variadic}}
}

func loadOp(name, summary string, result ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Operands: element(),
		Attrs:    []ir.AttrDef{mapAttr("map")},
		Results:  ir.Values(result, "result"),
		Traits:   ir.OnlyReads | ir.NeedsAffineScope,
	}
}

func storeOp(name, summary string, value ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name:     name,
		Summary:  summary,
		Operands: slices.Concat(ir.Values(value, "value"), element()),
		Attrs:    []ir.AttrDef{mapAttr("map")},
		Traits:   ir.NeedsAffineScope,
	}
}

// The operand in front of each of these sites is the memref that it indexes.
var (
	loadSites    = []site{{"map", 1}}
	storeSites   = []site{{"map", 2}}
	dmaWaitSites = []site{{"tag_map", 1}}
)

func (LoadOp) sites() []site        { return loadSites }
func (StoreOp) sites() []site       { return storeSites }
func (VectorLoadOp) sites() []site  { return loadSites }
func (VectorStoreOp) sites() []site { return storeSites }
func (PrefetchOp) sites() []site    { return loadSites }
func (DmaWaitOp) sites() []site     { return dmaWaitSites }

var dmaMaps = [...]string{"src_map", "dst_map", "tag_map"}

func (op DmaStartOp) sites() (sites []site) {
	first := 1
	for _, name := range dmaMaps {
		sites = append(sites, site{name, first})
		first += mapOf(op.Op, name).Inputs() + 1
	}
	return sites
}

// Verify implements [ir.Verifier].
func (op LoadOp) Verify() error { return checkAccess(op.Op, loadSites[0], op.Result().Type()) }

// Verify implements [ir.Verifier].
func (op StoreOp) Verify() error { return checkAccess(op.Op, storeSites[0], op.Value().Type()) }

// Verify implements [ir.Verifier].
func (op VectorLoadOp) Verify() error {
	return checkAccess(op.Op, loadSites[0], ir.ElementOf(op.Result().Type()))
}

// Verify implements [ir.Verifier].
func (op VectorStoreOp) Verify() error {
	return checkAccess(op.Op, storeSites[0], ir.ElementOf(op.Value().Type()))
}

// Verify implements [ir.Verifier].
func (op PrefetchOp) Verify() error {
	return checkAccess(op.Op, loadSites[0], ir.ElementOf(op.Memref().Type()))
}

func checkAccess(op *ir.Op, s site, element ir.Type) error {
	m, t := mapOf(op, s.attr), op.Operand(s.first-1).Type().(ir.MemRefType)
	switch {
	case element != t.Element():
		return op.Errorf("accesses '%s' in a memref of '%s'", element, t.Element())
	case m.Results.Len() != rankOf(t):
		return op.Errorf("affine map num results must equal memref rank")
	case m.Inputs() != len(op.Operands())-s.first:
		return op.Errorf("expects as many subscripts as affine map inputs")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op DmaStartOp) Verify() error { return checkTransfer(op.Op, op.sites(), 1, 3) }

// Verify implements [ir.Verifier].
func (op DmaWaitOp) Verify() error { return checkTransfer(op.Op, op.sites(), 1) }

// checkTransfer checks an op whose elements are followed by one of some numbers of sizes.
func checkTransfer(op *ir.Op, sites []site, sizes ...int) error {
	for _, s := range sites {
		if _, ok := op.Attr(s.attr).(ir.AffineMap); !ok {
			return op.Errorf("requires attribute '%s' to be an affine map", s.attr)
		}
	}
	last := sites[len(sites)-1]
	if !slices.Contains(sizes, len(op.Operands())-last.first-mapOf(op, last.attr).Inputs()) {
		return op.Errorf("incorrect number of operands")
	}
	for _, s := range sites {
		t, ok := op.Operand(s.first - 1).Type().(ir.MemRefType)
		if !ok {
			return op.Errorf("expected operand #%d to be of memref type", s.first-1)
		}
		if mapOf(op, s.attr).Results.Len() != rankOf(t) {
			return op.Errorf("attribute '%s' must have a result for each dimension of its memref", s.attr)
		}
	}
	return nil
}
