package main

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
)

// prune returns the text of each file of a package with only the declarations that
// root needs: those that it names, directly or not, and the methods of the types among them.
func prune(names []string, root string) (map[string]string, error) {
	positions := token.NewFileSet()
	files := map[string]*ast.File{}
	declsOf := map[string][]ast.Decl{}
	for _, name := range names {
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		files[name] = file
		for _, decl := range file.Decls {
			for _, owner := range owners(decl) {
				if name != outputFile {
					declsOf[owner] = append(declsOf[owner], decl)
				}
			}
		}
	}

	needed := map[ast.Decl]bool{}
	var need func(name string)
	need = func(name string) {
		for _, decl := range declsOf[name] {
			if !needed[decl] {
				needed[decl] = true
				visitNames(decl, need)
			}
		}
	}
	need(root)

	texts := map[string]string{}
	for name, file := range files {
		keepOnly(file, needed)
		var text strings.Builder
		if err := format.Node(&text, positions, file); err != nil {
			return nil, err
		}
		texts[name] = text.String()
	}
	return texts, nil
}

// owners returns the names that decl declares, or for a method the name of its type.
func owners(decl ast.Decl) (names []string) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			return []string{decl.Name.Name}
		}
		visitNames(decl.Recv.List[0].Type, func(name string) { names = append(names, name) })
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

// visitNames visits the identifiers in node that may refer to a declaration or an import.
func visitNames(node ast.Node, visit func(name string)) {
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			visitNames(node.X, visit)
			return false
		case *ast.Ident:
			visit(node.Name)
		}
		return true
	})
}

// keepOnly drops the file's other declarations, and blanks the imports that only they used.
func keepOnly(file *ast.File, needed map[ast.Decl]bool) {
	used := map[string]bool{}
	file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
		if needed[decl] {
			visitNames(decl, func(name string) { used[name] = true })
		}
		general, ok := decl.(*ast.GenDecl)
		return !needed[decl] && (!ok || general.Tok != token.IMPORT)
	})
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
		name := path.Base(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if !used[name] {
			spec.Name = ast.NewIdent("_")
		}
	}
}
