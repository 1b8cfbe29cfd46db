package ir

// A signature is all that [Op.checkDeclaration] looks at in a plain op, leaving aside its attribute's value and its place.
type signature struct {
	def      *OpDef
	operands [3]identity
	result   identity
	attrType identity
}

// validSignatures holds some that have passed. Most ops of a function have the same few.
type validSignatures [128]signature

// fill reports whether op is plain, and if so returns a hash of its signature.
func (s *signature) fill(op *Op) (hash uint64, isPlain bool) {
	if op.extra != nil || len(op.operands) > len(s.operands) {
		return 0, false
	}
	s.def, hash = op.def, uint64(op.def.id)
	for i := range op.operands {
		s.operands[i] = identityOf(op.operands[i].value.typ)
		hash = hash<<3 + s.operands[i].hash()
	}
	if result := op.result[0]; result != nil {
		s.result = identityOf(result.typ)
	}
	switch a := op.attr.(type) {
	case nil, EnumAttr, SymbolAttr:
	case IntegerAttr:
		s.attrType = identityOf(a.typ)
	case FloatAttr:
		s.attrType = identityOf(a.typ)
	default:
		return 0, false
	}
	return (hash<<3 + s.result.hash()) * goldenRatio, true
}

// checkDeclaration is [Op.checkDeclaration], less the work that an op with the same signature has had.
func (valid *validSignatures) checkDeclaration(op *Op) *Diagnostic {
	var s signature
	hash, isPlain := s.fill(op)
	if !isPlain || valid == nil {
		return op.checkDeclaration()
	}
	known := &valid[hash>>57]
	if *known != s {
		err := op.checkDeclaration()
		if err == nil {
			*known = s
		}
		return err
	}
	if err := op.checkAttrs(); err != nil {
		return err
	}
	return op.checkPlace()
}
