package llvm

import (
	"slices"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// funcRules returns the rules that lower the func dialect. A memref is passed as the fields
// of its descriptor and returned whole, and several results make one struct.
func funcRules() []rewrite.Rule {
	return []rewrite.Rule{
		rewrite.NewRule(lowerFunc), rewrite.NewRule(lowerFuncConstant), rewrite.NewRule(supplyPersonality),
		memRefRule(lowerCall), memRefRule(lowerCallIndirect), memRefRule(lowerReturn),
	}
}

func isBorrowed(op *ir.Op, i int, t ir.Type) bool {
	set, ok := op.DiscardableAttrs().Get(memref.Borrowed).(ir.IntegerAttr)
	ranked, isRanked := t.(ir.MemRefType)
	return ok && isRanked && ranked.Layout == nil && set.Int().Width() <= 64 && set.Int().Unsigned()>>i&1 != 0
}

// borrowedFields returns what is passed for a borrowed memref.
func borrowedFields(d descriptor) []*ir.Value {
	fields := []*ir.Value{d.member(alignedField, alignedField)}
	for i, size := range d.shape {
		if size == ir.Dynamic {
			fields = append(fields, words(d.b).Value(d.extent(sizesField, i)))
		}
	}
	return fields
}

// bundleOfBorrowed is the reverse of [borrowedFields].
func bundleOfBorrowed(b *ir.Builder, t ir.MemRefType, fields []*ir.Value) *ir.Value {
	a, stride := words(b), memref.Known(1)
	g := memref.Geometry{Offset: memref.Known(0), Sizes: make([]memref.Extent, t.Shape.Len()), Strides: make([]memref.Extent, t.Shape.Len())}
	for i, size := range slices.Backward(t.Shape.Items()) {
		if g.Sizes[i], g.Strides[i] = memref.Known(size), stride; size == ir.Dynamic {
			g.Sizes[i] = memref.ExtentOf(fields[1+ir.DynamicCount(t.Shape.Items()[:i])])
		}
		stride = a.Mul(stride, g.Sizes[i])
	}
	return bundleOf(b, t, fields[0], fields[0], g)
}

// functionAttrCount is the number of attributes, at the front, that func.func and llvm.func share.
const functionAttrCount = 6

func lowerFunc(c *rewrite.Converter, op fn.FuncOp) error {
	source := op.Type()
	t, err := convertSignature(c, op)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(source.Inputs.Items(), ir.IsMemRef) {
		expandParams(c, op)
	}
	// The rules for branches convert the arguments of the blocks that they lead to.
	for block := range op.Body().Blocks() {
		if !block.HasPredecessors() {
			if err := c.ConvertArgs(op.Op, block); err != nil {
				return err
			}
		}
	}
	var shared [functionAttrCount]ir.Attribute
	for i := range shared {
		shared[i] = op.AttrAt(i)
	}
	op.Become(FuncDef)
	lowered := FuncOp(op)
	for i, a := range shared {
		lowered.SetAttrAt(i, a)
	}
	lowered.SetFunctionType(t)
	if source.Results.Len() > 1 {
		lowered.SetAttr("res_attrs", nil)
	}
	if lowered.Body().Entry() != nil && lowered.SymVisibility() == "private" {
		lowered.SetLinkage(Internal)
	}
	if err := adoptRequests(op.Op); err != nil {
		return err
	}
	if err := lowered.VerifyAlone(); err != nil {
		return err
	}
	return addCInterface(lowered, source)
}

// varargs names the attribute that makes a func.func variadic.
const varargs = "func.varargs"

func convertSignature(c *rewrite.Converter, op fn.FuncOp) (FuncType, error) {
	source := op.Type()
	isVariadic := op.DiscardableAttrs().Get(varargs) == ir.BoolAttrOf(true)
	needsWork := func(t ir.Type) bool { return !isScalar(t) }
	if source.Results.Len() <= 1 && !slices.ContainsFunc(source.Inputs.Items(), needsWork) && !slices.ContainsFunc(source.Results.Items(), needsWork) {
		return FuncType{source.Inputs, source.Results, isVariadic}, nil
	}
	var params []ir.Type
	for i, input := range source.Inputs.Items() {
		switch t, err := c.Type(op.Op, input); {
		case err != nil:
			return FuncType{}, err
		case ir.IsMemRef(input):
			params = append(params, paramTypes(op, i)...)
		default:
			params = append(params, t)
		}
	}
	result, err := convertResults(c, op.Op, source.Results.Items())
	return FuncOf(orVoid(result), params, isVariadic), err
}

// convertResults returns the one type that stands for some results, or nil for none.
func convertResults(c *rewrite.Converter, op *ir.Op, results []ir.Type) (_ ir.Type, err error) {
	types := make([]ir.Type, len(results))
	for i, t := range results {
		if types[i], err = c.Type(op, t); err != nil {
			return nil, err
		}
		if !isResultType(types[i]) || len(results) > 1 && !isMemberType(types[i]) {
			return nil, op.Errorf("cannot be lowered: a function cannot return '%s'", t)
		}
	}
	switch len(types) {
	case 0:
		return nil, nil //nolint:nilnil // No type is the answer.
	case 1:
		return types[0], nil
	}
	return StructOf(false, types...), nil
}

// LoweredArgAttrs returns the attributes that a function's parameters have once it is in this dialect.
// Of the fields of a memref, only the addresses keep its attributes.
func LoweredArgAttrs(function *ir.Op) ir.ArrayAttr {
	old, _ := function.Attr("arg_attrs").(ir.ArrayAttr)
	op, isToBeLowered := ir.Is[fn.FuncOp](function)
	if !isToBeLowered || old.Len() == 0 {
		return old
	}
	var expanded []ir.Attribute
	for i, input := range op.Type().Inputs.Items() {
		for _, t := range paramTypes(op, i) {
			if expanded = append(expanded, old.Items()[i]); t == ir.I64 && ir.IsMemRef(input) {
				expanded[len(expanded)-1] = ir.DictAttr{}
			}
		}
	}
	return ir.ArrayAttrOf(expanded...)
}

// expandParams puts the fields of each memref in its place, among the arguments of a function and their attributes.
func expandParams(c *rewrite.Converter, op fn.FuncOp) {
	inputs := op.Type().Inputs.Items()
	if op.ArgAttrs().Len() > 0 {
		op.SetArgAttrs(LoweredArgAttrs(op.Op))
	}
	entry := op.Body().Entry()
	if entry == nil {
		return
	}
	c.Before(entry.First())
	c.Loc = op.Loc()
	replaced := make([]int, len(inputs))
	for i, input := range inputs {
		var passed []*ir.Value
		for _, t := range paramTypes(op, i) {
			passed = append(passed, entry.AddArg(t))
		}
		if isBorrowed(op.Op, i, input) {
			passed[0] = bundleOfBorrowed(&c.Builder, input.(ir.MemRefType), passed)
		} else if ir.IsMemRef(input) {
			passed[0] = bundleOfFields(&c.Builder, input, passed...)
		}
		entry.Args()[i].ReplaceUses(passed[0])
		entry.Args()[i].MoveBindings(passed[0])
		replaced[i] = i
	}
	entry.RemoveArgs(replaced...)
}

// paramTypes returns the types of what is passed for parameter i.
func paramTypes(op fn.FuncOp, i int) []ir.Type {
	t := op.Type().Inputs.Items()[i]
	if isBorrowed(op.Op, i, t) {
		return append([]ir.Type{pointerTo(t)}, slices.Repeat([]ir.Type{ir.I64}, ir.DynamicCount(t.(ir.MemRefType).Shape.Items()))...)
	}
	return passedTypes(t)
}

// passedTypes returns the types of the fields of a memref, and any other type as it is.
func passedTypes(t ir.Type) []ir.Type {
	if ir.IsMemRef(t) {
		return fieldTypes(t)
	}
	return []ir.Type{t}
}

func lowerFuncConstant(c *rewrite.Converter, op fn.ConstantOp) error {
	return c.Replace(op.Op, AddressOf(&c.Builder, op.Value()))
}

func lowerCall(c *rewrite.Converter, op fn.CallOp) error {
	callee, noInline := op.AttrAt(0), op.NoInline()
	call, err := becomeCall(c, op.Op)
	if err != nil {
		return err
	}
	call.SetAttrAt(0, callee)
	call.SetNoInline(noInline)
	return adoptRequests(call.Op)
}

func lowerCallIndirect(c *rewrite.Converter, op fn.CallIndirectOp) error {
	call, err := becomeCall(c, op.Op)
	if err != nil {
		return err
	}
	return adoptRequests(call.Op)
}

func hasMemRefOperand(op *ir.Op) bool {
	for i := range op.Operands() {
		if ir.IsMemRef(op.Operand(i).Type()) {
			return true
		}
	}
	return false
}

// becomeCall replaces op with an llvm.call that has no callee yet.
func becomeCall(c *rewrite.Converter, op *ir.Op) (CallOp, error) {
	b, results := &c.Builder, op.Results()
	if !hasMemRefOperand(op) && (len(results) == 0 || len(results) == 1 && !ir.IsA[ir.UnrankedMemRefType](results[0].Type())) {
		return CallOp{op}, c.Become(op, CallDef)
	}
	t, err := convertResults(c, op, ir.TypesOf(results))
	if err != nil {
		return CallOp{}, err
	}
	var arguments []*ir.Value
	for i, v := range ir.ValuesOf(op.Operands()) {
		switch {
		case isBorrowed(op, i, v.Type()):
			arguments = append(arguments, borrowedFields(describe(c, v))...)
		case ir.IsMemRef(v.Type()):
			arguments = append(arguments, describe(c, v).fields()...)
		default:
			arguments = append(arguments, v)
		}
	}
	call := Call(b, t, arguments...)
	call.SetDiscardableAttrs(op.DiscardableAttrs())
	values := make([]*ir.Value, len(results))
	for i, result := range results {
		if values[i] = call.Result(); len(results) > 1 {
			values[i] = Extract(b, call.Result(), int64(i))
		}
		if ir.IsA[ir.UnrankedMemRefType](result.Type()) {
			rank, onHeap := Extract(b, values[i], 0), Extract(b, values[i], 1)
			size := rankedSize(b, rank)
			onStack := stackDescriptor(b, size)
			Memcpy(b, false, onStack, onHeap, size)
			callRuntime(c, "free", nil, onHeap)
			values[i] = bundleOfFields(b, result.Type(), rank, onStack)
		}
	}
	return call, c.Replace(op, values...)
}

// lowerReturn moves the ranked descriptor of an unranked memref to the heap, for the caller to free.
func lowerReturn(c *rewrite.Converter, op fn.ReturnOp) error {
	if len(op.Operands()) <= 1 && !hasMemRefOperand(op.Op) {
		return c.Become(op.Op, ReturnDef)
	}
	b, values := &c.Builder, ir.ValuesOf(op.Operands())
	if whole := resultsOfCall(values); whole != nil {
		Return(b, whole)
		op.Erase()
		eraseUnusedAfter(whole.Op())
		return nil
	}
	for i, v := range values {
		if !ir.IsA[ir.UnrankedMemRefType](v.Type()) {
			values[i] = c.Cast(v, ConvertType(v.Type()))
			continue
		}
		d := describe(c, v)
		rank := d.rank()
		size := rankedSize(b, rank)
		onHeap := callRuntime(c, "malloc", Ptr, size)
		Memcpy(b, false, onHeap, d.ranked(), size)
		values[i] = structOf(b, v.Type(), []*ir.Value{rank, onHeap})
	}
	result := values[0]
	if len(values) > 1 {
		result = Poison(b, StructOf(false, ir.TypesOf(values)...))
		for i, v := range values {
			result = InsertValue(b, []int64{int64(i)}, result, v)
		}
	}
	Return(b, result)
	return c.Replace(op.Op)
}

// adoptRequests turns the discardable attributes that a lowered function or call declares into inherent ones.
func adoptRequests(op *ir.Op) error {
	if op.DiscardableAttrs() == tailCCAttrs() { // Most calls may come this way, so it makes no new dictionary.
		op.SetDiscardableAttrs(ir.DictAttr{})
		op.SetAttr(convention.Name, tailCCAttr)
	}
	requests := op.DiscardableAttrs().Entries()
	for _, entry := range requests {
		name := entry.Name
		if name == requestedLinkage {
			name = linkage.Name
		}
		i := op.Def().AttrIndex(name)
		if i >= 0 {
			enum := op.Def().Attrs[i].Enum
			if value, _ := entry.Value.(ir.EnumAttr); enum != nil && enum.Mnemonic != "" && value.Enum != enum {
				return op.Errorf("attribute '%s' must be a #%s", entry.Name, enum.Mnemonic)
			} else if number, ok := entry.Value.(ir.IntegerAttr); ok && enum != nil {
				if !number.Int().FitsUnsigned(32) || number.Int().Unsigned() >= uint64(len(enum.Cases)) {
					return op.Errorf("attribute '%s' must be below %d", entry.Name, len(enum.Cases))
				}
				entry.Value = enum.Attr(uint32(number.Int().Unsigned()))
			}
			op.SetAttrAt(i, entry.Value)
		}
		if i >= 0 || name == varargs || name == memref.Borrowed {
			op.SetDiscardableAttrs(op.DiscardableAttrs().With(entry.Name, nil))
		}
	}
	if len(requests) > 0 {
		return op.VerifyAlone()
	}
	return nil
}

// resultsOfCall returns the struct that a call in this block has returned, if some values are just its members.
// To return that leaves the call in tail position.
func resultsOfCall(values []*ir.Value) (whole *ir.Value) {
	for i, v := range values {
		for v.Op() != nil && v.Op().Def() == ir.UnrealizedCastDef && len(v.Op().Operands()) == 1 && !ir.IsMemRef(v.Type()) {
			v = v.Op().Operand(0)
		}
		member, ok := ir.DefinedBy[ExtractValueOp](v)
		if !ok || !slices.Equal(member.Position(), []int64{int64(i)}) || i > 0 && member.Container() != whole {
			return nil
		}
		whole = member.Container()
	}
	if t, ok := whole.Type().(StructType); !ok || len(values) < 2 || whole.Op() == nil || whole.Op().Def() != CallDef || t != StructOf(false, t.Fields()...) || len(t.Fields()) != len(values) {
		return nil
	}
	return whole
}

// eraseUnusedAfter erases the members and casts that stand unused between a call and the end of its block.
func eraseUnusedAfter(call *ir.Op) {
	for end := call.Block().Last(); end.Prev() != call; {
		op := end.Prev()
		if op.IsUsed() || op.Def() != ExtractValueDef && op.Def() != ir.UnrealizedCastDef {
			return
		}
		op.Erase()
	}
}
