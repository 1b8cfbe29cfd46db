package export

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (e *exporter) function(op llvm.FuncOp) {
	entry, keyword := op.Body().Entry(), "define"
	if entry == nil {
		keyword = "declare"
	}
	parameters := e.parameters(op.Type(), func(i int) string {
		if entry == nil {
			return e.passing("arg_attrs", i)
		}
		return e.passing("arg_attrs", i) + " " + e.value(entry.Args()[i])
	})
	e.printf("\n%s %s%s%s %s(%s) %s%s%s%s%s%s", keyword, e.linkage(), e.convention(), e.result(op.Type().Result()), symbol(op.SymName()), parameters,
		e.word("unnamed_addr"), e.functionAttributes(), e.text("section", "section ", " "), e.comdat(""),
		e.number("alignment", " align ", " "), e.text("garbageCollector", " gc ", " "))
	if op.Personality() != "" {
		e.printf(" personality ptr %s ", symbol(op.Personality()))
	}
	if entry != nil {
		e.printf("{\n")
		e.dominance.Compute(op.Body())
		for _, block := range e.dominance.Preorder() {
			e.findDetours(block.Last())
		}
		for block := range op.Body().Blocks() {
			if e.dominance.IsReachable(block) {
				e.block(block)
			}
		}
		e.printf("}")
	}
	e.printf("\n")
}

func (e *exporter) convention() string { return strings.Replace(e.word("CConv"), "cc_", "cc ", 1) }

func (e *exporter) result(t ir.Type) string {
	return strings.TrimPrefix(e.passing("res_attrs", 0)+" "+e.typ(t), " ")
}

func (e *exporter) functionAttributes() string {
	return e.flag("no_inline", "noinline ") + e.flag("always_inline", "alwaysinline ") + e.flag("optimize_none", "optnone ") +
		e.flag("no_unwind", "nounwind ") + e.flag("will_return", "willreturn ") + e.flag("convergent", "convergent ")
}

// passing returns the attributes of one argument or result, each after a space.
func (e *exporter) passing(attr string, i int) (text string) {
	all, _ := e.op.Attr(attr).(ir.ArrayAttr)
	for _, entry := range all.DictAt(i).Entries() {
		name, isLLVM := strings.CutPrefix(entry.Name, "llvm.")
		switch value := entry.Value.(type) {
		case ir.UnitAttr:
			if isLLVM && name != "nocapture" {
				text += " " + name
			}
		case ir.TypeAttr:
			if isLLVM {
				text += " " + name + "(" + e.typ(value.Value) + ")"
			}
		case ir.IntegerAttr:
			if isLLVM {
				text += fmt.Sprintf(" %s(%d)", name, value.Int().Unsigned())
			}
		}
	}
	return text
}

func (e *exporter) value(v *ir.Value) string {
	if text := e.constant(v); text != "" {
		return text
	}
	return fmt.Sprintf("%%v%d", v.ID())
}

func (e *exporter) typed(v *ir.Value) string { return e.typ(v.Type()) + " " + e.value(v) }

func (e *exporter) list(uses []ir.Use) string {
	return join(ir.ValuesOf(uses), func(_ int, v *ir.Value) string { return e.typed(v) })
}

// findDetours names a block of its own for each edge of a terminator that passes values to
// a block that an earlier edge leads to: a phi has one value for each predecessor.
func (e *exporter) findDetours(terminator *ir.Op) {
	edges, seen := terminator.Successors(), map[*ir.Block]bool{}
	for i := range edges {
		if seen[edges[i].Target()] && len(edges[i].Args()) > 0 {
			e.detours[&edges[i]] = fmt.Sprintf("b%d.%d", terminator.Block().ID(), i)
		}
		seen[edges[i].Target()] = true
	}
}

func (e *exporter) label(edge *ir.Edge) string {
	if detour := e.detours[edge]; detour != "" {
		return "label %" + detour
	}
	return fmt.Sprintf("label %%b%d", edge.Target().ID())
}

func (e *exporter) block(block *ir.Block) {
	e.printf("b%d:\n", block.ID())
	for i, arg := range block.Args() {
		if block.IsEntry() {
			break
		}
		var incoming []string
		for edge := range block.Predecessors() {
			if from := edge.Op().Block(); e.dominance.IsReachable(from) {
				label := cmp.Or(e.detours[edge], fmt.Sprint("b", from.ID()))
				incoming = append(incoming, "[ "+e.value(edge.Args()[i].Value())+", %"+label+" ]")
			}
		}
		e.printf("  %s = phi %s %s\n", e.value(arg), e.typ(arg.Type()), strings.Join(incoming, ", "))
	}
	for e.op = range block.Ops() {
		result := e.op.Result()
		if result != nil && e.constant(result) != "" || strings.HasPrefix(e.op.Name(), "llvm.intr.dbg.") {
			continue
		}
		if e.printf("  "); result != nil {
			e.printf("%s = ", e.value(result))
		}
		e.printf("%s\n", e.instruction(e.op))
	}
	edges := block.Successors()
	for i := range edges {
		if detour := e.detours[&edges[i]]; detour != "" {
			e.printf("%s:\n  br label %%b%d\n", detour, edges[i].Target().ID())
		}
	}
}
