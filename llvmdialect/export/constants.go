package export

import (
	"fmt"
	"math"
	"strings"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

var floatNames = map[ir.FloatType]string{
	ir.F16: "half", ir.BF16: "bfloat", ir.F32: "float", ir.F64: "double", ir.F80: "x86_fp80", ir.F128: "fp128",
}

func (e *exporter) typ(t ir.Type) string {
	switch t := t.(type) {
	case ir.IntegerType:
		return t.String()
	case ir.FloatType:
		if name := floatNames[t]; name != "" {
			return name
		}
	case llvm.PointerType:
		if t.AddrSpace != 0 {
			return fmt.Sprintf("ptr addrspace(%d)", t.AddrSpace)
		}
		return "ptr"
	case llvm.VoidType:
		return "void"
	case llvm.KeywordType:
		return string(t)
	case llvm.ArrayType, llvm.StructType:
		return string(e.appendType(nil, t))
	case llvm.FuncType:
		return e.typ(t.Result()) + " (" + e.parameters(t, func(int) string { return "" }) + ")"
	case ir.VectorType:
		if t.Shape.Len() == 1 && t.Scalable.Len() > 0 {
			return fmt.Sprintf("<vscale x %d x %s>", t.Shape.Items()[0], e.typ(t.Elem))
		} else if t.Shape.Len() == 1 {
			return fmt.Sprintf("<%d x %s>", t.Shape.Items()[0], e.typ(t.Elem))
		}
	}
	return e.failf("has the type '%s', which cannot be written as LLVM IR", t)
}

// parameters returns the types that a function takes, each followed by some text.
func (e *exporter) parameters(t llvm.FuncType, after func(i int) string) string {
	text := join(t.Params.Items(), func(i int, param ir.Type) string { return e.typ(param) + after(i) })
	if t.Variadic {
		return strings.TrimPrefix(text+", ...", ", ")
	}
	return text
}

// appendType takes time for the length of the text, however deep aggregates nest.
func (e *exporter) appendType(text []byte, t ir.Type) []byte {
	switch t := t.(type) {
	case llvm.ArrayType:
		return append(e.appendType(fmt.Appendf(text, "[%d x ", t.Len()), t.Elem()), ']')
	case llvm.StructType:
		name, isNamed := t.Name()
		if !isNamed {
			return e.appendFields(text, t)
		}
		if !e.named[name] {
			e.named[name] = true
			body := []byte("opaque")
			if !t.IsOpaque() {
				body = e.appendFields(nil, t)
			}
			fmt.Fprintf(&e.header, "%%%s = type %s\n", identifier(name), body)
		}
		return append(append(text, '%'), identifier(name)...)
	}
	return append(text, e.typ(t)...)
}

func (e *exporter) appendFields(text []byte, t llvm.StructType) []byte {
	opening, closing := brackets(t)
	text = append(text, opening...)
	for i, field := range t.Fields() {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = e.appendType(text, field)
	}
	return append(text, closing...)
}

// brackets returns what encloses the parts of an aggregate or a vector.
func brackets(t ir.Type) (opening, closing string) {
	switch t := t.(type) {
	case llvm.ArrayType:
		return "[", "]"
	case llvm.StructType:
		if t.IsPacked() {
			return "<{ ", " }>"
		}
		return "{ ", " }"
	}
	return "<", ">"
}

// partsOf returns the number of parts of an aggregate or a vector, and a way to get the type of each.
func partsOf(t ir.Type) (count int64, typeOf func(i int64) ir.Type) {
	switch t := t.(type) {
	case llvm.ArrayType:
		return t.Len(), func(int64) ir.Type { return t.Elem() }
	case llvm.StructType:
		return int64(len(t.Fields())), func(i int64) ir.Type { return t.Fields()[i] }
	case ir.VectorType:
		count, _ = ir.ElementCount(t)
		return count, func(int64) ir.Type { return t.Elem }
	}
	return 0, nil
}

// maxConstantText bounds the text of one constant, which a splat could make any size.
const maxConstantText = 1 << 27

// fits refuses a constant whose text would have some pieces of some length.
func (e *exporter) fits(pieces int64, length int) bool {
	if pieces > maxConstantText/int64(max(1, length)) {
		e.failf("has a constant whose text in LLVM IR would be over the limit of %d bytes", maxConstantText)
	}
	return e.err == nil
}

// compose writes a value of an aggregate or vector type, given a way to write each part.
func (e *exporter) compose(t ir.Type, part func(i int64, t ir.Type) string) string {
	count, typeOf := partsOf(t)
	if typeOf == nil {
		return e.failf("has a constant of type '%s' that cannot be written as LLVM IR", t)
	}
	opening, closing := brackets(t)
	text := []byte(opening)
	for i := int64(0); i < count && e.fits(count, len("i1 0, ")) && e.fits(1, len(text)); i++ {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = append(append(e.appendType(text, typeOf(i)), ' '), part(i, typeOf(i))...)
	}
	return string(append(text, closing...))
}

// repeat is compose for an array whose elements are all alike.
func (e *exporter) repeat(t llvm.ArrayType, element string) string {
	part := e.typ(t.Elem()) + " " + element + ", "
	if !e.fits(t.Len(), len(part)) {
		return ""
	}
	return "[" + strings.TrimSuffix(strings.Repeat(part, int(t.Len())), ", ") + "]"
}

// literal writes an attribute as a constant of type t.
func (e *exporter) literal(t ir.Type, a ir.Attribute) string {
	switch a := a.(type) {
	case ir.IntegerAttr:
		if width := ir.IntegerWidth(t); width == 1 {
			return fmt.Sprint(a.Resized(1).IsOne())
		} else if width > 0 {
			return a.Resized(width).BigSigned().String()
		}
	case ir.FloatAttr:
		if float, ok := t.(ir.FloatType); ok {
			return floatLiteral(a.Convert(float))
		}
		return a.Encoding().BigSigned().String()
	case ir.StringAttr:
		return "c" + quote(string(a))
	case ir.SymbolAttr:
		return symbol(string(a))
	case ir.ArrayAttr:
		if count, _ := partsOf(t); count == int64(a.Len()) {
			return e.compose(t, func(i int64, t ir.Type) string { return e.literal(t, a.Items()[i]) })
		}
	case ir.DenseAttr:
		next := int64(0)
		return e.elements(t, a, &next)
	case ir.RecordAttr:
		if text, ok := map[string]string{"llvm.zero": "zeroinitializer", "llvm.undef": "undef", "llvm.poison": "poison"}[a.Def.Mnemonic]; ok {
			return text
		}
	}
	return e.failf("has a constant that cannot be written as LLVM IR of type '%s'", t)
}

// elements writes as many elements, from the next one on, as a t holds.
func (e *exporter) elements(t ir.Type, a ir.DenseAttr, next *int64) string {
	_, isVector := t.(ir.VectorType)
	array, isArray := t.(llvm.ArrayType)
	switch {
	case a.IsSplat() && strings.Trim(a.Bytes(), "\x00") == "":
		return "zeroinitializer"
	case a.IsSplat() && isVector:
		return "splat (" + e.typ(ir.ElementOf(t)) + " " + e.literal(ir.ElementOf(t), a.At(0)) + ")"
	case a.IsSplat() && isArray:
		return e.repeat(array, e.elements(array.Elem(), a, next))
	case isVector || isArray:
		return e.compose(t, func(_ int64, t ir.Type) string { return e.elements(t, a, next) })
	case *next >= a.Len():
		return e.failf("has too few elements for its type")
	}
	*next++
	return e.literal(t, a.At(*next-1))
}

// floatLiteral uses hexadecimal, which is exact. A float is written as the equal double.
func floatLiteral(a ir.FloatAttr) string {
	bits := a.Encoding().BigUnsigned()
	switch a.Type() {
	case ir.F16:
		return fmt.Sprintf("0xH%04X", bits)
	case ir.BF16:
		return fmt.Sprintf("0xR%04X", bits)
	case ir.F80:
		return fmt.Sprintf("0xK%020X", bits)
	case ir.F128:
		digits := fmt.Sprintf("%032X", bits)
		return "0xL" + digits[16:] + digits[:16]
	case ir.F32:
		if math.IsNaN(a.Float()) { // Converting it would make it quiet.
			return fmt.Sprintf("0x%016X", a.Bits()>>31<<63|0x7FF<<52|a.Bits()&(1<<23-1)<<29)
		}
	}
	return fmt.Sprintf("0x%016X", math.Float64bits(a.Float()))
}

// constant returns the text of a value that LLVM writes in place, or "" for any other.
func (e *exporter) constant(v *ir.Value) string {
	if v.Op() == nil {
		return ""
	}
	switch op := v.Op().Typed().(type) {
	case llvm.ConstantOp:
		return e.literal(v.Type(), v.Constant())
	case llvm.ZeroOp:
		if ir.IsA[llvm.PointerType](v.Type()) {
			return "null"
		}
		return "zeroinitializer"
	case llvm.UndefOp:
		return "undef"
	case llvm.PoisonOp:
		return "poison"
	case llvm.NoneTokenOp:
		return "none"
	case llvm.AddressOfOp:
		return symbol(op.GlobalName())
	}
	return ""
}

// initializer writes the value that a region returns, with its type.
func (e *exporter) initializer(r *ir.Region) string {
	v := r.Entry().Last().Operand(0)
	e.folded, e.operands = evaluate(r.Entry()), 0
	return e.typ(v.Type()) + " " + e.expression(v)
}

// maxOperands bounds one constant expression.
const maxOperands = 1 << 12

// expression writes a value of an initializer as a constant expression.
func (e *exporter) expression(v *ir.Value) string {
	if text := e.constant(v); text != "" || e.err != nil {
		return text
	}
	if folded := e.folded[v]; folded != nil {
		return e.literal(v.Type(), folded)
	}
	// LLVM has no names in a constant, so a value that is used twice is written twice.
	typed := func(v *ir.Value) string {
		if e.operands++; e.operands > maxOperands {
			return e.failf("has an address in its initializer that takes more than %d operands to compute", maxOperands)
		}
		return e.typ(v.Type()) + " " + e.expression(v)
	}
	switch op := v.Op(); op.Def() {
	case llvm.InsertValueDef:
		var inserts []llvm.InsertValueOp // The last first.
		base := v
		for insert, ok := ir.DefinedBy[llvm.InsertValueOp](base); ok; insert, ok = ir.DefinedBy[llvm.InsertValueOp](base) {
			inserts, base = append(inserts, insert), insert.Container()
		}
		return e.inserted(v.Type(), 0, inserts, base)
	case llvm.GEPDef:
		return "getelementptr (" + e.elementAddress(llvm.GEPOp{Op: op}, typed) + ")"
	case llvm.TruncDef, llvm.PtrToIntDef, llvm.IntToPtrDef, llvm.BitcastDef, llvm.AddrSpaceCastDef:
		return op.Def().Name + " (" + typed(op.Operand(0)) + " to " + e.typ(v.Type()) + ")"
	case llvm.AddDef, llvm.SubDef, llvm.XOrDef:
		return op.Def().Name + " (" + typed(op.Operand(0)) + ", " + typed(op.Operand(1)) + ")"
	}
	return e.failf("has '%s' in its initializer, which LLVM cannot evaluate", v.Op().Name())
}

// evaluate returns those values of an initializer that are numbers.
func evaluate(body *ir.Block) map[*ir.Value]ir.Attribute {
	values := map[*ir.Value]ir.Attribute{}
	for op := range body.Ops() {
		switch {
		case op.Has(ir.ConstantLike):
			values[op.Result()] = op.Result().Constant()
		case op.Def().Eval != nil && len(op.Results()) == 1:
			var operands []ir.Attribute
			for _, operand := range ir.ValuesOf(op.Operands()) {
				operands = append(operands, values[operand])
			}
			values[op.Result()] = ir.Evaluate(op, operands)
		}
	}
	return values
}

// inserted writes the part at some depth of an aggregate, given the inserts into that part.
func (e *exporter) inserted(t ir.Type, depth int, inserts []llvm.InsertValueOp, base *ir.Value) string {
	byPart := map[int64][]llvm.InsertValueOp{}
	for _, insert := range inserts {
		if len(insert.Position()) == depth {
			base = insert.Value() // It hides all before it.
			break
		}
		byPart[insert.Position()[depth]] = append(byPart[insert.Position()[depth]], insert)
	}
	e.operands = 0
	whole := e.expression(base)
	switch {
	case len(byPart) == 0 && (base.Type() == t || isUniform(whole)):
		return whole
	case !isUniform(whole):
		return e.failf("inserts into a constant that is not zero, undef or poison, which cannot be written as LLVM IR")
	}
	return e.compose(t, func(i int64, t ir.Type) string { return e.inserted(t, depth+1, byPart[i], base) })
}

// isUniform reports whether the text of a constant also describes each of its parts.
func isUniform(text string) bool {
	return text == "undef" || text == "poison" || text == "zeroinitializer"
}
