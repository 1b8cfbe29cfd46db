package ir

import (
	"errors"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// Verify checks an op and all that it holds. The error is the first fault, a [*Diagnostic],
// or joins the first of each function that has one; see [Faults]. It reads nothing beside an
// isolated op, so the uses of symbols are checked only when the op that holds those
// symbols is. It changes nothing.
func Verify(op *Op) error { return verify(op, false) }

// VerifyAfterPass is [Verify] without the rules of [ConstantVerifier]s.
func VerifyAfterPass(op *Op) error { return verify(op, true) }

func verify(op *Op, isAfterPass bool) (err error) {
	defer Recover(&err, "verify")
	if op.block == nil || op.block.region == nil {
		return op.Errorf("has been erased")
	}
	v := verifier{root: op, isAfterPass: isAfterPass}
	for outer := op; !outer.Has(Isolated) && outer.block != nil && outer.Parent() != nil; {
		outer = outer.Parent()
		if _, ok := outer.Typed().(Function); ok {
			v.function = outer
			break
		}
	}
	return v.firstFault(op)
}

// firstFault checks an op. MLIR goes through blocks in the order of the text, and looks at
// dominance last; so once there is a fault, a second walk finds the one that it would report.
func (v *verifier) firstFault(op *Op) error {
	v.inSymbol = false
	function, symbolTables, isolation := v.function, v.symbolTables, v.isolation
	err := v.op(op, false)
	if err == nil || v.inSymbol {
		return err
	}
	again := verifier{root: v.root, function: function, symbolTables: symbolTables, isolation: isolation}
	again.ignoresDominance, again.isAfterPass = true, v.isAfterPass
	if earlier := again.op(op, false); earlier != nil {
		return earlier
	}
	return err
}

// maxFaults bounds the functions whose faults are reported.
const maxFaults = 100

// symbols checks the isolated ops directly inside a symbol table, on all cores.
func (v *verifier) symbols(table *Op) error {
	var ops []*Op
	for op := range table.Regions()[0].first.Ops() {
		if op.Has(Isolated) {
			ops = append(ops, op)
		}
	}
	faults, users := make([]error, len(ops)), make([][]*Op, len(ops))
	inParallel(len(ops), func() func(i int) {
		inner := new(verifier)
		return func(i int) {
			inner.isAfterPass = v.isAfterPass
			if faults[i] = inner.symbol(ops[i]); faults[i] != nil {
				inner = new(verifier)
			}
			users[i] = slices.Clone(inner.symbolUsers)
		}
	})
	for _, list := range users {
		v.symbolUsers = append(v.symbolUsers, list...)
	}
	faults = Faults(errors.Join(faults...))
	faults = faults[:min(len(faults), maxFaults)]
	if v.inSymbol = len(faults) > 0; len(faults) == 1 {
		return faults[0]
	}
	return errors.Join(faults...)
}

// symbol checks an isolated op in a symbol table, and lists the ops in it that use that table.
// After a fault the verifier is of no further use.
func (v *verifier) symbol(op *Op) error {
	v.root, v.symbolTables, v.isolation, v.symbolUsers, v.affineRoles = op, 1, 1, v.symbolUsers[:0], nil
	return v.firstFault(op)
}

// verifier walks each region down its dominator tree and marks the values that may be
// used at that point, so that checking a use is one comparison.
type verifier struct {
	root     *Op
	function *Op // The nearest that holds the op being checked.

	isAfterPass        bool
	ignoresDominance   bool
	trustsDeclarations bool // Someone else checks the ops against them.
	inSymbol           bool // The fault is one that [verifier.symbols] found.

	visible     []*Value   // By id, in the arena of the nearest isolated op.
	shown       []uint32   // The ids that visible holds, oldest first.
	spareTables [][]*Value // All nil.
	isolation   int
	outside     map[*Region]bool // The regions around root, once needed.

	spareTrees []*Dominance
	path       []dominator

	symbolTables int
	symbolUsers  []*Op

	affineRoles AffineRoles

	checked int // How many ops.
	valid   *validSignatures
}

// dominator is a block on the path from its region's entry.
type dominator struct {
	block *Block
	shown int // How many values were visible before it.
}

func (v *verifier) show(values []*Value) {
	for _, value := range values {
		if value.ID() >= len(v.visible) {
			extend(&v.visible, value.ID()+1)
		}
		v.visible[value.id], v.shown = value, append(v.shown, value.id)
	}
}

// hide makes all but the first few values invisible again.
func (v *verifier) hide(keep int) {
	for _, id := range v.shown[keep:] {
		v.visible[id] = nil
	}
	v.shown = v.shown[:keep]
}

func (v *verifier) showRegion(r *Region) {
	for b := r.first; b != nil; b = b.next {
		v.show(b.args)
		for op := b.first; op != nil; op = op.next {
			v.show(op.Results())
		}
	}
}

func (v *verifier) op(op *Op, isUnreachable bool) error {
	for i := range op.operands {
		value := op.operands[i].value
		if value == nil || value.ID() >= len(v.visible) || v.visible[value.id] != value {
			if err := v.invisibleOperand(op, i, isUnreachable); err != nil {
				return err
			}
		}
	}
	if !v.trustsDeclarations {
		const worthRemembering = 64
		if v.checked++; v.checked == worthRemembering {
			v.valid = new(validSignatures)
		}
		if err := v.valid.checkDeclaration(op); err != nil {
			return err
		}
	}
	facts := op.def.facts()
	if facts&verifiesItself != 0 {
		if err := op.Typed().(Verifier).Verify(); err != nil {
			return err
		}
	}
	if facts&verifiesConstants != 0 && !v.isAfterPass {
		if err := op.Typed().(ConstantVerifier).VerifyConstants(); err != nil {
			return err
		}
	}
	if op.Has(NeedsAffineScope) {
		if err := v.affineOperands(op); err != nil {
			return err
		}
	}
	if op.Has(Returns) && v.function != nil {
		if err := checkReturn(op, v.function); err != nil {
			return err
		}
	}
	if v.symbolTables > 0 && facts&usesSymbols != 0 {
		v.symbolUsers = append(v.symbolUsers, op)
	}
	if len(op.def.Regions) == 0 {
		return nil
	}
	return v.contents(op)
}

// VerifyAlone checks an op whose operands exist against its declaration and its own
// rules, but not what it holds. A lowering uses it on an op that took over the user's attributes.
func (op *Op) VerifyAlone() error {
	if err := op.checkDeclaration(); err != nil {
		return err
	}
	if op.def.has(verifiesItself) {
		return op.Typed().(Verifier).Verify()
	}
	return nil
}

// invisibleOperand explains why an operand is not marked as visible, unless that is allowed.
func (v *verifier) invisibleOperand(op *Op, i int, isUnreachable bool) *Diagnostic {
	value := op.operands[i].value
	if value == nil {
		return op.Errorf("operand #%d is null", i)
	}
	block := value.Block()
	switch {
	case block == nil || block.region == nil || block.region.op != nil && block.region.op.block == nil:
		return op.Errorf("operand #%d is a value that has been erased", i)
	case block.region.arena != op.arena():
		return op.Errorf("using value defined outside the region, as operand #%d", i)
	case v.ignoresDominance, isUnreachable && block == op.block, v.isolation == 0 && v.isOutside(block.region):
		return nil
	}
	return op.Errorf("operand #%d does not dominate this use", i).Notef(value.Loc(), "operand defined here")
}

// isOutside reports whether a region holds the root, so that its values are taken on trust.
func (v *verifier) isOutside(r *Region) bool {
	if v.outside == nil {
		v.outside = map[*Region]bool{}
		for op := v.root; op != nil && op.block != nil; op = op.Parent() {
			v.outside[op.block.region] = true
		}
	}
	return v.outside[r]
}

// contents checks the regions of an op, then the rules that relate it to the ops in them.
func (v *verifier) contents(op *Op) error {
	if regions := op.Regions(); len(regions) > 0 && regions[0].first != nil && regions[0].first.isUnread {
		return nil
	}
	function, visible, users := v.function, v.visible, len(v.symbolUsers)
	if _, ok := op.Typed().(Function); ok {
		if err := checkFunction(op); err != nil {
			return err
		}
		v.function = op
	}
	if op.Has(Isolated) {
		v.visible = lists.Pop(&v.spareTables)
		if arena := op.Regions()[0].arena; arena != nil && len(v.visible) < arena.NumValues() {
			extend(&v.visible, arena.NumValues())
		}
		v.isolation++
	}
	if op.Has(HoldsSymbols) {
		v.symbolTables++
	}
	for i := range op.Regions() {
		if err := op.checkRegion(i); err != nil {
			return err
		}
	}
	for _, r := range op.Regions() {
		shown := len(v.shown)
		if err := v.region(r); err != nil {
			return err
		}
		v.hide(shown)
	}
	v.function = function
	if op.Has(Isolated) {
		v.spareTables, v.visible = append(v.spareTables, v.visible), visible
		v.isolation--
	}
	if op.Has(HoldsSymbols) {
		if err := v.symbols(op); err != nil {
			return err
		}
		if err := checkSymbols(op, v.symbolUsers[users:]); err != nil {
			return err
		}
		v.symbolUsers = v.symbolUsers[:users]
		v.symbolTables--
	}
	if err := op.checkImplicitTerminators(); err != nil {
		return err
	}
	if err := op.checkFlows(); err != nil {
		return err
	}
	if own, ok := op.Typed().(RegionVerifier); ok {
		return own.VerifyRegions()
	}
	return nil
}

func (v *verifier) region(r *Region) error {
	if r.first == nil {
		return nil
	}
	if v.ignoresDominance {
		for b := r.first; b != nil; b = b.next {
			if err := v.block(b, false); err != nil {
				return err
			}
		}
		return nil
	}
	if !r.HasOneBlock() {
		return v.blocks(r)
	}
	if r.op.Has(GraphRegions) {
		v.showRegion(r)
	}
	return v.block(r.first, false)
}

func (v *verifier) blocks(r *Region) error {
	tree := lists.Pop(&v.spareTrees)
	if tree == nil {
		tree = new(Dominance)
	}
	tree.Compute(r)
	base := len(v.path)
	for _, b := range tree.Preorder() {
		for len(v.path) > base && v.path[len(v.path)-1].block != tree.Immediate(b) {
			v.hide(lists.Pop(&v.path).shown)
		}
		v.path = append(v.path, dominator{b, len(v.shown)})
		if err := v.block(b, false); err != nil {
			return err
		}
	}
	v.path = v.path[:base]

	// Every other block dominates an unreachable one. Its own ops may use each
	// other in any order, but what is nested in them may use only earlier ones.
	isShown := false
	for b := r.first; b != nil; b = b.next {
		if tree.IsReachable(b) {
			continue
		}
		if !isShown {
			v.showRegion(r)
			isShown = true
		}
		for op := b.first; op != nil; op = op.next {
			for _, result := range op.Results() {
				v.visible[result.id] = nil
			}
		}
		if err := v.block(b, true); err != nil {
			return err
		}
	}
	v.spareTrees = append(v.spareTrees, tree)
	return nil
}

func (v *verifier) block(b *Block, isUnreachable bool) error {
	v.show(b.args)
	owner := b.region.op
	needsTerminator := !owner.Has(NoTerminator) && (!owner.Has(Unregistered) || !b.region.HasOneBlock())
	if b.last == nil && needsTerminator {
		return owner.Errorf("has an empty block: expected at least a terminator")
	}
	for op := b.first; op != nil; op = op.next {
		if op.next != nil && op.Has(Terminator) {
			return op.Errorf("must be the last operation in the parent block")
		}
		if !op.Has(Isolated) || !owner.Has(HoldsSymbols) {
			if err := v.op(op, isUnreachable); err != nil {
				return err
			}
		}
		v.show(op.Results())
	}
	if needsTerminator && !b.last.Has(Terminator) && !b.last.Has(Unregistered) {
		return b.last.Errorf("ends a block with no terminator")
	}
	return nil
}

// checkRegion checks that a region's blocks form a graph whose dominators can be found.
func (op *Op) checkRegion(index int) *Diagnostic {
	r := op.Regions()[index]
	if op.Has(SingleBlock) && r.first != r.last {
		return op.Errorf("expects region #%d to have 0 or 1 blocks", index)
	}
	if op.Has(HoldsSymbols) && r.first == nil {
		return op.Errorf("needs a block")
	}
	if r.first != nil && r.first.preds != nil {
		return op.Errorf("entry block of region #%d may not have predecessors", index)
	}
	for b := r.first; b != nil; b = b.next {
		for i, e := range b.Successors() {
			if e.target == nil || e.target.region != r {
				return b.last.Errorf("successor #%d is not a block of the same region", i)
			}
		}
		for e := b.preds; e != nil; e = e.next {
			if e.op.next != nil {
				return e.op.Errorf("must be the last operation in the parent block")
			}
		}
	}
	return nil
}

func (op *Op) checkImplicitTerminators() *Diagnostic {
	implicit := op.def.terminator
	for _, r := range op.Regions() {
		if b := r.last; implicit != nil && b != nil && b.last != nil && b.last.def != implicit {
			return op.Errorf("expects regions to end with '%s', found '%s'", implicit.fullName, b.last.Name())
		}
	}
	return nil
}
