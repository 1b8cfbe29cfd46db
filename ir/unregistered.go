package ir

import "strings"

// UnregisteredOp is an op of a dialect that the [Registry] lacks. It has only the
// generic form, may do anything, and may end a block.
type UnregisteredOp struct{ *Op }

// Declaration returns the declaration that the parser made up for the op's name.
func (op UnregisteredOp) Declaration() *OpDef { return op.def }

// unregisteredDef returns a declaration that lasts only as long as the ops that have it.
// All such declarations have the id 0. Their one attribute is the op's properties.
func (p *Parser) unregisteredDef(fullName string) *OpDef {
	def := p.unregistered[fullName]
	if def == nil {
		dialect, name, _ := strings.Cut(fullName, ".")
		def = &OpDef{
			Name: name, Operands: Many(AnyType, "operands"), Results: Many(AnyType, "results"),
			Attrs:   []AttrDef{{Optional: true}},
			Regions: []string{"regions"},
			Traits:  Unregistered | VariadicRegions | GraphRegions,

			dialect: &Dialect{Name: dialect}, fullName: fullName, varyingGroups: 1,
			wrap: func(op *Op) TypedOp { return UnregisteredOp{op} },
		}
		if p.unregistered == nil {
			p.unregistered = map[string]*OpDef{}
		}
		p.unregistered[fullName] = def
	}
	return def
}
