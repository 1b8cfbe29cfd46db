package bufferize

import (
	"fmt"
	"strings"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// globals gives equal constants one read-only memref.global.
type globals struct {
	module  *ir.Op
	symbols ir.SymbolTable
	names   map[ir.ElementsAttr]string
	repeats map[string]int // How many numbers have been tried after each stem.
}

func (g *globals) nameOf(elements ir.ElementsAttr, alignment int64) string {
	if g.names == nil {
		g.symbols, g.names, g.repeats = ir.Symbols(g.module), map[ir.ElementsAttr]string{}, map[string]int{}
	}
	if name, ok := g.names[elements]; ok {
		return name
	}
	t := bufferType(elements.Shaped(), nil).(ir.MemRefType)
	name := g.unused(t)
	var b ir.Builder
	b.AtStart(g.module.Regions()[0].Entry())
	b.Loc = g.module.Loc()
	global := memref.Global(&b, name, t)
	global.SetSymVisibility("private")
	global.SetConstant(true)
	global.SetInitialValue(elements)
	if dense, ok := elements.(ir.DenseAttr); ok && elements.Shaped().(ir.TensorType).Encoding != nil {
		global.SetInitialValue(ir.DenseOfBytes(ir.TensorType{Shape: t.Shape, Elem: t.Elem}, dense.Bytes()))
	}
	if alignment > 0 {
		global.SetAlignment(alignment)
	}
	g.symbols[name], g.names[elements] = global.Op, name
	return name
}

// unused returns a name such as __constant_2x3xf32 that no symbol has.
func (g *globals) unused(t ir.MemRefType) string {
	stem := "__constant_" + strings.NewReplacer("<", "_", ">", "").Replace(strings.TrimPrefix(t.String(), "memref<"))
	name := stem
	for ; g.symbols[name] != nil; g.repeats[stem]++ {
		name = fmt.Sprintf("%s_%d", stem, g.repeats[stem])
	}
	return name
}
