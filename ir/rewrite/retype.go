package rewrite

import "github.com/ksc/ksc/ir"

// RunAndRetype is [Converter.Run] for a lowering after which the converted types must be gone.
// It converts them also where they only pass through ops that have no rule: in the signatures of
// functions, in calls, loops, branches and selects, and as the elements of memrefs.
func (c *Converter) RunAndRetype(root *ir.Op) error {
	if err := c.Run(root); err != nil {
		return err
	}
	var casts []*ir.Op
	c.retypeWithin(root)
	root.Regions()[0].Walk(func(op *ir.Op) {
		if op.Def() == ir.UnrealizedCastDef {
			casts = append(casts, op)
		}
		if !op.Has(ir.Isolated) {
			c.retypeValues(op.Results())
			c.retypeWithin(op)
		}
	})
	for _, cast := range casts {
		if source := castSource(cast.Result()); source != nil && source.Type() == cast.Result().Type() {
			cast.Result().ReplaceUses(source)
			cast.Erase()
		}
	}
	return nil
}

// retypeWithin converts the types that are an op's attributes, and those of its blocks' arguments.
func (c *Converter) retypeWithin(op *ir.Op) {
	for i := range op.Def().Attrs {
		if a, ok := op.AttrAt(i).(ir.TypeAttr); ok {
			op.SetAttrAt(i, ir.TypeAttr{Value: c.deepType(a.Value)})
		}
	}
	for _, r := range op.Regions() {
		for block := range r.Blocks() {
			c.retypeValues(block.Args())
		}
	}
}

func (c *Converter) retypeValues(values []*ir.Value) {
	for _, v := range values {
		v.SetType(c.deepType(v.Type()))
	}
}

// deepType converts a type, or else the types inside it. One that cannot be lowered stays.
func (c *Converter) deepType(t ir.Type) ir.Type {
	if converted := c.convertType(t); converted != nil && converted != t {
		return converted
	}
	each := func(types ir.List[ir.Type]) (converted []ir.Type) {
		for _, t := range types.Items() {
			converted = append(converted, c.deepType(t))
		}
		return converted
	}
	switch t := t.(type) {
	case ir.FunctionType:
		return ir.FunctionOf(each(t.Inputs), each(t.Results))
	case ir.MemRefType:
		t.Elem = c.deepType(t.Elem)
		return t
	}
	return t
}
