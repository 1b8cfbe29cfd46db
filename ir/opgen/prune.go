package main

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// pruner works out which declarations of a package can and must be compiled without its generated file.
type pruner struct {
	info   types.Info
	declOf map[types.Object]ast.Decl
	// uses lists the declarations that each one names, and methods those of each type.
	uses, methods map[ast.Decl][]ast.Decl
	// incomplete holds those that lead to a name which is yet to be generated, or to another error.
	incomplete, needed map[ast.Decl]bool
}

// prune returns the text of each file of a package with only the declarations that root needs: those
// that it names, directly or not, and the methods of the types among them that need no generated code.
func prune(names []string, root string, importer types.Importer, positions *token.FileSet) (map[string]string, error) {
	files := make([]*ast.File, len(names))
	for i, name := range names {
		var err error
		if files[i], err = parser.ParseFile(positions, name, nil, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
		if name == outputFile {
			files[i].Decls, files[i].Imports = nil, nil
		}
	}
	p := pruner{
		info:   types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{}},
		declOf: map[types.Object]ast.Decl{}, uses: map[ast.Decl][]ast.Decl{}, methods: map[ast.Decl][]ast.Decl{},
		incomplete: map[ast.Decl]bool{}, needed: map[ast.Decl]bool{},
	}
	var faults []token.Pos
	config := types.Config{Importer: importer, Error: func(err error) { faults = append(faults, err.(types.Error).Pos) }} //nolint:errorlint // It is never wrapped.
	pkg, _ := config.Check("", positions, files, &p.info)                                                                 // The compiler reports those that matter.
	if p.survey(files, faults); p.declOf[pkg.Scope().Lookup(root)] == nil {
		return nil, errNoDialect
	}
	p.need(p.declOf[pkg.Scope().Lookup(root)])

	texts := map[string]string{}
	for i, file := range files {
		p.keepNeeded(file)
		var text strings.Builder
		if err := format.Node(&text, positions, file); err != nil {
			return nil, err
		}
		texts[names[i]] = text.String()
	}
	return texts, nil
}

// objectsIn returns the objects that a table gives for the identifiers in node.
func objectsIn(node ast.Node, table map[*ast.Ident]types.Object) (objects []types.Object) {
	for node := range ast.Preorder(node) {
		if name, ok := node.(*ast.Ident); ok && table[name] != nil {
			object := table[name]
			if function, ok := object.(*types.Func); ok {
				object = function.Origin() // A method of an instance of a generic type has no declaration.
			}
			objects = append(objects, object)
		}
	}
	return objects
}

func (p *pruner) declsIn(node ast.Node) (decls []ast.Decl) {
	for _, object := range objectsIn(node, p.info.Uses) {
		if _, isImport := object.(*types.PkgName); !isImport && p.declOf[object] != nil {
			decls = append(decls, p.declOf[object])
		}
	}
	return decls
}

func (p *pruner) survey(files []*ast.File, faults []token.Pos) {
	var decls []ast.Decl
	for _, file := range files {
		decls = append(decls, file.Decls...)
	}
	for _, decl := range decls {
		for _, object := range objectsIn(decl, p.info.Defs) {
			p.declOf[object] = decl
		}
		p.incomplete[decl] = slices.ContainsFunc(faults, func(at token.Pos) bool { return decl.Pos() <= at && at < decl.End() })
	}
	for _, decl := range decls {
		p.uses[decl] = p.declsIn(decl)
		if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil {
			for _, receiver := range p.declsIn(method.Recv) {
				p.methods[receiver] = append(p.methods[receiver], decl)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, decl := range decls {
			if !p.incomplete[decl] && slices.ContainsFunc(p.uses[decl], func(used ast.Decl) bool { return p.incomplete[used] }) {
				p.incomplete[decl], changed = true, true
			}
		}
	}
}

func (p *pruner) need(decl ast.Decl) {
	if p.needed[decl] {
		return
	}
	p.needed[decl] = true
	for _, used := range p.uses[decl] {
		p.need(used)
	}
	for _, method := range p.methods[decl] {
		if !p.incomplete[method] {
			p.need(method)
		}
	}
}

// keepNeeded drops the file's other declarations, and blanks the imports that only they used.
func (p *pruner) keepNeeded(file *ast.File) {
	used := map[types.Object]bool{}
	file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
		if p.needed[decl] {
			for _, object := range objectsIn(decl, p.info.Uses) {
				used[object] = true
			}
		}
		general, ok := decl.(*ast.GenDecl)
		return !p.needed[decl] && (!ok || general.Tok != token.IMPORT)
	})
	for _, spec := range file.Imports {
		if !used[p.info.PkgNameOf(spec)] {
			spec.Name = ast.NewIdent("_")
		}
	}
}
