package ir

// AttrAt returns the attribute that entry i of [OpDef.Attrs] declares: its default
// if it is not set, and nil if it has no default either.
func (op *Op) AttrAt(i int) Attribute {
	if a := op.storedAttr(i); a != nil {
		return a
	}
	return op.def.Attrs[i].Default
}

// storedAttr returns a declared attribute if it is set and is not its default.
func (op *Op) storedAttr(i int) Attribute {
	switch {
	case i == 0:
		return op.attr
	case op.extra != nil && op.extra.attrs != nil:
		return op.extra.attrs[i-1]
	}
	return nil
}

// SetAttrAt sets the attribute that entry i of [OpDef.Attrs] declares; nil unsets it.
func (op *Op) SetAttrAt(i int, a Attribute) {
	if a == op.def.Attrs[i].Default {
		a = nil
	}
	switch {
	case i == 0:
		op.attr = a
	case a != nil || op.storedAttr(i) != nil:
		if op.needExtra().attrs == nil {
			op.extra.attrs = make([]Attribute, len(op.def.Attrs)-1)
		}
		op.extra.attrs[i-1] = a
	}
}

// HasOnlyDefaults is true only if every declared attribute is absent or has its default.
func (op *Op) HasOnlyDefaults() bool {
	return op.attr == nil && (op.extra == nil || op.extra.attrs == nil)
}

// CopyAttrsFrom gives the op the declared attributes of another of its kind.
func (op *Op) CopyAttrsFrom(other *Op) {
	for i := range op.def.Attrs {
		op.SetAttrAt(i, other.storedAttr(i))
	}
}

// Attr returns the declared or discardable attribute of that name, or nil.
func (op *Op) Attr(name string) Attribute {
	if i := op.def.AttrIndex(name); i >= 0 {
		return op.AttrAt(i)
	}
	return op.DiscardableAttrs().Get(name)
}

// SetAttr sets the declared or discardable attribute of that name; nil unsets it.
func (op *Op) SetAttr(name string, a Attribute) {
	if i := op.def.AttrIndex(name); i >= 0 {
		op.SetAttrAt(i, a)
	} else {
		op.SetDiscardableAttrs(op.DiscardableAttrs().With(name, a))
	}
}

// DiscardableAttrs returns the attributes that the op's declaration does not name.
func (op *Op) DiscardableAttrs() DictAttr {
	if op.extra == nil {
		return DictAttr{}
	}
	return op.extra.discardable
}

// SetDiscardableAttrs replaces the attributes that the op's declaration does not name.
func (op *Op) SetDiscardableAttrs(attrs DictAttr) {
	if attrs != op.DiscardableAttrs() {
		op.needExtra().discardable = attrs
	}
}

// sameAttrs reports whether two ops of one kind have equal attributes and operand groups.
func (op *Op) sameAttrs(other *Op) bool {
	if op.extra == nil && other.extra == nil {
		return op.attr == other.attr
	}
	for i := range op.def.Attrs {
		if op.storedAttr(i) != other.storedAttr(i) {
			return false
		}
	}
	if op.def.varyingGroups > 1 {
		for group := range op.def.Operands {
			if len(op.OperandGroup(group)) != len(other.OperandGroup(group)) {
				return false
			}
		}
	}
	return op.DiscardableAttrs() == other.DiscardableAttrs()
}
