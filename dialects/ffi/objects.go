package ffi

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

var (
	object     = ir.Values(pointer, "object")
	likeObject = []ir.ValueDef{{Name: "address", From: "object"}}
	destructor = ir.AttrDef{Name: "destructor", Kind: ir.SymbolKind}
	inScope    = []string{"ffi.scope"}
)

var objectOps = []*ir.OpDef{
	{
		Name: "virtual", HasOwnBuilder: true,
		Summary:  "is the code in a slot of an object's vtable",
		Attrs:    []ir.AttrDef{{Name: "slot", Kind: ir.I64Kind}},
		Operands: object,
		Results:  likeObject,
		Traits:   ir.OnlyReads,
		Format:   "$object `[` $slot `]` attr-dict `:` type($object)",
	},
	{
		Name: "upcast", HasOwnBuilder: true,
		Summary:  "is the base at an offset in an object, or if it is virtual, at the offset that the vtable has there; null stays null",
		Attrs:    []ir.AttrDef{{Name: "offset", Kind: ir.I64Kind}, ir.Flag("virtual")},
		Operands: object,
		Results:  likeObject,
		Traits:   ir.OnlyReads,
		Format:   "(`virtual` $virtual^)? $object `by` $offset attr-dict `:` type($object)",
	},
	{
		Name:    "scope",
		Summary: "runs its blocks, and then destroys what they constructed, the last first, even if an exception ends them",
		Results: ir.Many(ir.AnyType, "results"),
		Regions: []string{"body"},
		Format:  "(`->` type($results)^)? $body attr-dict",
	},
	{
		Name:     "yield",
		Summary:  "leaves a scope, from any of its blocks",
		Operands: ir.Many(ir.AnyType, "results"),
		Traits:   ir.Terminator | ir.Pure,
		Parents:  inScope,
		Format:   "attr-dict ($results^ `:` type($results))?",
	},
	{
		Name:     "construct",
		Summary:  "calls a constructor, and if that returns, has the scope destroy the object",
		Attrs:    []ir.AttrDef{{Name: "constructor", Kind: ir.SymbolKind}, destructor},
		Operands: slices.Concat(object, ir.Many(value, "arguments")),
		Parents:  inScope,
		Format:   "$constructor `(` $object (`,` $arguments^)? `)` `destructor` $destructor attr-dict `:` type(operands)",
	},
	{
		Name:     "defer",
		Summary:  "has the scope destroy an object that was made in another way",
		Attrs:    []ir.AttrDef{destructor},
		Operands: object,
		Parents:  inScope,
		Format:   "$destructor `(` $object `)` attr-dict `:` type($object)",
	},
}

// Virtual makes the address of the code in a slot of an object's vtable.
func Virtual(b *ir.Builder, object *ir.Value, slot int64) *ir.Value {
	op := VirtualOp{b.Create(VirtualDef, object.Type(), object)}
	op.SetSlot(slot)
	return op.Result()
}

// Upcast makes the address of a base of an object. For a virtual base, offset is where the vtable has the real one.
func Upcast(b *ir.Builder, object *ir.Value, offset int64, isVirtual bool) *ir.Value {
	op := UpcastOp{b.Create(UpcastDef, object.Type(), object)}
	op.SetOffset(offset)
	op.SetVirtual(isVirtual)
	return op.Result()
}

const maxSlot = 1 << 24

// Verify implements [ir.Verifier].
func (op VirtualOp) Verify() error {
	if op.Slot() < 0 || op.Slot() > maxSlot {
		return op.Errorf("cannot use slot %d of a vtable", op.Slot())
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op UpcastOp) Verify() error {
	switch offset := op.Offset(); {
	case op.Virtual() && (offset >= 0 || offset%ir.PointerLayout.Size != 0):
		return op.Errorf("needs a negative multiple of 8, where a vtable has the offsets of virtual bases, not %d", offset)
	case !op.Virtual() && (offset < 0 || offset > ir.MaxSize):
		return op.Errorf("cannot have a base at offset %d", offset)
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ScopeOp) Verify() error {
	if entry := op.Body().Entry(); entry == nil || len(entry.Args()) > 0 {
		return op.Errorf("must have a first block, with no arguments")
	}
	return nil
}

// VerifyRegions implements [ir.RegionVerifier].
func (op ScopeOp) VerifyRegions() error {
	for block := range op.Body().Blocks() {
		switch last := block.Last(); {
		case len(last.Successors()) > 0:
		case last.Def() != YieldDef:
			return last.Errorf("cannot leave an 'ffi.scope'; use 'ffi.yield'")
		case !ir.HaveSameTypes(last.Operands(), op.Results()):
			return last.Errorf("must give the types of its scope's results")
		}
	}
	_, err := op.Order()
	return err
}

// IsRegistration reports whether op gives its scope an object to destroy, which is its first operand.
func IsRegistration(op *ir.Op) bool { return op.Def() == ConstructDef || op.Def() == DeferDef }

// Entered is a block of a scope, and the last registration before it, if there is one.
type Entered struct {
	Block  *ir.Block
	Newest *ir.Op
}

// Order returns the blocks, each after the one that has its newest registration. All ways to a block
// must agree on that, so what to destroy is always known without a flag.
func (op ScopeOp) Order() ([]Entered, error) {
	order, newest := []Entered{{Block: op.Body().Entry()}}, map[*ir.Block]*ir.Op{op.Body().Entry(): nil}
	for i := 0; i < len(order); i++ {
		block, last := order[i].Block, order[i].Newest
		for inner := range block.Ops() {
			if IsRegistration(inner) {
				last = inner
			}
		}
		for _, edge := range block.Successors() {
			if other, isSeen := newest[edge.Target()]; !isSeen {
				newest[edge.Target()], order = last, append(order, Entered{edge.Target(), last})
			} else if other != last {
				return nil, block.Last().Errorf("leads to a block that is also reached with other objects alive; give them a scope of their own")
			}
		}
	}
	for block := range op.Body().Blocks() {
		if _, isReached := newest[block]; !isReached {
			order = append(order, Entered{Block: block})
		}
	}
	return order, nil
}

func verifyDestructor(op *ir.Op, symbols ir.SymbolTable, name string) error {
	t, err := declared(op, symbols, name)
	if err == nil && (t.params.Len() != 1 || !IsPointer(t.Params()[0]) || t.isVariadic || ir.IsA[RecordType](t.result)) {
		return op.Errorf("needs a destructor that takes one pointer and returns no record, not '%s'", t)
	}
	return err
}

// VerifySymbols implements [ir.SymbolUser].
func (op ConstructOp) VerifySymbols(symbols ir.SymbolTable) error {
	t, err := declared(op.Op, symbols, op.Constructor())
	if err != nil {
		return err
	}
	if t.params.Len() == 0 || !IsPointer(t.Params()[0]) || ir.IsA[RecordType](t.result) {
		return op.Errorf("needs a constructor that takes a pointer first and returns no record, not '%s'", t)
	}
	if err := verifyArguments(op.Op, t, ir.ValuesOf(op.Operands())); err != nil {
		return err
	}
	return verifyDestructor(op.Op, symbols, op.Destructor())
}

// VerifySymbols implements [ir.SymbolUser].
func (op DeferOp) VerifySymbols(symbols ir.SymbolTable) error {
	return verifyDestructor(op.Op, symbols, op.Destructor())
}
