package isel

import (
	"cmp"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// OnStack names an attribute that puts an argument on the stack in only its own size. It holds the alignment.
// That is how the elements of an array stay together once they are arguments of their own.
const OnStack = "ksc.on_stack"

// Rearranged names an attribute of a call whose arguments are no longer those that its callee declares, and so have all their own attributes.
const Rearranged = "ksc.rearranged"

// Passing is what the attributes of an argument, or of a result, say of how it travels.
type Passing struct {
	// Copied is the room that llvm.byval takes on the stack. It has no alignment unless that is there.
	Copied ir.Layout
	// IsForResult is set by llvm.sret.
	IsForResult bool

	extension  extension
	stackAlign int32 // From OnStack.
}

// An extension says how a narrow integer is widened as it is passed.
type extension uint8

const (
	unspecified extension = iota
	withZeros
	withSign
)

// PassingOf reads the attributes of one argument.
func PassingOf(attrs ir.DictAttr) (p Passing) {
	for _, entry := range attrs.Entries() {
		switch entry.Name {
		case "llvm.zeroext":
			p.extension = withZeros
		case "llvm.signext":
			p.extension = withSign
		case "llvm.sret":
			p.IsForResult = true
		case "llvm.byval":
			layout, _ := llvm.CopiedLayout(attrs)
			p.Copied = ir.Layout{Size: layout.Size, Align: max(layout.Align, stackWord)}
		case OnStack:
			align, _ := entry.Value.(ir.IntegerAttr)
			p.stackAlign = int32(min(align.Int().Unsigned(), stackAlign))
		}
	}
	return p
}

// passingAt reads entry i of arg_attrs or res_attrs.
func passingAt(all ir.ArrayAttr, i int) Passing {
	if i >= all.Len() {
		return Passing{}
	}
	return PassingOf(all.DictAt(i))
}

// passings fills a list with what a call's own attributes, or else those that its callee declares, say of each argument.
func passings(list []Passing, own, declared ir.ArrayAttr) []Passing {
	list = list[:0]
	for i := range max(own.Len(), declared.Len()) {
		p, q := passingAt(own, i), passingAt(declared, i)
		list = append(list, Passing{
			cmp.Or(p.Copied, q.Copied), p.IsForResult || q.IsForResult, cmp.Or(p.extension, q.extension), cmp.Or(p.stackAlign, q.stackAlign),
		})
	}
	return list
}

// maxCopied bounds the bytes of one call's arguments that are marked llvm.byval.
const maxCopied = maxFrameSize / 4

// passingObstacle looks for a way of passing arguments that there is no code for.
func passingObstacle(c llvm.CConv, argAttrs ir.ArrayAttr) string {
	if c != llvm.CCC && c != llvm.TailCC && c != llvm.FastCC && c != llvm.ColdCC { // The last two may as well be C's.
		return "has a calling convention other than ccc, fastcc, coldcc and tailcc"
	}
	var copied int64
	results := 0
	for _, attrs := range argAttrs.Items() {
		dict, _ := attrs.(ir.DictAttr)
		for _, entry := range dict.Entries() {
			switch entry.Name {
			case "llvm.inalloca", "llvm.preallocated", "llvm.inreg", "llvm.nest":
				return "has an argument marked '" + entry.Name + "'"
			case "llvm.sret":
				if results++; results > 1 {
					return "has two arguments marked 'llvm.sret'"
				}
			case "llvm.byval":
				layout, ok := llvm.CopiedLayout(dict)
				if copied += layout.Size + layout.Align; !ok || copied > maxCopied {
					return "has an argument marked 'llvm.byval' that is too large, or has no size or alignment"
				}
				if c == llvm.TailCC && layout.Align > stackAlign {
					return "has the convention 'tailcc' and an argument that is aligned to over 16 bytes"
				}
			}
		}
	}
	return ""
}
