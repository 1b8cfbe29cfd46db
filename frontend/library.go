package frontend

import (
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// The library is Kaleidoscope, of which only the items that a program needs are ever parsed. See library/README.md.

//go:embed library/*.ks library/runtime/*.ks
var embedded embed.FS

func readEmbedded(patterns ...string) (files []*ir.Source) {
	for _, pattern := range patterns {
		paths, _ := fs.Glob(embedded, pattern) // The patterns are valid, and what is embedded can be read.
		for _, path := range paths {
			text, _ := embedded.ReadFile(path)
			files = append(files, internalSource(path, string(text)))
		}
	}
	return files
}

func internalSource(name, text string) *ir.Source {
	source := ir.NewSource(name, text)
	source.IsInternal = true
	return source
}

// libraryItems finds the items of some files by name, without parsing them. Each starts a line.
type libraryItems map[string]itemPosition

type itemPosition struct {
	source       *ir.Source
	offset, line int
}

func indexOf(files []*ir.Source) libraryItems {
	found := libraryItems{}
	for _, source := range files {
		at := itemPosition{source: source}
		for line := range strings.Lines(source.Text) {
			at.line++
			if keyword, rest, ok := strings.Cut(line, " "); ok && keyword != "" && isLetter(keyword[0]) {
				found[rest[:strings.IndexAny(rest, "([ :")]] = at
			}
			at.offset += len(line)
		}
	}
	return found
}

var libraryIndex = sync.OnceValue(func() libraryItems { return indexOf(readEmbedded("library/*.ks")) })

func libraryExports() (names []string) {
	for text := range libraryIndex() {
		if isPublicName(text) {
			names = append(names, text)
		}
	}
	return names
}

func isPublicName(text string) bool { return text[0] != '_' && !strings.Contains(text, "_") }

// library is one program's copy of what it has needed.
type library struct {
	index  func() libraryItems
	names  *names
	parser *parser
	// trace adds a call to an error's stack. It is nil until something can fail.
	trace *symbol
}

func (l *library) intern(text string) *name {
	if l.names == nil {
		l.names = newNames(true)
		l.parser = newParser(l.names)
	}
	return l.names.intern(text)
}

// parse reads one item of trusted text. Given a location, that is the place of all of it.
func (l *library) parse(at itemPosition, place ir.Loc, holes ...expr) *function {
	l.intern("def")
	p := l.parser
	p.open(at.source)
	p.offset, p.line, p.lineStart = at.offset, max(at.line, 1), at.offset
	p.loc, p.hasFixedLoc, p.holes = place, place != ir.Loc{}, holes
	p.scan()
	f, err := p.item()
	if err != nil {
		panic(err)
	}
	f.details, f.isTyped = &details{isLibrary: true, isHidden: true}, true
	return f
}

// libraryName returns a name of the library, having declared its item if it has one.
func (c *checker) libraryName(loc ir.Loc, text string) *name {
	n := c.library.intern(text)
	if at, ok := c.library.index()[text]; ok && !n.isLoaded {
		c.load(loc, n, at, ir.Loc{})
	}
	return n
}

func (c *checker) load(loc ir.Loc, n *name, at itemPosition, place ir.Loc) {
	setUndoably(c, &n.isLoaded, true)
	f := c.library.parse(at, place)
	switch f.neededBy, f.neededAt = c.current, loc; f.kind {
	case structItem:
		c.declareStruct(f)
	case globalItem:
		g := &global{variable: f.params[0], link: libraryPrefix + n.text}
		c.within(f, func() { g.typ = c.resolveType(g.annotation) })
		g.global, c.allGlobals = g, append(c.allGlobals, g)
		setUndoably(c, &n.global, g)
	default:
		f.symbol, n.link = &n.symbol, libraryLink(n.text)
		c.declare(f)
		if c.resolveSignature(f); !f.isGeneric() {
			c.synthesized = append(c.synthesized, f)
		}
	}
}

const libraryPrefix = "ksc.library."

// IsLibrary reports whether a function in a program's module is the library's.
func IsLibrary(name string) bool { return strings.HasPrefix(name, libraryPrefix) }

// libraryLink returns the name in a module of one of the library's functions.
func libraryLink(text string) string {
	if rest, ok := strings.CutPrefix(text, "c_"); ok {
		return llvm.LibmPrefix + rest
	} else if rest, ok := strings.CutPrefix(text, "ksc_"); ok {
		return "ksc." + strings.ReplaceAll(rest, "_", ".")
	}
	return libraryPrefix + text
}

// librarySymbol returns the library's function of some name, if there is one that the name may reach.
func (c *checker) librarySymbol(loc ir.Loc, n *name) *symbol {
	if _, exists := c.library.index()[n.text]; !n.isLibrary && (!exists || !isPublicName(n.text)) {
		return nil
	} else if n = c.libraryName(loc, n.text); n.declaration == nil {
		return nil
	}
	return &n.symbol
}

func (c *checker) helper(loc ir.Loc, text string) *symbol { return &c.libraryName(loc, text).symbol }

// libraryCall calls one of the library's functions with checked arguments.
func (c *checker) libraryCall(loc ir.Loc, text string, args ...expr) expr {
	return c.callChecked(loc, c.helper(loc, text), nil, args)
}

func (c *checker) callChecked(loc ir.Loc, s *symbol, typeArgs []*types.Type, args []expr) expr {
	e := &callExpr{node: node{loc: loc}, args: make([]expr, len(args))}
	for i, arg := range args {
		e.args[i] = checked(arg)
	}
	return c.noteFeatures(c.callSymbol(e, s, typeArgs, want{}))
}
