package ir

import (
	"cmp"
	"slices"
	"strings"
)

// checkDeclaration checks an op, whose operands exist, against its [OpDef]. Each
// step relies on those before it.
func (op *Op) checkDeclaration() *Diagnostic {
	if err := op.checkCounts(); err != nil {
		return err
	}
	if err := op.checkAttrs(); err != nil {
		return err
	}
	if err := op.checkTypes(); err != nil {
		return err
	}
	if err := op.checkSameTypes(); err != nil {
		return err
	}
	if err := op.checkShapes(); err != nil {
		return err
	}
	if err := op.checkEdges(); err != nil {
		return err
	}
	if op.extra != nil {
		if err := op.askDialectsAbout(op.extra.discardable, false); err != nil {
			return err
		}
	}
	return op.checkPlace()
}

// askDialectsAbout shows each attribute to the [Dialect.VerifyAttr] of the dialect that it is named after.
func (op *Op) askDialectsAbout(attrs DictAttr, areOnArgument bool) *Diagnostic {
	for _, attr := range attrs.Entries() {
		prefix, _, hasPrefix := strings.Cut(attr.Name, ".")
		for _, d := range attrVerifiers {
			if !hasPrefix || d.Name != prefix {
				continue
			}
			if err := d.VerifyAttr(op, attr, areOnArgument); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c Count) allows(n int) bool { return n == 1 || n == 0 && c != One || n > 1 && c == Variadic }

func (op *Op) checkCounts() *Diagnostic {
	if d := op.def; op.extra == nil && d.has(hasFixedCounts) && len(op.operands) == len(d.Operands) && len(op.Results()) == len(d.Results) {
		return nil
	}
	if err := op.checkValueCount("operands", op.def.Operands, len(op.OwnOperands())); err != nil {
		return err
	}
	if err := op.checkValueCount("results", op.def.Results, len(op.Results())); err != nil {
		return err
	}
	if found, want := len(op.Regions()), op.def.fixedRegions(); found < want || found > want && !op.Has(VariadicRegions) {
		return op.Errorf("requires %d regions, but found %d", want, found)
	}
	if op.def.varyingGroups > 1 && !op.hasConsistentGroups() {
		return op.Errorf("has operand groups whose sizes do not fit its %d operands", len(op.OwnOperands()))
	}
	return op.checkSuccessorCount()
}

func (op *Op) checkSuccessorCount() *Diagnostic {
	if found, want := len(op.Successors()), op.def.fixedSuccessors(); found < want || found > want && op.def.CaseSegments == "" && !op.Has(Unregistered) {
		return op.Errorf("requires %d successors, but found %d", want, found)
	}
	return nil
}

func (op *Op) checkValueCount(what string, defs []ValueDef, found int) *Diagnostic {
	least, isBounded := 0, true
	for i := range defs {
		switch defs[i].Count {
		case One:
			least++
		case Variadic:
			isBounded = false
		}
	}
	switch {
	case least == len(defs) && found != least:
		return op.Errorf("requires %d %s, but found %d", least, what, found)
	case found < least:
		return op.Errorf("requires at least %d %s, but found %d", least, what, found)
	case isBounded && found > len(defs):
		return op.Errorf("requires at most %d %s, but found %d", len(defs), what, found)
	}
	return nil
}

func (op *Op) hasConsistentGroups() bool {
	if op.extra != nil && op.extra.segments != nil && len(op.extra.segments) != len(op.def.Operands) {
		return false
	}
	total, sum := len(op.OwnOperands()), 0
	for group := range op.def.Operands {
		size := op.groupSize(group, total)
		if sum += size; !op.def.Operands[group].Count.allows(size) {
			return false
		}
	}
	return sum == total
}

func (op *Op) checkAttrs() *Diagnostic {
	for i := range op.def.Attrs {
		switch d, a := &op.def.Attrs[i], op.storedAttr(i); {
		case a == nil && d.IsRequired():
			return op.Errorf("requires attribute '%s'", d.Name)
		case a != nil && !d.allows(a):
			return op.Errorf("attribute '%s' must be %s", d.Name, d.summary())
		}
	}
	return nil
}

func (d *AttrDef) allows(a Attribute) bool { return d.accepts(a) && (d.Accepts == nil || d.Accepts(a)) }

func (d *AttrDef) accepts(a Attribute) bool {
	switch a := a.(type) {
	case IntegerAttr:
		if d.Kind == IndexKind {
			return a.typ == Index
		}
		if d.Kind == I32Kind || d.Kind == I64Kind || d.Kind == BoolKind {
			return a.typ == d.integerType()
		}
	case DenseArrayAttr:
		if d.Kind == I32ArrayKind || d.Kind == I64ArrayKind || d.Kind == BoolArrayKind {
			return a.Elem == d.integerType()
		}
	case EnumAttr:
		if d.Kind == EnumKind {
			return a.Enum == d.Enum && a.Enum.holds(uint64(a.Value))
		}
	}
	switch d.Kind {
	case TypedKind:
		return IsAttr[TypedAttr](a)
	case FlagKind:
		return IsAttr[UnitAttr](a)
	case StringKind:
		return IsAttr[StringAttr](a)
	case SymbolKind:
		return IsAttr[SymbolAttr](a) && a != SymbolAttr("")
	case TypeKind:
		return IsAttr[TypeAttr](a)
	case ArrayKind:
		return IsAttr[ArrayAttr](a)
	}
	return d.Kind == AnyKind
}

func (d *AttrDef) summary() string {
	switch {
	case d.Summary != "":
		return d.Summary
	case d.Kind != EnumKind:
		return [...]string{
			TypedKind: "a typed attribute", FlagKind: "a unit attribute", StringKind: "a string", SymbolKind: "a symbol reference",
			TypeKind: "a type", I32Kind: "an i32", I64Kind: "an i64", ArrayKind: "an array",
			I32ArrayKind: "an array<i32>", I64ArrayKind: "an array<i64>", BoolArrayKind: "an array<i1>",
			BoolKind: "a boolean", IndexKind: "an index", AnyKind: "of another kind",
		}[d.Kind]
	case d.Enum.Mnemonic != "":
		return "a #" + d.Enum.Mnemonic
	}
	return "an " + d.Enum.Storage.String() + " that stands for one of: " + strings.Join(d.Enum.Cases, ", ")
}

// checkTypes checks every constraint before any derived type, as [ValueDef.Derive] may rely on them.
func (op *Op) checkTypes() *Diagnostic {
	err := op.checkEachValue(func(d *ValueDef, t Type) string {
		switch c := &d.Type; {
		case t == nil:
			return "typed"
		case c.Only != nil && t != c.Only:
			return "'" + c.Only.String() + "'"
		case c.Only == nil && c.Accepts != nil && !c.Accepts(t):
			return cmp.Or(c.Summary, "of another type")
		}
		return ""
	})
	if err != nil || !op.def.has(derivesTypes) {
		return err
	}
	return op.checkEachValue(func(d *ValueDef, t Type) string {
		source := op.typeNamed(d.From)
		if source == nil {
			return ""
		}
		want := source
		if d.Derive != nil {
			want = d.Derive(source)
		}
		switch want {
		case t:
			return ""
		case nil:
			return "derived from the type '" + source.String() + "' of '" + d.From + "'"
		}
		return "'" + want.String() + "' to match '" + d.From + "'"
	})
}

// checkEachValue asks what each operand and result must be; "" means that it is fine.
func (op *Op) checkEachValue(mustBe func(*ValueDef, Type) string) *Diagnostic {
	def, own, results := op.def, len(op.OwnOperands()), op.Results()
	i := 0
	for group := range def.Operands {
		for range op.groupSize(group, own) {
			t := op.operands[i].value.typ
			if want := mustBe(&def.Operands[group], t); want != "" {
				return op.Errorf("operand #%d must be %s, but got '%s'", i, want, TypeString(t))
			}
			i++
		}
	}
	i = 0
	for group := range def.Results {
		size := 1
		if def.Results[group].Count != One {
			size = len(results) - len(def.Results) + 1
		}
		for range size {
			if want := mustBe(&def.Results[group], results[i].typ); want != "" {
				return op.Errorf("result #%d must be %s, but got '%s'", i, want, TypeString(results[i].typ))
			}
			i++
		}
	}
	return nil
}

// typeNamed returns the type of the operand, result or attribute of that name, or nil.
func (op *Op) typeNamed(name string) Type {
	if name == "" {
		return nil
	}
	if group := op.def.groupNamed(name); group >= 0 {
		r := groupRange{group, group + 1}
		if uses := op.operandsIn(r); len(uses) > 0 {
			return uses[0].value.typ
		}
		if results := op.resultsIn(r); len(results) > 0 {
			return results[0].typ
		}
	} else if a, ok := op.Attr(name).(TypedAttr); ok {
		return a.Type()
	}
	return nil
}

func (op *Op) checkSameTypes() *Diagnostic {
	own := op.OwnOperands()
	if op.def.Traits&(SameTypes|SameOperandTypes) == 0 || len(own) == 0 {
		return nil
	}
	t := own[0].value.typ
	for i := range own[1:] {
		if own[i+1].value.typ != t {
			return op.Errorf("requires all operands to have the same type")
		}
	}
	if op.Has(SameTypes) && slices.ContainsFunc(op.Results(), func(v *Value) bool { return v.typ != t }) {
		return op.Errorf("requires the same type for all operands and results")
	}
	return nil
}

func (op *Op) checkShapes() *Diagnostic {
	if op.def.Traits&(Elementwise|SameShapes) == 0 {
		return nil
	}
	var first Type
	mismatch := false
	isShaped := func(t Type) int {
		switch t.(type) {
		case VectorType, TensorType, UnrankedTensorType:
		case MemRefType, UnrankedMemRefType:
			if !op.Has(SameShapes) {
				return 0
			}
		default:
			return 0
		}
		if first == nil {
			first = t
		}
		mismatch = mismatch || !CompatibleShapes(first, t) || op.Has(Elementwise) && IsA[VectorType](first) != IsA[VectorType](t)
		return 1
	}
	own, operands, results := op.OwnOperands(), 0, 0
	for i := range own {
		operands += isShaped(own[i].value.typ)
	}
	for _, result := range op.Results() {
		results += isShaped(result.typ)
	}
	switch {
	case first == nil:
	case op.Has(SameShapes) && (mismatch || operands+results < len(own)+len(op.Results())):
		return op.Errorf("requires the same shape for all operands and results")
	case op.Has(Elementwise) && operands == 0:
		return op.Errorf("if a result is non-scalar, then at least one operand must be non-scalar")
	case op.Has(Elementwise) && results < len(op.Results()):
		return op.Errorf("if an operand is non-scalar, then all results must be non-scalar")
	case mismatch:
		return op.Errorf("all non-scalar operands/results must have the same shape and base type")
	}
	return nil
}

func (op *Op) checkEdges() *Diagnostic {
	edges := op.Successors()
	for i := range edges {
		target, args := edges[i].target, edges[i].Args()
		if target == nil || target.region != op.block.region {
			return op.Errorf("successor #%d is not a block of the same region", i)
		}
		if op.Has(Unregistered) {
			continue // Nothing says which operands go there.
		}
		if len(args) != len(target.args) {
			return op.Errorf("branch has %d operands for successor #%d, but target block has %d", len(args), i, len(target.args))
		}
		for j, arg := range target.args {
			if t := args[j].value.typ; t != arg.typ {
				return op.Errorf("type mismatch for bb argument #%d of successor #%d: '%s' is passed for '%s'", j, i, t, arg.typ)
			}
		}
	}
	return nil
}

// checkPlace checks what the op requires of its parent.
func (op *Op) checkPlace() *Diagnostic {
	if parents := op.def.Parents; parents != nil && (op.Parent() == nil || !slices.Contains(parents, op.Parent().Name())) {
		return op.Errorf("expects parent op '%s'", strings.Join(parents, "' or '"))
	}
	if op.Has(Symbol) {
		return op.checkSymbol()
	}
	return nil
}

// checkFlows checks that all ports of each flow agree. The ops in the regions are valid.
func (op *Op) checkFlows() error {
	for _, flow := range op.def.Flows {
		for _, from := range flow.From {
			for _, to := range flow.To {
				for sender := range op.Senders(from) {
					if err := op.checkLanes(sender, from, to); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func (op *Op) checkLanes(sender *Op, from, to Port) *Diagnostic {
	receivers, target := op.Results(), "results"
	if to.Region != Outside {
		entry := op.Regions()[to.Region].first
		if entry == nil {
			return nil
		}
		receivers, target = entry.args, op.def.Regions[to.Region]
	}
	sent := sender.OwnOperands()
	lanes, wanted := len(sent)-from.Skip, len(receivers)-to.Skip
	if lanes != wanted || lanes < 0 {
		return op.Errorf("expects %d values for its '%s', but '%s' passes %d", wanted, target, sender.Name(), lanes).
			Notef(sender.loc, "passed here")
	}
	for lane := range lanes {
		if got, want := sent[from.Skip+lane].value.typ, receivers[to.Skip+lane].typ; !equalTypes(got, want) {
			return op.Errorf("expects '%s' as value #%d for its '%s', but '%s' passes '%s'", want, lane, target, sender.Name(), got).
				Notef(sender.loc, "passed here")
		}
	}
	return nil
}
