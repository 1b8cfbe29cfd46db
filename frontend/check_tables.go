package frontend

import (
	byteorder "encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// A table is an array literal with at least so many elements, all constant. It is copied from data, as a store for each would be slow to compile.
const tableSize = 64

// tabled returns a checked array literal, or if that is a table, what copies it.
func (c *checker) tabled(e *listExpr) expr {
	if len(e.items) < tableSize || e.typ == types.Invalid {
		return e
	}
	s := &script{checker: c, loc: e.loc}
	if e.typ.Elem.IsNumber() {
		if bits, ok := bitsOfEach(e.items); ok {
			return c.expr(s.numbers(e.typ.Elem, e.sizes, bits), want{})
		}
	} else if e.typ.Count == 1 {
		if s.add("var _array = zeros[%s](%d);", s.typ(e.typ.Elem), len(e.items)); s.fillColumn("", e.typ.Elem, e.items) {
			s.add("_array")
			return c.expr(s.block(), want{})
		}
	}
	return e
}

// numbers returns what makes an array from the bits of its elements.
func (s *script) numbers(elem *types.Type, sizes []int, elements []uint64) expr {
	var data []byte
	for _, bits := range elements {
		data = byteorder.LittleEndian.AppendUint64(data, bits)[:len(data)+elem.Bits/8]
	}
	return s.part("var _array = _bareArray[%s](%s), _data = %s in { c_memcpy(_array.address, _data.address, _data.size0); _array }",
		s.typ(elem), strings.Join(lists.Map(sizes, strconv.Itoa), ","), s.hole(&stringExpr{node{loc: s.loc}, string(data)}))
}

// fillColumn adds the loops that set one field of all the elements of _array, unless some value is not constant. A nil value is zero.
func (s *script) fillColumn(path string, t *types.Type, values []expr) (ok bool) {
	each := func(t *types.Type, elements []uint64) string {
		return "for _i, _x in " + s.hole(s.numbers(t, []int{len(elements)}, elements))
	}
	switch {
	case !slices.ContainsFunc(values, func(e expr) bool { return e != nil }):
		return true
	case t.IsNumber(), t == types.Bool:
		bits, ok := bitsOfEach(values)
		if t == types.Bool {
			s.add("%s { _array[_i]%s = _x != 0 };", each(types.U8, bits), path)
		} else {
			s.add("%s { _array[_i]%s = _x };", each(t, bits), path)
		}
		return ok
	case t == types.String:
		text, ends, ok := joined(values)
		s.add("{ var _start: int = 0; %s { _array[_i]%s = %s[_start.._x]; _start = _x } };", each(types.Int, ends), path, s.hole(&stringExpr{node{loc: s.loc}, text}))
		return ok
	case t.Kind == types.Struct && t.Native == nil:
		columns, ok := fieldsOfEach(t, values)
		for i := 0; ok && i < len(columns); i++ {
			ok = s.fillColumn(path+"."+t.Fields[i].Name, t.Fields[i].Type, columns[i])
		}
		return ok
	}
	return false
}

func bitsOfEach(values []expr) ([]uint64, bool) {
	all := make([]uint64, len(values))
	for i, value := range values {
		bits, ok := constantBits(value)
		if !ok && value != nil {
			return nil, false
		}
		all[i] = bits
	}
	return all, true
}

// joined returns some constant strings as one, and where each ends.
func joined(values []expr) (text string, ends []uint64, ok bool) {
	var all strings.Builder
	for _, value := range values {
		if literal, ok := unchecked(value).(*stringExpr); ok {
			all.WriteString(literal.text)
		} else if value != nil {
			return "", nil, false
		}
		ends = append(ends, uint64(all.Len()))
	}
	return all.String(), ends, true
}

// fieldsOfEach returns, for each field, its values in some struct literals.
func fieldsOfEach(t *types.Type, values []expr) (columns [][]expr, ok bool) {
	columns = make([][]expr, len(t.Fields))
	for i, value := range values {
		literal, ok := unchecked(value).(*literalExpr)
		if !ok && value != nil {
			return nil, false
		}
		for j := 0; ok && j < len(literal.fields); j++ {
			column := &columns[literal.fields[j]]
			if *column == nil {
				*column = make([]expr, len(values))
			}
			(*column)[i] = literal.values[j]
		}
	}
	return columns, true
}

// unchecked undoes [checked].
func unchecked(e expr) expr {
	if wrapper, ok := e.(*checkedExpr); ok && wrapper.inner != nil {
		return wrapper.inner
	}
	return e
}

// constantBits returns those of a checked bool or number, which may be negated.
func constantBits(e expr) (bits uint64, ok bool) {
	switch e := unchecked(e).(type) {
	case *constantExpr:
		if e.isTrue {
			return 1, true
		}
		return 0, true
	case *numberExpr:
		if float, isFloat := e.as(e.typ).(ir.FloatAttr); isFloat {
			return float.Bits(), true
		}
		return e.integer()
	case *unaryExpr:
		if _, isNumber := e.operand.(*numberExpr); isNumber && e.operator == '-' {
			if bits, ok = constantBits(e.operand); e.typ.IsInteger() {
				return -bits, ok
			}
			return bits ^ 1<<(e.typ.Bits-1), ok
		}
	}
	return 0, false
}
