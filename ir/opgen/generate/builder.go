package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

// builder writes the function that makes an op. Its parameters are the result types
// that cannot be inferred, the required attributes, the operands and the successors.
// It returns the op's result if that is all there is to the op, else the op.
func (g *generator) builder(name string, def *ir.OpDef) {
	b := builder{def: def, name: name, params: []string{"b *ir.Builder"}, firstResult: "nil"}
	b.results()
	for i, a := range def.Attrs {
		if a.IsRequired() {
			c := g.conversion(def, i)
			b.params = append(b.params, parameter(a.Name)+" "+c.goType)
			b.addStep("op.SetAttrAt(%d, %s)", i, fmt.Sprintf(c.toAttr, parameter(a.Name)))
		}
	}
	b.operands()
	for i, successor := range def.Successors {
		if def.CaseSegments != "" && i == len(def.Successors)-1 {
			break // The caller adds the cases.
		}
		target := parameter(successor)
		b.params = append(b.params, target+" *ir.Block", target+"Args []*ir.Value")
		b.addStep("op.AddSuccessor(%[1]s, %[1]sArgs...)", target)
	}
	last := &b.params[len(b.params)-1]
	*last = strings.Replace(*last, " []*ir.Value", " ...*ir.Value", 1)

	resultType, result := name+"Op", name+"Op{op}"
	if len(def.Results) == 1 && def.Results[0].Count == ir.One && len(def.Regions) == 0 {
		resultType, result = "*ir.Value", "op.Result()"
	}
	g.printf("\n// %[1]s makes a new [%[1]sOp].", name)
	g.printf("func %s(%s) %s {", name, strings.Join(b.params, ", "), resultType)
	g.printf("op := b.Create(%s)", strings.Join(append([]string{name + "Def", b.firstResult}, b.leading...), ", "))
	for _, step := range b.steps {
		g.printf("%s", step)
	}
	g.printf("return %s\n}", result)
}

type builder struct {
	def         *ir.OpDef
	name        string
	params      []string
	firstResult string
	leading     []string // The operands that Create is given.
	steps       []string // What follows Create.
}

func (b *builder) addStep(format string, args ...any) {
	b.steps = append(b.steps, fmt.Sprintf(format, args...))
}

func (b *builder) results() {
	for i, v := range b.def.Results {
		if v.Count == ir.Variadic {
			b.params = append(b.params, "resultTypes []ir.Type")
			b.addStep("for _, t := range resultTypes {\nop.AddResult(t)\n}")
			continue
		}
		typ := b.inferredType(i)
		if typ == "" {
			typ = parameter(v.Name) + "Type"
			b.params = append(b.params, typ+" ir.Type")
		}
		if i == 0 {
			b.firstResult = typ
		} else {
			b.addStep("op.AddResult(%s)", typ)
		}
	}
}

// inferredType returns the Go source for the type of a result, or "" if the caller must give it.
func (b *builder) inferredType(result int) string {
	v, declaration := b.def.Results[result], fmt.Sprintf("%sDef.Results[%d]", b.name, result)
	isResult := slices.ContainsFunc(b.def.Results, func(r ir.ValueDef) bool { return r.Name == v.From })
	switch {
	case v.Count != ir.One || isResult:
		return ""
	case v.Type.Only != nil:
		return declaration + ".Type.Only"
	case v.Derive != nil:
		return declaration + ".Derive(" + parameter(v.From) + ".Type())"
	case v.From != "":
		return parameter(v.From) + ".Type()"
	case b.def.Traits&ir.SameTypes != 0 && len(b.def.Operands) > 0:
		return parameter(b.def.Operands[0].Name) + ".Type()"
	}
	return ""
}

func (b *builder) operands() {
	var sizes []string
	varying := 0
	for _, v := range b.def.Operands {
		name := parameter(v.Name)
		if v.Count == ir.Optional {
			b.params = append(b.params, name+" *ir.Value")
			sizes = append(sizes, "int32(len(ir.IfPresent("+name+")))")
			b.addStep("op.AddOperands(ir.IfPresent(%s)...)", name)
			varying++
			continue
		}
		if v.Count == ir.Variadic {
			varying++
			b.params = append(b.params, name+" []*ir.Value")
			sizes = append(sizes, "int32(len("+name+"))")
			name += "..."
		} else {
			b.params = append(b.params, name+" *ir.Value")
			sizes = append(sizes, "1")
		}
		if varying == 0 || len(b.def.Operands) == 1 {
			b.leading = append(b.leading, name)
		} else {
			b.addStep("op.AddOperands(%s)", name)
		}
	}
	if varying > 1 {
		b.addStep("op.SetOperandGroups(%s)", strings.Join(sizes, ", "))
	}
}
