package llvm

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

var (
	anyValue     = ir.Constraint{Summary: "LLVM dialect-compatible type", Accepts: isCompatible}
	sized        = ir.Constraint{Summary: "LLVM type with size", Accepts: isLoadable}
	primitive    = ir.Constraint{Summary: "primitive LLVM type", Accepts: func(t ir.Type) bool { return isCompatible(t) && t != Void && !ir.IsA[FuncType](t) }}
	aggregate    = ir.Constraint{Summary: "LLVM aggregate type", Accepts: isAggregate}
	nonAggregate = ir.Constraint{Summary: "LLVM-compatible non-aggregate type", Accepts: func(t ir.Type) bool { return isCompatible(t) && !isAggregate(t) }}
	pointer      = ir.Constraint{Summary: "LLVM pointer type", Accepts: ir.IsA[PointerType]}
	integer      = ir.Constraint{Summary: "signless integer", Accepts: ir.IsA[ir.IntegerType]}

	anyVector = ir.Constraint{Summary: "LLVM dialect-compatible vector type", Accepts: isVector}
	int32Only = ir.Constraint{Only: ir.I32}

	// These hold scalars and vectors of them.
	integers = ir.Constraint{Summary: "signless integer or a vector of them", Accepts: func(t ir.Type) bool { return ir.IsA[ir.IntegerType](laneOf(t)) }}
	floats   = ir.Constraint{Summary: "floating point LLVM type or a vector of them", Accepts: func(t ir.Type) bool { return isFloat(laneOf(t)) }}
	pointers = ir.Constraint{Summary: "LLVM pointer type or a vector of them", Accepts: func(t ir.Type) bool { return ir.IsA[PointerType](laneOf(t)) }}
	booleans = ir.Constraint{Summary: "i1 or a vector of them", Accepts: func(t ir.Type) bool { return laneOf(t) == ir.I1 }}

	intsOrPointers = ir.Constraint{Summary: "an integer, a pointer or a vector of them", Accepts: func(t ir.Type) bool { return integers.Accepts(t) || pointers.Accepts(t) }}
)

func vectorOf(lane ir.Constraint) ir.Constraint {
	return ir.Constraint{Summary: "a vector of " + lane.Summary, Accepts: func(t ir.Type) bool { return isVector(t) && lane.Accepts(t) }}
}

// laneOf returns the element type of a vector of one dimension, and any other type as it is.
func laneOf(t ir.Type) ir.Type {
	if v, ok := t.(ir.VectorType); ok && v.Shape.Len() == 1 {
		return v.Elem
	}
	return t
}

// sameLanes reports whether both types are scalars, or vectors of one length.
func sameLanes(a, b ir.Type) bool { return ir.BoolOfShape(a) == ir.BoolOfShape(b) }

func isFloat(t ir.Type) bool {
	if f, ok := t.(ir.FloatType); ok {
		return f == ir.F64 || f == ir.F32 || f == ir.F16 || f == ir.BF16 || f == ir.F80 || f == ir.F128
	}
	return t == PPCFP128
}

func isScalar(t ir.Type) bool {
	switch t.(type) {
	case ir.IntegerType, PointerType:
		return true
	}
	return isFloat(t)
}

func isVector(t ir.Type) bool { return ir.IsA[ir.VectorType](t) && isScalar(laneOf(t)) }

// isAggregate reports whether t is an array or a struct.
func isAggregate(t ir.Type) bool { return ir.IsA[StructType](t) || ir.IsA[ArrayType](t) }

// isCompatible reports whether LLVM has t, and every type inside it.
func isCompatible(t ir.Type) bool {
	switch t := t.(type) {
	case ir.IntegerType, PointerType, VoidType, KeywordType:
		return true
	case ArrayType:
		return !t.isForeign
	case StructType:
		return !t.isForeign
	case FuncType:
		return allCompatible(t.Params.Items()) && allCompatible(t.Results.Items())
	case TargetType:
		return allCompatible(t.Types.Items())
	}
	return isFloat(t) || isVector(t)
}

func allCompatible(types []ir.Type) bool {
	return lists.All(types, isCompatible)
}

func isLoadable(t ir.Type) bool {
	switch t := t.(type) {
	case VoidType, FuncType:
		return false
	case KeywordType:
		return t == PPCFP128
	case StructType:
		return !t.isOpaque && !t.isForeign
	case TargetType:
		return t.isInMemory()
	}
	return isCompatible(t)
}

// operand declares one operand.
func operand(name string, c ir.Constraint) ir.ValueDef { return ir.ValueDef{Name: name, Type: c} }

func operands(defs ...ir.ValueDef) []ir.ValueDef { return defs }

// result declares an op's one result.
func result(c ir.Constraint) []ir.ValueDef { return ir.Values(c, "res") }

// resultFrom declares an op's one result, whose type follows from that of an operand.
func resultFrom(name string, derive func(ir.Type) ir.Type) []ir.ValueDef {
	return []ir.ValueDef{{Name: "res", From: name, Derive: derive}}
}

func attrs(defs ...ir.AttrDef) []ir.AttrDef { return defs }

func required(name string, kind ir.AttrKind) ir.AttrDef { return ir.AttrDef{Name: name, Kind: kind} }

func optional(name string, kind ir.AttrKind) ir.AttrDef { return required(name, kind).OrAbsent() }

// each declares optional attributes of one kind.
func each(kind ir.AttrKind, names ...string) []ir.AttrDef {
	defs := make([]ir.AttrDef, len(names))
	for i, name := range names {
		defs[i] = optional(name, kind)
	}
	return defs
}

// isRecord reports whether a is one of this dialect's records, by its mnemonic.
func isRecord(a ir.Attribute, mnemonic string) bool {
	record, ok := a.(ir.RecordAttr)
	return ok && record.Def.Mnemonic == mnemonic
}

func recordAttr(name, mnemonic string) ir.AttrDef {
	return ir.AttrDef{Name: name, Summary: "a #" + mnemonic, Accepts: func(a ir.Attribute) bool { return isRecord(a, mnemonic) }}
}

// arrayAttr declares an array whose items are all accepted.
func arrayAttr(name, items string, accepts func(ir.Attribute) bool) ir.AttrDef {
	return ir.ArrayOf(name, "an array of "+items, accepts)
}

func recordsAttr(name, mnemonic string) ir.AttrDef {
	return arrayAttr(name, "#"+mnemonic, func(a ir.Attribute) bool { return isRecord(a, mnemonic) }).OrAbsent()
}

// aliasAttrs say which accesses to memory are independent.
var aliasAttrs = attrs(
	recordsAttr("access_groups", "llvm.access_group"), recordsAttr("alias_scopes", "llvm.alias_scope"),
	recordsAttr("noalias_scopes", "llvm.alias_scope"), recordsAttr("tbaa", "llvm.tbaa_tag"),
)

// passingAttrs describe the arguments and the result of a call.
var passingAttrs = attrs(
	arrayAttr("arg_attrs", "dictionaries", ir.IsAttr[ir.DictAttr]).OrAbsent(),
	arrayAttr("res_attrs", "dictionaries", ir.IsAttr[ir.DictAttr]).OrAbsent(),
)
