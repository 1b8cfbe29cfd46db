package types

import (
	"sync"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/ir"
)

// describing guards the description of every type, since bodies are built on many goroutines.
var describing sync.Mutex

// ForDebuggers describes the type, or returns nil if it has no values.
func (t *Type) ForDebuggers() *ir.SourceType {
	if t.ir == nil {
		return nil
	}
	describing.Lock()
	defer describing.Unlock()
	return t.describe()
}

var sourceKinds = [...]ir.SourceKind{
	Boolean: ir.SourceBool, Signed: ir.SourceSigned, Unsigned: ir.SourceUnsigned, Floating: ir.SourceFloat,
	Text: ir.SourceText, Array: ir.SourceArray, Vector: ir.SourceVector, Map: ir.SourcePointer,
	Pointer: ir.SourcePointer, Function: ir.SourceFunction, Struct: ir.SourceStruct,
}

func (t *Type) describe() *ir.SourceType {
	if t.described != nil {
		return t.described
	}
	d := &ir.SourceType{Name: t.name, Kind: sourceKinds[t.Kind], Count: t.Count}
	if t.ir == nil { // A struct that nothing has looked into.
		return d
	}
	t.described, d.Size = d, t.Layout().Size // Before its parts, which may lead back to it.
	if d.Kind >= ir.SourcePointer {
		d.AddressAt = kaleidoscope.WordSize
	}
	switch t.Kind {
	case Map:
		d.Elem = t.Table.describe()
	case Text, Array, Vector, Pointer:
		d.Elem = t.Elem.describe()
	}
	for _, field := range t.Fields {
		d.Fields = append(d.Fields, ir.SourceField{Name: field.Name, Type: field.Type.describe(), Offset: field.Offset})
	}
	return d
}
